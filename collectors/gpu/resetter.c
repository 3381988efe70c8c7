#include "collectors/gpu/resetter.h"

typedef struct vkp_resetter {
    vkp_stocked stocked;
    vkp_stock *stock;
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
    vkp_stock *stock = &device->families.at[family].resetters;
    vkp_resetter *resetter = vkp_stock_take(stock, sizeof *resetter, UINT32_MAX);
    if (resetter && !resetter->commands) {
        resetter->stock = stock;
        resetter->commands = vkp_gpu_allocate_commands(device, family, &resetter->pool);
    }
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
    vkp_resetter_return(resetter);
    return VK_NULL_HANDLE;
}

void vkp_resetter_return(vkp_resetter *resetter)
{
    vkp_stock_return(resetter->stock, resetter);
}

static void finish(void *object, void *user)
{
    const vkp_resetter *resetter = object;
    const vkp_gpu_device *device = user;
    device->vk.DestroyCommandPool(device->handle, resetter->pool, NULL);
}

void vkp_resetters_finish(vkp_gpu_device *device)
{
    VKP_FOR_EACH (family, device->families)
        vkp_stock_finish(&family->resetters, finish, device);
}
