/*
 * The C API's way in: the same hooks, above the loader. Our copy of volk is hidden in the library,
 * so a program's own is another one.
 */
#include "collectors/layer/entry.h"

#include <vkpulse/vulkan.h>
#include <volk.h>

static PFN_vkGetInstanceProcAddr wrapped;

static VkResult create_instance(const VkInstanceCreateInfo *info,
                                const VkAllocationCallbacks *allocator, VkInstance *instance)
{
    return vkp_instance_create_above(VKP_LOAD(wrapped), info, allocator, instance);
}

static PFN_vkVoidFunction get_proc_addr(VkInstance handle, const char *name)
{
    PFN_vkGetInstanceProcAddr loader = VKP_LOAD(wrapped);
    if (!strcmp(name, "vkGetInstanceProcAddr"))
        return (PFN_vkVoidFunction)get_proc_addr;
    /* Whether an instance also leads to it depends on the loader, and on the instance's version. */
    if (!strcmp(name, "vkCreateInstance"))
        return loader(handle, name) ? (PFN_vkVoidFunction)create_instance : NULL;
    const vkp_instance *instance = handle ? vkp_instance_of(handle) : NULL;
    return instance && instance->above_loader ? vkp_hook_GetInstanceProcAddr(handle, name)
                                              : loader(handle, name);
}

static void find_system_loader(void)
{
    volkInitialize();
}

PFN_vkGetInstanceProcAddr vkp_vulkan_loader(PFN_vkGetInstanceProcAddr loader)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!loader) {
        pthread_once(&once, find_system_loader);
        loader = vkGetInstanceProcAddr;
    }
    if (!loader || loader == get_proc_addr || !vkp_process_is_enabled())
        return loader;
    VKP_STORE(wrapped, loader);
    return get_proc_addr;
}
