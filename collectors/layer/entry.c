#include "collectors/layer/entry.h"

#include "collectors/layer/chain.h"
#include "collectors/layer/introspection.h"
#include "collectors/layer/negotiate.h"

typedef struct hook {
    const char *name;
    PFN_vkVoidFunction function;
    size_t next_offset;
    const char *extension; /* of an alias */
} hook;

#define ENTRY(name, text, extension) \
    {text, (PFN_vkVoidFunction)vkp_hook_##name, offsetof(vkp_next, name), extension},
#define ALIAS(name, alias, extension) ENTRY(name, "vk" #alias, #extension)
#define HOOK(name) ENTRY(name, "vk" #name, NULL)
#define WORK_HOOK(name, ...) HOOK(name)

static const hook hooks[] = {VKP_WORK_HOOKS(WORK_HOOK) VKP_DEVICE_HOOKS(HOOK) VKP_ALIASES(ALIAS)};

enum {
    HOOK_COUNT = sizeof hooks / sizeof *hooks
};

/* The loader asks for every function that it knows, twice, while the program starts. */
static const hook *hook_named(const char *name)
{
    static uint64_t hashes[HOOK_COUNT];
    if (!VKP_LOAD(hashes[HOOK_COUNT - 1])) {
        for (int i = 0; i < HOOK_COUNT; i++)
            VKP_STORE(hashes[i], vkp_gpu_name_of(hooks[i].name).hash);
    }
    uint64_t hash = vkp_gpu_name_of(name).hash;
    for (int i = 0; i < HOOK_COUNT; i++) {
        if (VKP_LOAD(hashes[i]) == hash)
            return &hooks[i];
    }
    return NULL;
}

/* A function that is not enabled stays NULL. */
static PFN_vkVoidFunction intercept(const char *name, PFN_vkVoidFunction next)
{
    const hook *found = next ? hook_named(name) : NULL;
    return found ? found->function : next;
}

/*
 * A layer below may offer every name that it knows, with nothing behind those that are not enabled.
 * So an alias, which is loaded last, takes another name's place only if its extension is on.
 */
void vkp_device_load(vkp_device *device, const VkDeviceCreateInfo *info,
                     PFN_vkGetDeviceProcAddr next_proc_addr)
{
    const vkp_instance *instance = device->instance;
    for (int i = 0; i < HOOK_COUNT; i++) {
        PFN_vkVoidFunction next = next_proc_addr(device->gpu.handle, hooks[i].name);
        /* An instance extension's functions may be offered only by instance. */
        if (!next && strstr(hooks[i].name, "DebugUtils"))
            next = instance->next_proc_addr(instance->handle, hooks[i].name);
        PFN_vkVoidFunction loaded;
        void *place = (char *)&device->next + hooks[i].next_offset;
        memcpy(&loaded, place, sizeof loaded);
        if (next && (!loaded || vkp_device_enables(info, hooks[i].extension)))
            memcpy(place, &next, sizeof next);
    }
    device->next.GetDeviceProcAddr = next_proc_addr;
#define X(name) device->gpu.vk.name = (PFN_vk##name)next_proc_addr(device->gpu.handle, "vk" #name);
    VKP_GPU_FUNCTIONS(X)
#undef X
}

static bool sounds_like_work(const char *name)
{
    return strstr(name, "CmdDraw") || strstr(name, "CmdDispatch") || strstr(name, "CmdTrace");
}

PFN_vkVoidFunction vkp_hook_GetDeviceProcAddr(VkDevice handle, const char *name)
{
    vkp_device *device = handle ? vkp_device_of(handle) : NULL;
    PFN_vkVoidFunction next = device ? device->next.GetDeviceProcAddr(handle, name) : NULL;
    PFN_vkVoidFunction given = intercept(name, next);
    if (next && given == next && sounds_like_work(name))
        VKP_WARN_ONCE("%s is newer than this vkpulse, which neither counts nor times it", name);
    return given;
}

PFN_vkVoidFunction vkp_hook_GetInstanceProcAddr(VkInstance handle, const char *name)
{
#define ALWAYS(hooked)               \
    if (!strcmp(name, "vk" #hooked)) \
    return (PFN_vkVoidFunction)vkp_hook_##hooked
    ALWAYS(GetInstanceProcAddr);
    ALWAYS(CreateInstance);
    ALWAYS(DestroyInstance);
    ALWAYS(CreateDevice);
    vkp_instance *instance = handle ? vkp_instance_of(handle) : NULL;
    PFN_vkVoidFunction own =
        instance && instance->above_loader ? NULL : vkp_introspection_find(name);
    return own || !instance ? own : intercept(name, instance->next_proc_addr(handle, name));
}

VkResult vkp_layer_negotiate(VkNegotiateLayerInterface *offer)
{
    if (offer->sType != LAYER_NEGOTIATE_INTERFACE_STRUCT || offer->loaderLayerInterfaceVersion < 2)
        return VK_ERROR_INITIALIZATION_FAILED;
    offer->loaderLayerInterfaceVersion = 2;
    offer->pfnGetInstanceProcAddr = vkp_hook_GetInstanceProcAddr;
    offer->pfnGetDeviceProcAddr = vkp_hook_GetDeviceProcAddr;
    offer->pfnGetPhysicalDeviceProcAddr = NULL;
    return VK_SUCCESS;
}
