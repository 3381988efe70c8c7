/*
 * Deferred operations that make pipelines. The program may free its array of handles as soon as it
 * learns that one is complete, so each call that can tell it so reads the array before it returns.
 */
#include "collectors/layer/pipelines.h"
#include "profile/lock.h"

static bool makes_pipelines(vkp_device *device, VkDeferredOperationKHR operation)
{
    return vkp_handles_get(&device->deferrals, VKP_KEY(operation));
}

/* It stays listed until it has been read, so any other thread that comes here waits for that. */
static void settle(vkp_device *device, VkDeferredOperationKHR operation)
{
    if (!makes_pipelines(device, operation) ||
        device->next.GetDeferredOperationResultKHR(device->gpu.handle, operation) == VK_NOT_READY)
        return;
    vkp_lock(&device->deferral_lock);
    const vkp_deferral *deferral = vkp_handles_get(&device->deferrals, VKP_KEY(operation));
    for (uint32_t i = 0; deferral && i < deferral->count; i++)
        vkp_pipeline_add(device, deferral->pipelines[i], deferral->prefix, deferral->contents[i]);
    if (deferral)
        vkp_compile_record(deferral->start_ns);
    free(vkp_handles_remove(&device->deferrals, VKP_KEY(operation)));
    vkp_unlock(&device->deferral_lock);
}

/* However many threads join it, it is one compile, and nothing is compiled before the first. */
static void note_join(vkp_device *device, VkDeferredOperationKHR operation)
{
    vkp_lock(&device->deferral_lock);
    vkp_deferral *deferral = vkp_handles_get(&device->deferrals, VKP_KEY(operation));
    if (deferral && !deferral->is_joined) {
        deferral->start_ns = vkp_monotonic_ns();
        deferral->is_joined = true;
    }
    vkp_unlock(&device->deferral_lock);
}

VkResult vkp_hook_DeferredOperationJoinKHR(VkDevice handle, VkDeferredOperationKHR operation)
{
    vkp_device *device = vkp_device_of(handle);
    if (makes_pipelines(device, operation))
        note_join(device, operation);
    VkResult result = device->next.DeferredOperationJoinKHR(handle, operation);
    settle(device, operation);
    return result;
}

VkResult vkp_hook_GetDeferredOperationResultKHR(VkDevice handle, VkDeferredOperationKHR operation)
{
    vkp_device *device = vkp_device_of(handle);
    VkResult result = device->next.GetDeferredOperationResultKHR(handle, operation);
    settle(device, operation);
    return result;
}

uint32_t vkp_hook_GetDeferredOperationMaxConcurrencyKHR(VkDevice handle,
                                                        VkDeferredOperationKHR operation)
{
    vkp_device *device = vkp_device_of(handle);
    uint32_t threads = device->next.GetDeferredOperationMaxConcurrencyKHR(handle, operation);
    settle(device, operation);
    return threads;
}

void vkp_hook_DestroyDeferredOperationKHR(VkDevice handle, VkDeferredOperationKHR operation,
                                          const VkAllocationCallbacks *allocator)
{
    vkp_device *device = vkp_device_of(handle);
    free(vkp_handles_remove(&device->deferrals, VKP_KEY(operation)));
    device->next.DestroyDeferredOperationKHR(handle, operation, allocator);
}
