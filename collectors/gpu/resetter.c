#include "collectors/gpu/resetter.h"

typedef struct vkp_resetter {
    struct vkp_resetter *next;
    uint32_t family;
    VkCommandPool pool; /* its own, since recordings pass between queues and threads */
    VkCommandBuffer commands;
} vkp_resetter;

VkCommandBuffer vkp_gpu_allocate_commands(vkp_gpu_device *device, uint32_t family,
                                          VkCommandPool *pool)
{
    VkCommandPoolCreateInfo pool_info = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL,
                                         VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, family};
    if (!*pool && device->vk.CreateCommandPool(device->handle, &pool_info, NULL, pool)) {
        *pool = VK_NULL_HANDLE;
        return VK_NULL_HANDLE;
    }
    VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL, *pool,
                                        VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    VkCommandBuffer commands;
    if (device->vk.AllocateCommandBuffers(device->handle, &info, &commands) ||
        (device->vk.set_loader_data && device->vk.set_loader_data(device->handle, commands)))
        return VK_NULL_HANDLE;
    return commands;
}

bool vkp_gpu_begin_commands(vkp_gpu_device *device, VkCommandBuffer commands,
                            VkCommandBufferUsageFlags usage)
{
    VkDeviceGroupCommandBufferBeginInfo first_device = {
        VK_STRUCTURE_TYPE_DEVICE_GROUP_COMMAND_BUFFER_BEGIN_INFO, NULL, 1};
    VkCommandBufferBeginInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                     device->is_group ? &first_device : NULL, usage, NULL};
    return commands && device->vk.BeginCommandBuffer(commands, &info) == VK_SUCCESS;
}

void vkp_gpu_reset_ranges(const vkp_recording *recording, VkCommandBuffer commands, uint32_t from,
                          uint32_t to)
{
    for (uint32_t i = from; i < to; i++) {
        const vkp_query_range *range = &recording->ranges.at[i];
        recording->device->vk.CmdResetQueryPool(commands, range->pool, range->first, range->count);
    }
}

static vkp_resetter *borrow(vkp_gpu_device *device, uint32_t family)
{
    pthread_mutex_lock(&device->lock);
    vkp_resetter **link = &device->spare_resetters;
    while (*link && (*link)->family != family)
        link = &(*link)->next;
    vkp_resetter *resetter = *link;
    if (resetter)
        *link = resetter->next;
    pthread_mutex_unlock(&device->lock);

    if (!resetter && (resetter = calloc(1, sizeof *resetter)))
        resetter->family = family;
    if (resetter && !resetter->commands)
        resetter->commands = vkp_gpu_allocate_commands(device, family, &resetter->pool);
    return resetter;
}

VkCommandBuffer vkp_resetter_of(vkp_recording *recording, uint32_t family)
{
    if (recording->resetter)
        return recording->resetter->commands;
    vkp_gpu_device *device = recording->device;
    vkp_resetter *resetter = borrow(device, family);
    if (!resetter)
        return VK_NULL_HANDLE;
    if (vkp_gpu_begin_commands(device, resetter->commands,
                               VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT)) {
        vkp_gpu_reset_ranges(recording, resetter->commands, 0, recording->ranges.count);
        if (device->vk.EndCommandBuffer(resetter->commands) == VK_SUCCESS)
            return (recording->resetter = resetter)->commands;
    }
    vkp_resetter_return(device, resetter);
    return VK_NULL_HANDLE;
}

void vkp_resetter_return(vkp_gpu_device *device, vkp_resetter *resetter)
{
    pthread_mutex_lock(&device->lock);
    resetter->next = device->spare_resetters;
    device->spare_resetters = resetter;
    pthread_mutex_unlock(&device->lock);
}

void vkp_resetters_finish(vkp_gpu_device *device)
{
    while (device->spare_resetters) {
        vkp_resetter *resetter = device->spare_resetters;
        device->spare_resetters = resetter->next;
        device->vk.DestroyCommandPool(device->handle, resetter->pool, NULL);
        free(resetter);
    }
}
