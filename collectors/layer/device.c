/* Creating and destroying devices, and finding their queues. */
#include "collectors/gpu/queue.h"
#include "collectors/layer/chain.h"
#include "collectors/layer/counting/counting.h"
#include "collectors/layer/entry.h"
#include "collectors/layer/memory.h"
#include "collectors/layer/physical.h"
#include "collectors/layer/settings.h"
#include "collectors/layer/waits.h"
#include "profile/lock.h"

#include <vulkan/vk_layer.h>

typedef struct next_layer {
    PFN_vkCreateDevice create;
    PFN_vkGetDeviceProcAddr proc_addr;
    PFN_vkSetDeviceLoaderData set_loader_data;
} next_layer;

static VkLayerDeviceCreateInfo *loader_info(const VkDeviceCreateInfo *info,
                                            VkLayerFunction function)
{
    const VkLayerDeviceCreateInfo *chain = (const void *)info;
    do
        chain = vkp_chain_find(chain->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    while (chain && chain->function != function);
    return (VkLayerDeviceCreateInfo *)chain;
}

/* Takes our link off the loader's chain, and any other that leads to us. */
static next_layer step_down(const vkp_instance *instance, const VkDeviceCreateInfo *info)
{
    if (instance->above_loader)
        return (next_layer){
            (PFN_vkCreateDevice)instance->next_proc_addr(instance->handle, "vkCreateDevice"),
            (PFN_vkGetDeviceProcAddr)instance->next_proc_addr(instance->handle,
                                                              "vkGetDeviceProcAddr"),
            NULL};
    VkLayerDeviceCreateInfo *chain = loader_info(info, VK_LAYER_LINK_INFO);
    const VkLayerDeviceCreateInfo *callback = loader_info(info, VK_LOADER_DATA_CALLBACK);
    if (!chain || !callback)
        return (next_layer){0};
    for (VkLayerDeviceLink **link = &chain->u.pLayerInfo; *link;) {
        if ((*link)->pfnNextGetInstanceProcAddr == vkp_hook_GetInstanceProcAddr)
            *link = (*link)->pNext;
        else
            link = &(*link)->pNext;
    }
    const VkLayerDeviceLink *ours = chain->u.pLayerInfo;
    if (!ours)
        return (next_layer){0};
    chain->u.pLayerInfo = ours->pNext;
    return (next_layer){
        (PFN_vkCreateDevice)ours->pfnNextGetInstanceProcAddr(instance->handle, "vkCreateDevice"),
        ours->pfnNextGetDeviceProcAddr, callback->u.pfnSetDeviceLoaderData};
}

static bool enable_statistics(const vkp_device *device, VkDeviceCreateInfo *info, vkp_arena *arena)
{
    const VkPhysicalDeviceFeatures2 *chained =
        vkp_chain_find(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
    if (chained && chained->features.pipelineStatisticsQuery)
        return true;
    VkPhysicalDeviceFeatures supported;
    device->instance->GetPhysicalDeviceFeatures(device->physical, &supported);
    VkPhysicalDeviceFeatures *features =
        supported.pipelineStatisticsQuery ? vkp_chain_edit_features(arena, info) : NULL;
    if (features)
        features->pipelineStatisticsQuery = VK_TRUE;
    else
        VKP_WARN_ONCE("there will be no pipeline statistics: %s",
                      supported.pipelineStatisticsQuery
                          ? "the program's features follow a structure that we cannot copy"
                          : "the device has none");
    return features;
}

static void start_measuring(vkp_device *device, const VkDeviceCreateInfo *info,
                            const vkp_gpu_settings *settings)
{
    vkp_device_identity identity;
    vkp_physical_describe(device, info, &identity);
    vkp_physical_publish(&identity);
    device->gpu.detail = settings->detail;
    device->gpu.lost = !vkp_process_segment(); /* nowhere to put results: pass everything on */
    uint64_t usual_budget = device->is_software ? VKP_BUDGET_SOFTWARE : VKP_BUDGET_HARDWARE;
    vkp_gpu_device_init(&device->gpu, identity.label, vkp_gpu_settings_read_budget(usual_budget));
    vkp_ref_add(
        vkp_ref_child(vkp_ref_root(VKP_FAMILY_DETAIL_MODE), vkp_detail_names[settings->detail]), 0,
        1);
    vkp_waits_init(device);
    vkp_memory_init(device, identity.label);
    vkp_counting_start(device->counting);
}

VkResult vkp_hook_CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                               const VkAllocationCallbacks *allocator, VkDevice *handle)
{
    vkp_instance *instance = vkp_instance_of(physical);
    next_layer next = instance ? step_down(instance, info) : (next_layer){0};
    if (!next.create)
        return VK_ERROR_INITIALIZATION_FAILED;
    vkp_device *device = calloc(1, sizeof *device);
    if (!device)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    device->instance = instance;
    device->physical = physical;

    vkp_gpu_settings settings = vkp_gpu_settings_read();
    vkp_arena arena = {0};
    VkDeviceCreateInfo edited = *info;
    device->gpu.statistics = settings.statistics && enable_statistics(device, &edited, &arena);
    device->counting = vkp_counting_create(device, &edited, &arena);
    VkResult result = next.create(physical, &edited, allocator, handle);
    vkp_arena_finish(&arena);

    if (result == VK_SUCCESS) {
        device->gpu.handle = *handle;
        device->gpu.vk.set_loader_data = next.set_loader_data;
        vkp_device_load(device, info, next.proc_addr);
        /* A device that was left to go with its instance may have had this key. */
        vkp_handles_remove(&vkp_devices, vkp_dispatch_key(*handle));
        vkp_handles_remove(&vkp_devices_by_handle, VKP_KEY(*handle));
        if (vkp_handles_add(&vkp_devices, vkp_dispatch_key(*handle), device)) {
            start_measuring(device, info, &settings);
            vkp_handles_add(&vkp_devices_by_handle, VKP_KEY(*handle), device);
            return VK_SUCCESS;
        }
        device->next.DestroyDevice(*handle, allocator);
        result = VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    vkp_counting_destroy(device->counting);
    free(device);
    return result;
}

static void destroy(vkp_device *device)
{
    vkp_counting_destroy(device->counting);
    vkp_command_pools_finish(device);
    vkp_gpu_device_finish(&device->gpu);
    vkp_memory_finish(device);
    for (int kind = 0; kind < VKP_OBJECT_KINDS; kind++)
        vkp_handles_finish(&device->objects[kind], free);
    vkp_handles_finish(&device->deferrals, free);
    vkp_handles_finish(&device->swapchains, free);
    vkp_handles_finish(&device->queues, NULL);
    vkp_handles_finish(&device->query_types, NULL);
    vkp_handles_finish(&device->scope_nodes, NULL);
    free(device);
}

void vkp_hook_DestroyDevice(VkDevice handle, const VkAllocationCallbacks *allocator)
{
    vkp_device *device = handle ? vkp_handles_remove(&vkp_devices, vkp_dispatch_key(handle)) : NULL;
    if (!device)
        return;
    vkp_handles_remove(&vkp_devices_by_handle, VKP_KEY(handle));
    PFN_vkDestroyDevice next = device->next.DestroyDevice;
    if (!vkp_gpu_is_inherited(&device->gpu) && vkp_gpu_can_finish())
        destroy(device);
    next(handle, allocator);
}

static void add_queue(vkp_device *device, VkQueue handle, uint32_t family, uint32_t index)
{
    if (!handle || !vkp_gpu_is_live(&device->gpu))
        return;
    vkp_lock(&device->queue_lock);
    if (!vkp_handles_get(&device->queues, VKP_KEY(handle)))
        vkp_handles_add(&device->queues, VKP_KEY(handle),
                        vkp_gpu_queue_create(&device->gpu, handle, family, index));
    vkp_unlock(&device->queue_lock);
}

void vkp_hook_GetDeviceQueue(VkDevice handle, uint32_t family, uint32_t index, VkQueue *queue)
{
    vkp_device *device = vkp_device_of(handle);
    device->next.GetDeviceQueue(handle, family, index, queue);
    add_queue(device, *queue, family, index);
}

void vkp_hook_GetDeviceQueue2(VkDevice handle, const VkDeviceQueueInfo2 *info, VkQueue *queue)
{
    vkp_device *device = vkp_device_of(handle);
    device->next.GetDeviceQueue2(handle, info, queue);
    add_queue(device, *queue, info->queueFamilyIndex, info->queueIndex);
}
