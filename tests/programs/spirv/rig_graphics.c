/* Drawing, into a target that ends up in the buffer `pixels`. */
#include "tests/programs/spirv/rig.h"

#define FORMAT VK_FORMAT_R8G8B8A8_UNORM

static void create_image(rig *self)
{
    VkImageCreateInfo image = {VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                               .imageType = VK_IMAGE_TYPE_2D,
                               .format = FORMAT,
                               .extent = {RIG_SIDE, RIG_SIDE, 1},
                               .mipLevels = 1,
                               .arrayLayers = 1,
                               .samples = VK_SAMPLE_COUNT_1_BIT,
                               .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT |
                                        VK_IMAGE_USAGE_TRANSFER_SRC_BIT};
    VkMemoryRequirements needs;
    RIG_CHECK(vkCreateImage(self->device, &image, NULL, &self->image));
    vkGetImageMemoryRequirements(self->device, self->image, &needs);
    self->image_memory = rig_allocate(self, needs, 0);
    RIG_CHECK(vkBindImageMemory(self->device, self->image, self->image_memory, 0));
    VkImageViewCreateInfo view = {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .image = self->image,
                                  .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = FORMAT,
                                  .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    RIG_CHECK(vkCreateImageView(self->device, &view, NULL, &self->view));
}

void rig_create_target(rig *self)
{
    self->pixels = rig_create_buffer(self, RIG_SIDE * RIG_SIDE * 4);
    create_image(self);
    VkAttachmentDescription attachment = {.format = FORMAT,
                                          .samples = VK_SAMPLE_COUNT_1_BIT,
                                          .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                          .finalLayout = VK_IMAGE_LAYOUT_GENERAL};
    VkSubpassDescription subpass = {.colorAttachmentCount = 1,
                                    .pColorAttachments =
                                        &(VkAttachmentReference){0, VK_IMAGE_LAYOUT_GENERAL}};
    VkRenderPassCreateInfo pass = {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, .attachmentCount = 1,
                                   .pAttachments = &attachment, .subpassCount = 1,
                                   .pSubpasses = &subpass};
    RIG_CHECK(vkCreateRenderPass(self->device, &pass, NULL, &self->pass));
    VkFramebufferCreateInfo framebuffer = {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                           .renderPass = self->pass,
                                           .attachmentCount = 1,
                                           .pAttachments = &self->view,
                                           .width = RIG_SIDE,
                                           .height = RIG_SIDE,
                                           .layers = 1};
    RIG_CHECK(vkCreateFramebuffer(self->device, &framebuffer, NULL, &self->framebuffer));
}

void rig_destroy_target(rig *self)
{
    vkDestroyFramebuffer(self->device, self->framebuffer, NULL);
    vkDestroyRenderPass(self->device, self->pass, NULL);
    vkDestroyImageView(self->device, self->view, NULL);
    vkDestroyImage(self->device, self->image, NULL);
    vkFreeMemory(self->device, self->image_memory, NULL);
}

static VkPipeline create(rig *self, const VkGraphicsPipelineCreateInfo *info)
{
    VkPipeline pipeline;
    RIG_CHECK(vkCreateGraphicsPipelines(self->device, NULL, 1, info, NULL, &pipeline));
    return pipeline;
}

/* One library has the fragment shader, which stands last, and one has the other stages. */
static void create_from_libraries(rig *self, rig_pipeline *pipeline,
                                  const VkGraphicsPipelineCreateInfo *whole)
{
    static const VkGraphicsPipelineLibraryFlagsEXT parts[] = {
        VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT |
            VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT,
        VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT |
            VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT};
    for (int i = 0; i < 2; i++) {
        VkGraphicsPipelineLibraryCreateInfoEXT part = {
            VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT, .flags = parts[i]};
        VkGraphicsPipelineCreateInfo info = *whole;
        info.pNext = &part;
        info.flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
        info.stageCount = i ? 1 : whole->stageCount - 1;
        info.pStages += i ? whole->stageCount - 1 : 0;
        pipeline->libraries[i] = create(self, &info);
    }
    VkPipelineLibraryCreateInfoKHR link = {VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR,
                                           .libraryCount = 2, .pLibraries = pipeline->libraries};
    pipeline->handle = create(
        self, &(VkGraphicsPipelineCreateInfo){VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                              .pNext = &link, .layout = self->layout});
}

void rig_create_graphics(rig *self, rig_pipeline *pipeline,
                         const VkPipelineShaderStageCreateInfo *stages, uint32_t count,
                         rig_route route)
{
    bool has_patches = pipeline->stages & VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT;
    VkPipelineVertexInputStateCreateInfo vertices = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
    VkPipelineInputAssemblyStateCreateInfo assembly = {
        VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology =
            has_patches ? VK_PRIMITIVE_TOPOLOGY_PATCH_LIST : VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    VkPipelineTessellationStateCreateInfo patches = {
        VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO, .patchControlPoints = 3};
    VkPipelineViewportStateCreateInfo viewport = {
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, .viewportCount = 1,
        .pViewports = &(VkViewport){0, 0, RIG_SIDE, RIG_SIDE, 0, 1}, .scissorCount = 1,
        .pScissors = &(VkRect2D){{1, 1}, {RIG_SIDE - 1, RIG_SIDE - 1}}};
    VkPipelineRasterizationStateCreateInfo raster = {
        VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
    VkPipelineMultisampleStateCreateInfo samples = {
        VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    VkPipelineDepthStencilStateCreateInfo depth = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO};
    VkPipelineColorBlendStateCreateInfo blend = {
        VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO, .attachmentCount = 1,
        .pAttachments = &(VkPipelineColorBlendAttachmentState){.colorWriteMask = 15}};
    VkGraphicsPipelineCreateInfo info = {VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                         .stageCount = count,
                                         .pStages = stages,
                                         .pVertexInputState = &vertices,
                                         .pInputAssemblyState = &assembly,
                                         .pTessellationState = &patches,
                                         .pViewportState = &viewport,
                                         .pRasterizationState = &raster,
                                         .pMultisampleState = &samples,
                                         .pDepthStencilState = &depth,
                                         .pColorBlendState = &blend,
                                         .layout = self->layout,
                                         .renderPass = self->pass};
    pipeline->bind_point = VK_PIPELINE_BIND_POINT_GRAPHICS;
    if (route == RIG_LIBRARIES)
        create_from_libraries(self, pipeline, &info);
    else
        pipeline->handle = create(self, &info);
}

void rig_record_draws(rig *self, const rig_pipeline *pipeline, uint32_t size, uint32_t times)
{
    VkCommandBuffer commands = self->commands;
    VkRenderPassBeginInfo begin = {VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                   .renderPass = self->pass,
                                   .framebuffer = self->framebuffer,
                                   .renderArea = {{0, 0}, {RIG_SIDE, RIG_SIDE}},
                                   .clearValueCount = 1,
                                   .pClearValues = &(VkClearValue){.color.float32 = {1, 0, 1, 0}}};
    if (pipeline->objects[0])
        rig_begin_rendering(self);
    else
        vkCmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
    for (uint32_t i = 0; i < times; i++) {
        if (pipeline->stages & VK_SHADER_STAGE_MESH_BIT_EXT)
            vkCmdDrawMeshTasksEXT(commands, size, 1, 1);
        else
            vkCmdDraw(commands, 3, size, 0, 0);
    }
    (pipeline->objects[0] ? vkCmdEndRendering : vkCmdEndRenderPass)(commands);
    rig_barrier(self);
    VkBufferImageCopy region = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                .imageExtent = {RIG_SIDE, RIG_SIDE, 1}};
    vkCmdCopyImageToBuffer(commands, self->image, VK_IMAGE_LAYOUT_GENERAL, self->pixels.handle, 1,
                           &region);
    rig_barrier(self);
}
