/* Creating and destroying instances. */
#include "collectors/layer/counting/counting.h"
#include "collectors/layer/entry.h"
#include "profile/arena.h"

#include <vulkan/vk_layer.h>

static bool is_version_1_0(const VkInstanceCreateInfo *info)
{
    return !info->pApplicationInfo || info->pApplicationInfo->apiVersion < VK_API_VERSION_1_1;
}

/* Vulkan 1.0 tells a device's UUID and memory budget only through these. */
static VkInstanceCreateInfo with_our_extensions(const VkInstanceCreateInfo *info, vkp_arena *arena)
{
    static const char *const wanted[] = {VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME,
                                         VK_KHR_EXTERNAL_MEMORY_CAPABILITIES_EXTENSION_NAME};
    VkInstanceCreateInfo extended = *info;
    uint32_t count = info->enabledExtensionCount;
    const char **names = is_version_1_0(info)
                             ? vkp_arena_allocate(arena, count * sizeof *names + sizeof wanted)
                             : NULL;
    if (!names)
        return extended;
    for (uint32_t i = 0; i < count; i++)
        names[i] = info->ppEnabledExtensionNames[i];
    for (size_t i = 0; i < sizeof wanted / sizeof *wanted; i++) {
        uint32_t found = 0;
        while (found < count && strcmp(names[found], wanted[i]) != 0)
            found++;
        if (found == count)
            names[count++] = wanted[i];
    }
    extended.enabledExtensionCount = count;
    extended.ppEnabledExtensionNames = names;
    return extended;
}

static void load(vkp_instance *instance, const VkInstanceCreateInfo *info)
{
#define LOAD(name, suffix) \
    instance->name = (PFN_vk##name)instance->next_proc_addr(instance->handle, "vk" #name suffix)
    LOAD(DestroyInstance, "");
    LOAD(EnumerateDeviceExtensionProperties, "");
    LOAD(GetPhysicalDeviceFeatures, "");
    LOAD(GetPhysicalDeviceProperties, "");
    LOAD(GetPhysicalDeviceMemoryProperties, "");
    LOAD(GetPhysicalDeviceQueueFamilyProperties, "");
    if (is_version_1_0(info)) {
        LOAD(GetPhysicalDeviceProperties2, "KHR");
        LOAD(GetPhysicalDeviceMemoryProperties2, "KHR");
    } else {
        LOAD(GetPhysicalDeviceProperties2, "");
        LOAD(GetPhysicalDeviceMemoryProperties2, "");
    }
}

static VkResult create(vkp_instance model, const VkInstanceCreateInfo *info,
                       const VkAllocationCallbacks *allocator, VkInstance *handle)
{
    PFN_vkCreateInstance next =
        (PFN_vkCreateInstance)model.next_proc_addr(NULL, "vkCreateInstance");
    vkp_arena arena = {0};
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO};
    VkInstanceCreateInfo raised = *info;
    if (info->pApplicationInfo)
        application = *info->pApplicationInfo;
    if (application.apiVersion < VK_API_VERSION_1_2 && vkp_counting_is_wanted()) {
        application.apiVersion = VK_API_VERSION_1_2;
        raised.pApplicationInfo = &application;
        info = &raised;
    }
    model.api_version = application.apiVersion;
    VkInstanceCreateInfo extended = with_our_extensions(info, &arena);
    VkResult result = next(&extended, allocator, handle);
    vkp_arena_finish(&arena);
    /* Below the loader it is the loader that leaves out what a driver lacks. */
    if (result == VK_ERROR_EXTENSION_NOT_PRESENT && model.above_loader)
        result = next(info, allocator, handle);
    if (result != VK_SUCCESS || (model.above_loader && vkp_instance_of(*handle)))
        return result; /* the layer, which is further down, may have taken it */

    model.handle = *handle;
    load(&model, info);
    vkp_instance *instance = malloc(sizeof *instance);
    if (instance)
        *instance = model;
    if (vkp_handles_add(&vkp_instances, vkp_dispatch_key(*handle), instance))
        return VK_SUCCESS;
    free(instance);
    model.DestroyInstance(*handle, allocator);
    return VK_ERROR_OUT_OF_HOST_MEMORY;
}

VkResult vkp_instance_create_above(PFN_vkGetInstanceProcAddr loader,
                                   const VkInstanceCreateInfo *info,
                                   const VkAllocationCallbacks *allocator, VkInstance *handle)
{
    return create((vkp_instance){.above_loader = true, .next_proc_addr = loader}, info, allocator,
                  handle);
}

VkResult vkp_hook_CreateInstance(const VkInstanceCreateInfo *info,
                                 const VkAllocationCallbacks *allocator, VkInstance *handle)
{
    VkLayerInstanceCreateInfo *chain = (VkLayerInstanceCreateInfo *)info->pNext;
    while (chain && (chain->sType != VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO ||
                     chain->function != VK_LAYER_LINK_INFO))
        chain = (VkLayerInstanceCreateInfo *)chain->pNext;
    if (!chain)
        return VK_ERROR_INITIALIZATION_FAILED;

    /* Two manifests may lead to us. The first takes the others out of the chain. */
    for (VkLayerInstanceLink **link = &chain->u.pLayerInfo; *link;) {
        if ((*link)->pfnNextGetInstanceProcAddr == vkp_hook_GetInstanceProcAddr)
            *link = (*link)->pNext;
        else
            link = &(*link)->pNext;
    }
    const VkLayerInstanceLink *ours = chain->u.pLayerInfo;
    if (!ours)
        return VK_ERROR_INITIALIZATION_FAILED;
    chain->u.pLayerInfo = ours->pNext;
    return create((vkp_instance){.next_proc_addr = ours->pfnNextGetInstanceProcAddr}, info,
                  allocator, handle);
}

void vkp_hook_DestroyInstance(VkInstance handle, const VkAllocationCallbacks *allocator)
{
    vkp_instance *instance =
        handle ? vkp_handles_remove(&vkp_instances, vkp_dispatch_key(handle)) : NULL;
    if (instance)
        instance->DestroyInstance(handle, allocator);
    free(instance);
}
