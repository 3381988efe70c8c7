#include "examples/particles/pipelines.h"

#include "examples/particles/shaders.h"

#define STAGE(gpu, stage, shader, name) create_stage(gpu, stage, shader, sizeof(shader), name)

static VkPipelineShaderStageCreateInfo create_stage(const struct gpu *gpu,
                                                    VkShaderStageFlagBits stage,
                                                    const uint32_t *code, size_t bytes,
                                                    const char *name)
{
    VkShaderModuleCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
        .codeSize = bytes,
        .pCode = code,
    };
    VkShaderModule module;
    CHECK(vkCreateShaderModule(gpu->device, &info, NULL, &module));
    gpu_name(gpu, VK_OBJECT_TYPE_SHADER_MODULE, (uint64_t)module, name);
    return (VkPipelineShaderStageCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .stage = stage,
        .module = module,
        .pName = "main",
    };
}

static void create_layouts(struct pipelines *pipelines, const struct gpu *gpu)
{
    VkDescriptorSetLayoutCreateInfo set = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = 1,
        .pBindings = &(VkDescriptorSetLayoutBinding){0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
                                                     ALL_STAGES, NULL},
    };
    CHECK(vkCreateDescriptorSetLayout(gpu->device, &set, NULL, &pipelines->set_layout));
    VkPipelineLayoutCreateInfo layout = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = 1,
        .pSetLayouts = &pipelines->set_layout,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &(VkPushConstantRange){ALL_STAGES, 0, sizeof(struct work)},
    };
    CHECK(vkCreatePipelineLayout(gpu->device, &layout, NULL, &pipelines->layout));
}

static void create_pass(struct pipelines *pipelines, const struct gpu *gpu)
{
    VkAttachmentDescription target = {
        .format = TARGET_FORMAT,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .loadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
        .storeOp = VK_ATTACHMENT_STORE_OP_STORE,
        .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
        .stencilStoreOp = VK_ATTACHMENT_STORE_OP_DONT_CARE,
        .finalLayout = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL,
    };
    VkSubpassDescription subpass = {
        .colorAttachmentCount = 1,
        .pColorAttachments = &(VkAttachmentReference){0, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL},
    };
    VkRenderPassCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
        .attachmentCount = 1,
        .pAttachments = &target,
        .subpassCount = 1,
        .pSubpasses = &subpass,
    };
    CHECK(vkCreateRenderPass(gpu->device, &info, NULL, &pipelines->pass));
}

static VkPipeline create_compute(const struct pipelines *pipelines, const struct gpu *gpu,
                                 VkPipelineShaderStageCreateInfo stage, const char *name)
{
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = stage,
        .layout = pipelines->layout,
    };
    VkPipeline pipeline;
    CHECK(vkCreateComputePipelines(gpu->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    gpu_name(gpu, VK_OBJECT_TYPE_PIPELINE, (uint64_t)pipeline, name);
    vkDestroyShaderModule(gpu->device, stage.module, NULL);
    return pipeline;
}

static void create_glow(struct pipelines *pipelines, const struct gpu *gpu)
{
    VkPipelineShaderStageCreateInfo stages[] = {
        STAGE(gpu, VK_SHADER_STAGE_VERTEX_BIT, screen_vert, "screen.vert"),
        STAGE(gpu, VK_SHADER_STAGE_FRAGMENT_BIT, glow_frag, "glow.frag"),
    };
    VkPipelineVertexInputStateCreateInfo input = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
    };
    VkPipelineInputAssemblyStateCreateInfo assembly = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
    };
    VkPipelineViewportStateCreateInfo viewport = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
        .viewportCount = 1,
        .pViewports = &(VkViewport){0, 0, TARGET_PIXELS, TARGET_PIXELS, 0, 1},
        .scissorCount = 1,
        .pScissors = &(VkRect2D){.extent = {TARGET_PIXELS, TARGET_PIXELS}},
    };
    VkPipelineRasterizationStateCreateInfo rasterization = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
        .lineWidth = 1,
    };
    VkPipelineMultisampleStateCreateInfo multisample = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT,
    };
    VkPipelineColorBlendStateCreateInfo blend = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
        .attachmentCount = 1,
        .pAttachments = &(VkPipelineColorBlendAttachmentState){.colorWriteMask = 0xf},
    };
    VkGraphicsPipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .stageCount = 2,
        .pStages = stages,
        .pVertexInputState = &input,
        .pInputAssemblyState = &assembly,
        .pViewportState = &viewport,
        .pRasterizationState = &rasterization,
        .pMultisampleState = &multisample,
        .pColorBlendState = &blend,
        .layout = pipelines->layout,
        .renderPass = pipelines->pass,
    };
    CHECK(vkCreateGraphicsPipelines(gpu->device, VK_NULL_HANDLE, 1, &info, NULL, &pipelines->glow));
    gpu_name(gpu, VK_OBJECT_TYPE_PIPELINE, (uint64_t)pipelines->glow, "glow");
    vkDestroyShaderModule(gpu->device, stages[0].module, NULL);
    vkDestroyShaderModule(gpu->device, stages[1].module, NULL);
}

void pipelines_init(struct pipelines *pipelines, const struct gpu *gpu)
{
    const VkShaderStageFlagBits compute = VK_SHADER_STAGE_COMPUTE_BIT;
    create_layouts(pipelines, gpu);
    create_pass(pipelines, gpu);
    create_glow(pipelines, gpu);
    pipelines->simulate = create_compute(
        pipelines, gpu, STAGE(gpu, compute, simulate_comp, "simulate.comp"), "simulate");
    pipelines->light =
        create_compute(pipelines, gpu, STAGE(gpu, compute, light_comp, "light.comp"), "light");
}

void pipelines_finish(struct pipelines *pipelines, const struct gpu *gpu)
{
    vkDestroyPipeline(gpu->device, pipelines->glow, NULL);
    vkDestroyPipeline(gpu->device, pipelines->light, NULL);
    vkDestroyPipeline(gpu->device, pipelines->simulate, NULL);
    vkDestroyRenderPass(gpu->device, pipelines->pass, NULL);
    vkDestroyPipelineLayout(gpu->device, pipelines->layout, NULL);
    vkDestroyDescriptorSetLayout(gpu->device, pipelines->set_layout, NULL);
}
