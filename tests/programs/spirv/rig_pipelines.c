/* Loading shaders, and what all kinds of pipeline share. */
#include "tests/programs/spirv/rig.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* In the order of the bits of VkShaderStageFlags. */
static const char *const endings[] = {".vert",  ".tesc",  ".tese", ".geom", ".frag",
                                      ".comp",  ".task",  ".mesh", ".rgen", ".rahit",
                                      ".rchit", ".rmiss", ".rint", ".rcall"};

rig_shader rig_load(const char *path)
{
    rig_shader shader = {.path = path};
    for (uint32_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        if (strstr(basename(path), endings[i]))
            shader.stage = 1u << i;
    }
    FILE *file = fopen(path, "rb");
    if (!shader.stage || !file || fseek(file, 0, SEEK_END))
        rig_fail("%s is not a readable shader, named for its stage", path);
    shader.bytes = (size_t)ftell(file);
    shader.code = malloc(shader.bytes);
    rewind(file);
    if (!shader.code || fread(shader.code, shader.bytes, 1, file) != 1)
        rig_fail("cannot read %s", path);
    fclose(file);
    return shader;
}

/* The module is named for its file. */
static VkShaderModule create_module(rig *self, const VkShaderModuleCreateInfo *info,
                                    const char *path)
{
    VkShaderModule module;
    RIG_CHECK(vkCreateShaderModule(self->device, info, NULL, &module));
    VkDebugUtilsObjectNameInfoEXT name = {VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
                                          .objectType = VK_OBJECT_TYPE_SHADER_MODULE,
                                          .objectHandle = (uintptr_t)module,
                                          .pObjectName = basename(path)};
    RIG_CHECK(vkSetDebugUtilsObjectNameEXT(self->device, &name));
    return module;
}

rig_pipeline rig_create_pipeline(rig *self, const rig_shader *shaders, uint32_t count,
                                 rig_route route)
{
    if (route == RIG_OBJECTS)
        return rig_create_objects(self, shaders, count);
    rig_pipeline pipeline = {0};
    VkShaderModuleCreateInfo modules[RIG_STAGES_MAX];
    VkPipelineShaderStageCreateInfo stages[RIG_STAGES_MAX] = {0};
    for (uint32_t i = 0; i < count; i++) {
        pipeline.stages |= shaders[i].stage;
        modules[i] =
            (VkShaderModuleCreateInfo){VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                       .codeSize = shaders[i].bytes, .pCode = shaders[i].code};
        stages[i] =
            (VkPipelineShaderStageCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                              .stage = shaders[i].stage, .pName = "main"};
        if (route == RIG_INLINE)
            stages[i].pNext = &modules[i];
        else
            stages[i].module = create_module(self, &modules[i], shaders[i].path);
    }

    if (pipeline.stages & VK_SHADER_STAGE_COMPUTE_BIT) {
        pipeline.bind_point = VK_PIPELINE_BIND_POINT_COMPUTE;
        VkComputePipelineCreateInfo info = {VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                            .stage = stages[0], .layout = self->layout};
        RIG_CHECK(vkCreateComputePipelines(self->device, NULL, 1, &info, NULL, &pipeline.handle));
    } else if (pipeline.stages & VK_SHADER_STAGE_RAYGEN_BIT_KHR) {
        rig_create_rays(self, &pipeline, stages, count);
    } else {
        rig_create_graphics(self, &pipeline, stages, count, route);
    }
    for (uint32_t i = 0; i < count; i++)
        vkDestroyShaderModule(self->device, stages[i].module, NULL);
    return pipeline;
}

void rig_destroy_pipeline(rig *self, const rig_pipeline *pipeline)
{
    rig_destroy_objects(self, pipeline);
    vkDestroyPipeline(self->device, pipeline->handle, NULL);
    for (int i = 0; i < 2; i++)
        vkDestroyPipeline(self->device, pipeline->libraries[i], NULL);
}

void rig_record(rig *self, const rig_pipeline *pipeline, uint32_t size, uint32_t constant,
                uint32_t times)
{
    VkCommandBuffer commands = self->commands;
    if (pipeline->objects[0])
        rig_bind_objects(self, pipeline);
    else
        vkCmdBindPipeline(commands, pipeline->bind_point, pipeline->handle);
    vkCmdBindDescriptorSets(commands, pipeline->bind_point, self->layout, 0, 1, &self->set, 0,
                            NULL);
    vkCmdPushConstants(commands, self->layout, VK_SHADER_STAGE_ALL, 0, sizeof constant, &constant);
    if (pipeline->bind_point == VK_PIPELINE_BIND_POINT_GRAPHICS) {
        rig_record_draws(self, pipeline, size, times);
        return;
    }
    const VkStridedDeviceAddressRegionKHR *tables = pipeline->tables;
    for (uint32_t i = 0; i < times; i++) {
        if (self->options.dispatches_with_base)
            vkCmdDispatchBase(commands, 0, 0, 0, size, 1, 1);
        else if (pipeline->bind_point == VK_PIPELINE_BIND_POINT_COMPUTE)
            vkCmdDispatch(commands, size, 1, 1);
        else
            vkCmdTraceRaysKHR(commands, &tables[0], &tables[1], &tables[2], &tables[3], size, 1, 1);
        rig_barrier(self);
    }
}

void rig_record_secondary(rig *self, const rig_pipeline *pipeline, uint32_t size, uint32_t constant)
{
    VkCommandBuffer primary = self->commands;
    VkCommandBufferBeginInfo info = {
        VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
        .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT,
        .pInheritanceInfo = &(VkCommandBufferInheritanceInfo){
            .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO}};
    self->commands = self->secondary;
    RIG_CHECK(vkBeginCommandBuffer(self->commands, &info));
    rig_record(self, pipeline, size, constant, 1);
    rig_end(self);
    self->commands = primary;
    vkCmdExecuteCommands(primary, 1, &self->secondary);
}
