/* Shader objects, which are newer than Debian's volk, and the state that a pipeline would hold. */
#include "tests/programs/spirv/rig.h"

#define NEWER(self, name) ((PFN_##name)vkGetDeviceProcAddr((self)->device, #name))
#define LINK_STAGE 1

rig_pipeline rig_create_objects(rig *self, const rig_shader *shaders, uint32_t count)
{
    if (count > 2)
        rig_fail("shader objects are for one stage or two");
    rig_pipeline pipeline = {.bind_point = count == 1 ? VK_PIPELINE_BIND_POINT_COMPUTE
                                                      : VK_PIPELINE_BIND_POINT_GRAPHICS};
    VkPushConstantRange constant = {VK_SHADER_STAGE_ALL, 0, sizeof(uint32_t)};
    VkShaderCreateInfoEXT infos[2];
    for (uint32_t i = 0; i < count; i++)
        infos[i] = (VkShaderCreateInfoEXT){VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT,
                                           .flags = count > 1 ? LINK_STAGE : 0,
                                           .stage = shaders[i].stage,
                                           .nextStage = i + 1 < count ? shaders[i + 1].stage : 0,
                                           .codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT,
                                           .codeSize = shaders[i].bytes,
                                           .pCode = shaders[i].code,
                                           .pName = "main",
                                           .setLayoutCount = 1,
                                           .pSetLayouts = &self->set_layout,
                                           .pushConstantRangeCount = 1,
                                           .pPushConstantRanges = &constant};
    RIG_CHECK(NEWER(self, vkCreateShadersEXT)(self->device, count, infos, NULL, pipeline.objects));
    return pipeline;
}

void rig_destroy_objects(rig *self, const rig_pipeline *pipeline)
{
    for (int i = 0; i < 2 && pipeline->objects[i]; i++)
        NEWER(self, vkDestroyShaderEXT)(self->device, pipeline->objects[i], NULL);
}

/* Each stage is bound by a call of its own. */
void rig_bind_objects(rig *self, const rig_pipeline *pipeline)
{
    static const VkShaderStageFlagBits stages[] = {VK_SHADER_STAGE_COMPUTE_BIT,
                                                   VK_SHADER_STAGE_VERTEX_BIT,
                                                   VK_SHADER_STAGE_FRAGMENT_BIT,
                                                   VK_SHADER_STAGE_GEOMETRY_BIT,
                                                   VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT,
                                                   VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT};
    PFN_vkCmdBindShadersEXT bind = NEWER(self, vkCmdBindShadersEXT);
    bool draws = pipeline->objects[1];
    bind(self->commands, 1, &stages[draws], &pipeline->objects[0]);
    if (draws) {
        bind(self->commands, 3, &stages[3], NULL);
        bind(self->commands, 1, &stages[2], &pipeline->objects[1]);
    }
}

static void set_state(VkCommandBuffer commands)
{
    vkCmdSetViewportWithCount(commands, 1, &(VkViewport){0, 0, RIG_SIDE, RIG_SIDE, 0, 1});
    vkCmdSetScissorWithCount(commands, 1, &(VkRect2D){{1, 1}, {RIG_SIDE - 1, RIG_SIDE - 1}});
    vkCmdSetVertexInputEXT(commands, 0, NULL, 0, NULL);
    vkCmdSetPrimitiveTopology(commands, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST);
    vkCmdSetPrimitiveRestartEnable(commands, false);
    vkCmdSetRasterizerDiscardEnable(commands, false);
    vkCmdSetRasterizationSamplesEXT(commands, VK_SAMPLE_COUNT_1_BIT);
    vkCmdSetSampleMaskEXT(commands, VK_SAMPLE_COUNT_1_BIT, &(VkSampleMask){1});
    vkCmdSetAlphaToCoverageEnableEXT(commands, false);
    vkCmdSetPolygonModeEXT(commands, VK_POLYGON_MODE_FILL);
    vkCmdSetCullMode(commands, VK_CULL_MODE_NONE);
    vkCmdSetFrontFace(commands, VK_FRONT_FACE_CLOCKWISE);
    vkCmdSetDepthTestEnable(commands, false);
    vkCmdSetDepthWriteEnable(commands, false);
    vkCmdSetDepthBiasEnable(commands, false);
    vkCmdSetStencilTestEnable(commands, false);
    vkCmdSetColorBlendEnableEXT(commands, 0, 1, &(VkBool32){false});
    vkCmdSetColorWriteMaskEXT(commands, 0, 1, &(VkColorComponentFlags){15});
}

void rig_begin_rendering(rig *self)
{
    VkImageMemoryBarrier barrier = {VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                    .dstAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                    .newLayout = VK_IMAGE_LAYOUT_GENERAL, .image = self->image,
                                    .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    vkCmdPipelineBarrier(self->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
    VkRenderingAttachmentInfo target = {
        VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO, .imageView = self->view,
        .imageLayout = VK_IMAGE_LAYOUT_GENERAL, .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
        .clearValue.color.float32 = {1, 0, 1, 0}};
    VkRenderingInfo info = {VK_STRUCTURE_TYPE_RENDERING_INFO,
                            .renderArea = {{0, 0}, {RIG_SIDE, RIG_SIDE}}, .layerCount = 1,
                            .colorAttachmentCount = 1, .pColorAttachments = &target};
    vkCmdBeginRendering(self->commands, &info);
    set_state(self->commands);
}
