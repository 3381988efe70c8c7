/* The program's own queries, which ours must keep out of the way of. */
#include "collectors/layer/objects.h"

VkResult vkp_hook_CreateQueryPool(VkDevice handle, const VkQueryPoolCreateInfo *info,
                                  const VkAllocationCallbacks *allocator, VkQueryPool *pool)
{
    vkp_device *device = vkp_device_of(handle);
    VkResult result = device->next.CreateQueryPool(handle, info, allocator, pool);
    /* Occlusion is type zero, which is also what a pool that is not in the map reads as. */
    if (result == VK_SUCCESS)
        vkp_handles_add(&device->query_types, VKP_KEY(*pool), (void *)(uintptr_t)info->queryType);
    return result;
}

void vkp_hook_DestroyQueryPool(VkDevice handle, VkQueryPool pool,
                               const VkAllocationCallbacks *allocator)
{
    vkp_device *device = vkp_device_of(handle);
    vkp_handles_remove(&device->query_types, VKP_KEY(pool));
    device->next.DestroyQueryPool(handle, pool, allocator);
}

/* lavapipe pays for a query at the next barrier, which is then not free and has to be timed. */
static vkp_commands *before_query(VkCommandBuffer handle)
{
    vkp_commands *commands = vkp_commands_of(handle);
    if (commands->device->gpu.barriers_are_free)
        vkp_recorder_start_work(&commands->recorder, VKP_COMMAND_BARRIER);
    return commands;
}

static const vkp_next *tell(VkCommandBuffer handle, VkQueryPool pool,
                            void (*listener)(vkp_recorder *, VkQueryType))
{
    vkp_commands *commands = before_query(handle);
    void *type = vkp_handles_get(&commands->device->query_types, VKP_KEY(pool));
    listener(&commands->recorder, (VkQueryType)(uintptr_t)type);
    return &commands->device->next;
}

void vkp_hook_CmdBeginQuery(VkCommandBuffer handle, VkQueryPool pool, uint32_t query,
                            VkQueryControlFlags flags)
{
    tell(handle, pool, vkp_recorder_begin_query)->CmdBeginQuery(handle, pool, query, flags);
}

void vkp_hook_CmdEndQuery(VkCommandBuffer handle, VkQueryPool pool, uint32_t query)
{
    tell(handle, pool, vkp_recorder_end_query)->CmdEndQuery(handle, pool, query);
}

void vkp_hook_CmdBeginQueryIndexedEXT(VkCommandBuffer handle, VkQueryPool pool, uint32_t query,
                                      VkQueryControlFlags flags, uint32_t index)
{
    tell(handle, pool, vkp_recorder_begin_query)
        ->CmdBeginQueryIndexedEXT(handle, pool, query, flags, index);
}

void vkp_hook_CmdEndQueryIndexedEXT(VkCommandBuffer handle, VkQueryPool pool, uint32_t query,
                                    uint32_t index)
{
    tell(handle, pool, vkp_recorder_end_query)->CmdEndQueryIndexedEXT(handle, pool, query, index);
}

void vkp_hook_CmdWriteTimestamp(VkCommandBuffer handle, VkPipelineStageFlagBits stage,
                                VkQueryPool pool, uint32_t query)
{
    before_query(handle)->device->next.CmdWriteTimestamp(handle, stage, pool, query);
}

void vkp_hook_CmdWriteTimestamp2(VkCommandBuffer handle, VkPipelineStageFlags2 stage,
                                 VkQueryPool pool, uint32_t query)
{
    before_query(handle)->device->next.CmdWriteTimestamp2(handle, stage, pool, query);
}
