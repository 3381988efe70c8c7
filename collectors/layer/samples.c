/* The sections and samples of <vkpulse/vulkan.h>. */
#include "collectors/cpu/thread.h"
#include "collectors/gpu/sample.h"
#include "collectors/layer/objects.h"
#include "collectors/spirv/shaders.h"
#include "profile/lock.h"

static vkp_device *known_device(VkDevice handle)
{
    vkp_device *device = vkp_handles_get(&vkp_devices_by_handle, VKP_KEY(handle));
    return device && !vkp_gpu_is_inherited(&device->gpu) ? device : NULL;
}

static vkp_status find_recording(VkCommandBuffer handle, vkp_commands **commands)
{
    *commands = vkp_known_commands(handle);
    if (!*commands || vkp_gpu_is_inherited(&(*commands)->device->gpu))
        return VKP_ERROR_UNKNOWN_OBJECT;
    return (*commands)->recorder.is_open ? VKP_OK : VKP_ERROR_NOT_RECORDING;
}

/* The GPU section with the path of the thread's innermost CPU section. */
static vkp_ref scope_node(vkp_device *device)
{
    const vkp_thread *thread = vkp_thread_current();
    vkp_ref cpu_node = vkp_thread_node_at(thread, vkp_local.stacked);
    vkp_ref node = (vkp_ref)(uintptr_t)vkp_handles_get(&device->scope_nodes, cpu_node);
    if (node)
        return node;
    node = device->gpu.sections;
    for (uint32_t depth = 1; depth <= vkp_local.stacked; depth++)
        node = vkp_ref_child_spelled(node, vkp_ref_name(vkp_thread_node_at(thread, depth)));
    vkp_handles_add(&device->scope_nodes, cpu_node, (void *)(uintptr_t)node);
    return node;
}

vkp_status vkp_gpu_begin(VkCommandBuffer handle)
{
    vkp_commands *commands;
    vkp_status status = find_recording(handle, &commands);
    if (status != VKP_OK)
        return status;
    /* While measuring is stopped, too: the command buffer may be submitted after it starts. */
    if (vkp_local.skipped ? !vkp_thread_stack_sections() : !vkp_local.stacked)
        return VKP_ERROR_STATE;
    vkp_gpu_event begin = {VKP_EVENT_BEGIN, VKP_SECTION_SCOPE,
                           .number = scope_node(commands->device)};
    if (!vkp_recorder_mark(&commands->recorder, begin))
        return VKP_ERROR_NO_ROOM;
    commands->recorder.scope_depth++;
    return VKP_OK;
}

vkp_status vkp_gpu_end(VkCommandBuffer handle)
{
    vkp_commands *commands;
    vkp_status status = find_recording(handle, &commands);
    if (status != VKP_OK)
        return status;
    if (!commands->recorder.scope_depth)
        return VKP_ERROR_STATE;
    commands->recorder.scope_depth--;
    vkp_recorder_mark(&commands->recorder,
                      (vkp_gpu_event){VKP_EVENT_END, .detail = VKP_SECTION_SCOPE});
    return VKP_OK;
}

vkp_status vkp_sample_create(VkDevice handle, uint64_t id, const char *name)
{
    vkp_device *device = known_device(handle);
    if (!device)
        return VKP_ERROR_UNKNOWN_OBJECT;
    vkp_handles *samples = &device->gpu.samples;
    vkp_gpu_sample *sample = vkp_gpu_sample_create(&device->gpu, name);
    vkp_lock(&device->sample_lock);
    vkp_status status = vkp_handles_get(samples, id) ? VKP_ERROR_ID_IN_USE : VKP_ERROR_NO_ROOM;
    if (samples->count < VKP_SAMPLES_MAX && vkp_handles_add(samples, id, sample))
        status = VKP_OK;
    vkp_unlock(&device->sample_lock);
    if (status != VKP_OK)
        vkp_gpu_sample_release(sample);
    return status;
}

vkp_status vkp_sample_destroy(VkDevice handle, uint64_t id)
{
    vkp_device *device = known_device(handle);
    if (!device)
        return VKP_ERROR_UNKNOWN_OBJECT;
    vkp_lock(&device->sample_lock);
    vkp_gpu_sample *sample = vkp_handles_remove(&device->gpu.samples, id);
    vkp_unlock(&device->sample_lock);
    vkp_gpu_sample_release(sample);
    return sample ? VKP_OK : VKP_ERROR_UNKNOWN_ID;
}

/* `midway`: it continues or pauses, and does not begin or end. */
static vkp_status mark(VkCommandBuffer handle, uint64_t id, bool opens, bool midway)
{
    vkp_commands *commands;
    vkp_status status = find_recording(handle, &commands);
    if (status != VKP_OK)
        return status;
    vkp_gpu_sample *sample = vkp_gpu_sample_find(&commands->device->gpu, id);
    if (!sample)
        return VKP_ERROR_UNKNOWN_ID;
    status =
        opens ? vkp_gpu_sample_open(sample, &commands->recorder, commands->setup.secondary, midway)
              : vkp_gpu_sample_close(sample, &commands->recorder, midway);
    vkp_gpu_sample_release(sample);
    return status;
}

vkp_status vkp_sample_begin(VkCommandBuffer commands, uint64_t id)
{
    return mark(commands, id, true, false);
}

vkp_status vkp_sample_pause(VkCommandBuffer commands, uint64_t id)
{
    return mark(commands, id, false, true);
}

vkp_status vkp_sample_continue(VkCommandBuffer commands, uint64_t id)
{
    return mark(commands, id, true, true);
}

vkp_status vkp_sample_end(VkCommandBuffer commands, uint64_t id)
{
    return mark(commands, id, false, false);
}

/* Holds a sample, with every result that has arrived. */
static vkp_status hold_collected(VkDevice handle, uint64_t id, const void *output,
                                 vkp_gpu_sample **sample)
{
    vkp_device *device = known_device(handle);
    if (!device || !output)
        return device ? VKP_ERROR_ARGUMENT : VKP_ERROR_UNKNOWN_OBJECT;
    if (!(*sample = vkp_gpu_sample_find(&device->gpu, id)))
        return VKP_ERROR_UNKNOWN_ID;
    vkp_gpu_collect(&device->gpu);
    if (!vkp_gpu_is_live(&device->gpu))
        vkp_gpu_sample_invalidate(*sample);
    return VKP_OK;
}

vkp_status vkp_sample_poll(VkDevice device, uint64_t id, vkp_sample_result *result)
{
    vkp_gpu_sample *sample = NULL;
    vkp_status status = hold_collected(device, id, result, &sample);
    if (status == VKP_OK)
        status = vkp_gpu_sample_poll(sample, result);
    vkp_gpu_sample_release(sample);
    return status;
}

vkp_status vkp_sample_describe(VkDevice device, uint64_t id, vkp_sample_info *info)
{
    vkp_gpu_sample *sample = NULL;
    vkp_status status = hold_collected(device, id, info, &sample);
    if (status == VKP_OK)
        *info = vkp_gpu_sample_describe(sample);
    vkp_gpu_sample_release(sample);
    return status;
}

uint64_t vkp_register_shader(const uint32_t *code, size_t bytes, const char *name)
{
    uint64_t id = code ? vkp_shader_register(code, bytes) : 0;
    if (id && name)
        vkp_shader_set_name(id, name);
    return id;
}
