/* Debug labels and objects' names, from VK_EXT_debug_utils and the older VK_EXT_debug_marker. */
#include "collectors/gpu/queue.h"
#include "collectors/layer/objects.h"
#include "collectors/spirv/shaders.h"

/* Some loaders offer the functions of debug utils with nothing behind them. */
#define PASS_ON(next, ...) ((next) ? (next)(__VA_ARGS__) : (void)0)

void vkp_hook_CmdBeginDebugUtilsLabelEXT(VkCommandBuffer handle, const VkDebugUtilsLabelEXT *label)
{
    vkp_commands *commands = vkp_commands_of(handle);
    vkp_recorder_begin_label(&commands->recorder, label->pLabelName);
    PASS_ON(commands->device->next.CmdBeginDebugUtilsLabelEXT, handle, label);
}

void vkp_hook_CmdEndDebugUtilsLabelEXT(VkCommandBuffer handle)
{
    vkp_commands *commands = vkp_commands_of(handle);
    vkp_recorder_end_label(&commands->recorder);
    PASS_ON(commands->device->next.CmdEndDebugUtilsLabelEXT, handle);
}

void vkp_hook_CmdDebugMarkerBeginEXT(VkCommandBuffer handle,
                                     const VkDebugMarkerMarkerInfoEXT *marker)
{
    vkp_commands *commands = vkp_commands_of(handle);
    vkp_recorder_begin_label(&commands->recorder, marker->pMarkerName);
    commands->device->next.CmdDebugMarkerBeginEXT(handle, marker);
}

void vkp_hook_CmdDebugMarkerEndEXT(VkCommandBuffer handle)
{
    vkp_commands *commands = vkp_commands_of(handle);
    vkp_recorder_end_label(&commands->recorder);
    commands->device->next.CmdDebugMarkerEndEXT(handle);
}

static const vkp_next *label_queue(VkQueue handle, const char *name)
{
    vkp_device *device = vkp_device_of(handle);
    vkp_gpu_queue *queue = vkp_handles_get(&device->queues, VKP_KEY(handle));
    if (queue)
        vkp_gpu_queue_label(queue, name);
    return &device->next;
}

void vkp_hook_QueueBeginDebugUtilsLabelEXT(VkQueue handle, const VkDebugUtilsLabelEXT *label)
{
    const vkp_next *next = label_queue(handle, label->pLabelName ? label->pLabelName : "");
    PASS_ON(next->QueueBeginDebugUtilsLabelEXT, handle, label);
}

void vkp_hook_QueueEndDebugUtilsLabelEXT(VkQueue handle)
{
    const vkp_next *next = label_queue(handle, NULL);
    PASS_ON(next->QueueEndDebugUtilsLabelEXT, handle);
}

/* The types that we name have the same numbers in both extensions. */
static vkp_object_kind kind_of(uint32_t type)
{
    switch (type) {
    case VK_OBJECT_TYPE_SHADER_MODULE:
        return VKP_MODULES;
    case VK_OBJECT_TYPE_SHADER_EXT:
        return VKP_SHADERS;
    case VK_OBJECT_TYPE_PIPELINE:
        return VKP_PIPELINES;
    case VK_OBJECT_TYPE_RENDER_PASS:
        return VKP_RENDER_PASSES;
    default:
        return VKP_OBJECT_KINDS;
    }
}

static void name_object(vkp_device *device, uint32_t type, uint64_t handle, const char *name)
{
    vkp_object_kind kind = kind_of(type);
    if (kind == VKP_OBJECT_KINDS || !name || !*name)
        return;
    vkp_object *object = vkp_object_find(device, kind, handle);
    if (!object && kind == VKP_PIPELINES) /* of a kind whose creation we do not see */
        object = vkp_object_add(device, kind, handle, &(vkp_object){0});
    if (!object)
        return;
    vkp_object_set_name(object, name);
    object->has_debug_name = true;
    if (object->shader)
        vkp_shader_set_name(object->shader, name);
}

VkResult vkp_hook_SetDebugUtilsObjectNameEXT(VkDevice handle,
                                             const VkDebugUtilsObjectNameInfoEXT *info)
{
    vkp_device *device = vkp_device_of(handle);
    name_object(device, info->objectType, info->objectHandle, info->pObjectName);
    PFN_vkSetDebugUtilsObjectNameEXT next = device->next.SetDebugUtilsObjectNameEXT;
    return next ? next(handle, info) : VK_SUCCESS;
}

VkResult vkp_hook_DebugMarkerSetObjectNameEXT(VkDevice handle,
                                              const VkDebugMarkerObjectNameInfoEXT *info)
{
    vkp_device *device = vkp_device_of(handle);
    name_object(device, info->objectType, info->object, info->pObjectName);
    return device->next.DebugMarkerSetObjectNameEXT(handle, info);
}
