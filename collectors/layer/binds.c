/* Binding pipelines and shader objects, which says whose time the next commands are. */
#include "collectors/layer/objects.h"

/* Stages, by the number of their bit. */
enum {
    FRAGMENT_STAGE = 4,
    COMPUTE_STAGE = 5,
    STAGE_COUNT = 8
};

vkp_command vkp_command_at(VkPipelineBindPoint point)
{
    switch (point) {
    case VK_PIPELINE_BIND_POINT_GRAPHICS:
        return VKP_COMMAND_DRAW;
    case VK_PIPELINE_BIND_POINT_COMPUTE:
        return VKP_COMMAND_DISPATCH;
    case VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR:
        return VKP_COMMAND_TRACE;
    default:
        return VKP_BIND_POINTS;
    }
}

static inline const vkp_next *bind_pipeline(VkCommandBuffer handle, VkPipelineBindPoint point,
                                            VkPipeline pipeline)
{
    vkp_commands *commands = vkp_commands_of(handle);
    vkp_command command = vkp_command_at(point);
    if (command != VKP_BIND_POINTS && vkp_recorder_follows(&commands->recorder, command)) {
        const vkp_object *object =
            vkp_object_find(commands->device, VKP_PIPELINES, VKP_KEY(pipeline));
        vkp_recorder_bind(&commands->recorder, command, object ? &object->name : NULL);
        if (command == VKP_COMMAND_DRAW)
            memset(commands->shaders, 0, sizeof commands->shaders);
    }
    return &commands->device->next;
}

void vkp_hook_CmdBindPipeline(VkCommandBuffer handle, VkPipelineBindPoint point,
                              VkPipeline pipeline)
{
    bind_pipeline(handle, point, pipeline)->CmdBindPipeline(handle, point, pipeline);
}

void vkp_hook_CmdBindPipelineShaderGroupNV(VkCommandBuffer handle, VkPipelineBindPoint point,
                                           VkPipeline pipeline, uint32_t group)
{
    bind_pipeline(handle, point, pipeline)
        ->CmdBindPipelineShaderGroupNV(handle, point, pipeline, group);
}

/* They go by the fragment shader's debug name, else by another's, else by their content. */
static void bind_graphics_shaders(vkp_commands *commands)
{
    const vkp_object *named = NULL;
    vkp_object *together = &commands->shaders_name;
    together->content = 0;
    for (int stage = 0; stage < STAGE_COUNT; stage++) {
        const vkp_object *shader = commands->shaders[stage];
        together->content += shader ? shader->content : 0;
        if (shader && shader->has_debug_name && (!named || stage == FRAGMENT_STAGE))
            named = shader;
    }
    if (!named)
        vkp_object_name_by_content(together, "graphics");
    vkp_recorder_bind(&commands->recorder, VKP_COMMAND_DRAW,
                      named ? &named->name : &together->name);
}

void vkp_hook_CmdBindShadersEXT(VkCommandBuffer handle, uint32_t count,
                                const VkShaderStageFlagBits *stages, const VkShaderEXT *shaders)
{
    vkp_commands *commands = vkp_commands_of(handle);
    bool graphics = false;
    for (uint32_t i = 0; i < count; i++) {
        int stage = __builtin_ctz(stages[i]);
        vkp_command command = stage == COMPUTE_STAGE ? VKP_COMMAND_DISPATCH : VKP_COMMAND_DRAW;
        if (stage >= STAGE_COUNT || !vkp_recorder_follows(&commands->recorder, command))
            continue;
        const vkp_object *shader =
            shaders ? vkp_object_find(commands->device, VKP_SHADERS, VKP_KEY(shaders[i])) : NULL;
        if (stage == COMPUTE_STAGE)
            vkp_recorder_bind(&commands->recorder, command, shader ? &shader->name : NULL);
        else
            commands->shaders[stage] = shader;
        graphics |= stage != COMPUTE_STAGE;
    }
    if (graphics)
        bind_graphics_shaders(commands);
    commands->device->next.CmdBindShadersEXT(handle, count, stages, shaders);
}
