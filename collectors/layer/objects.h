/*
 * What the layer keeps about a program's instances, devices and command buffers, and how a hook
 * finds it. The same hooks serve below the loader, as a layer, and above it, for the C API.
 */
#ifndef VKP_COLLECTORS_LAYER_OBJECTS_H
#define VKP_COLLECTORS_LAYER_OBJECTS_H

#include "collectors/gpu/recorder.h"
#include "collectors/layer/hooks.h"
#include "profile/names.h"

/* A handle of any type, as a key. */
#define VKP_KEY(handle) ((uint64_t)(uintptr_t)(handle))

typedef struct vkp_instance {
    VkInstance handle;
    uint32_t api_version;
    bool above_loader;
    PFN_vkGetInstanceProcAddr next_proc_addr;
    PFN_vkDestroyInstance DestroyInstance;
    PFN_vkEnumerateDeviceExtensionProperties EnumerateDeviceExtensionProperties;
    PFN_vkGetPhysicalDeviceFeatures GetPhysicalDeviceFeatures;
    PFN_vkGetPhysicalDeviceProperties GetPhysicalDeviceProperties;
    PFN_vkGetPhysicalDeviceMemoryProperties GetPhysicalDeviceMemoryProperties;
    PFN_vkGetPhysicalDeviceQueueFamilyProperties GetPhysicalDeviceQueueFamilyProperties;
    /* These two may be NULL. */
    PFN_vkGetPhysicalDeviceProperties2 GetPhysicalDeviceProperties2;
    PFN_vkGetPhysicalDeviceMemoryProperties2 GetPhysicalDeviceMemoryProperties2;
} vkp_instance;

/* Columns: a kind of waiting, and its `call` label. */
#define VKP_WAITS(X)          \
    X(FENCE, "fence")         \
    X(SEMAPHORE, "semaphore") \
    X(ACQUIRE, "acquire")     \
    X(PRESENT, "present")     \
    X(IDLE, "idle")           \
    X(QUERY, "query")

/* clang-format off */
typedef enum vkp_wait {
#define X(id, name) VKP_WAIT_##id,
    VKP_WAITS(X)
#undef X
    VKP_WAIT_COUNT
} vkp_wait;
/* clang-format on */

/* A shader module, shader object, pipeline or render pass. */
typedef struct vkp_object {
    vkp_gpu_name name; /* its text is `text` */
    uint64_t content;  /* the hash of a module's code, or a pipeline's or shader object's stages */
    uint64_t shader;   /* the id of a module's or shader object's SPIR-V, or zero */
    bool has_debug_name;
    bool multiview;
    char text[VKP_NAME_MAX + 1];
} vkp_object;

typedef enum vkp_object_kind {
    VKP_MODULES,
    VKP_SHADERS,
    VKP_PIPELINES,
    VKP_RENDER_PASSES,
    VKP_OBJECT_KINDS
} vkp_object_kind;

typedef struct vkp_heap {
    vkp_ref allocated, budget;
    uint64_t allocated_bytes;
} vkp_heap;

typedef struct vkp_device {
    vkp_next next;
    vkp_gpu_device gpu;
    vkp_instance *instance;
    VkPhysicalDevice physical;
    struct vkp_counting_device *counting; /* NULL unless executed SPIR-V is counted */

    vkp_handles objects[VKP_OBJECT_KINDS];
    vkp_handles queues, command_pools, swapchains;
    vkp_handles query_types, allocations; /* these hold numbers */
    pthread_mutex_t queue_lock;           /* for adding a queue */
    pthread_mutex_t sample_lock;          /* for adding and removing a sample */
    vkp_handles scope_nodes;              /* GPU sections, by their CPU sections */
    vkp_handles deferrals;                /* unfinished creations of pipelines, by operation */
    pthread_mutex_t deferral_lock;

    vkp_ref waits[VKP_WAIT_COUNT];
    vkp_heap heaps[VK_MAX_MEMORY_HEAPS];
    bool is_software;
    bool presents, reports_budget;
    uint64_t budget_due_ns;
} vkp_device;

/* Its memory is never freed, so a thread's pointer to one stays safe to check. */
typedef struct vkp_commands {
    vkp_stocked stocked;
    VkCommandBuffer handle; /* NULL while it is unused */
    vkp_device *device;
    vkp_recorder recorder;

    vkp_recorder_setup setup;
    struct vkp_commands *next, **link; /* in its pool */
    const vkp_object *shaders[8];      /* by the number of their stage's bit */
    vkp_object shaders_name;
    struct vkp_usage *usage; /* of shaders, if they are counted */
} vkp_commands;

/* By the loader's table, which objects share with the instance or device that they come from. */
extern vkp_handles vkp_instances, vkp_devices;

/* By the handle itself, which is not read: the C API may be given one that has been destroyed. */
extern vkp_handles vkp_devices_by_handle, vkp_command_buffers;

static inline uint64_t vkp_dispatch_key(const void *object)
{
    return VKP_KEY(*(void *const *)object);
}

static inline vkp_instance *vkp_instance_of(const void *object)
{
    return vkp_handles_get(&vkp_instances, vkp_dispatch_key(object));
}

static inline vkp_device *vkp_device_of(const void *object)
{
    return vkp_handles_get(&vkp_devices, vkp_dispatch_key(object));
}

/* The one that the thread used last. It is never NULL. */
extern __thread __attribute__((tls_model("initial-exec"))) vkp_commands *vkp_recent_commands;

static inline bool vkp_is_recent(VkCommandBuffer handle)
{
    return __atomic_load_n(&vkp_recent_commands->handle, __ATOMIC_RELAXED) == handle;
}

/* NULL for a command buffer whose allocation we did not see, or that has been freed. */
static inline vkp_commands *vkp_known_commands(VkCommandBuffer handle)
{
    return handle && vkp_is_recent(handle) ? vkp_recent_commands
                                           : vkp_handles_get(&vkp_command_buffers, VKP_KEY(handle));
}

/* A command buffer whose allocation we did not see gets a stand-in that records nothing. */
vkp_commands *vkp_commands_find(VkCommandBuffer handle);

static inline vkp_commands *vkp_commands_of(VkCommandBuffer handle)
{
    return vkp_is_recent(handle) ? vkp_recent_commands : vkp_commands_find(handle);
}

/* Its finished recording, or NULL. */
vkp_recording *vkp_recording_of(VkCommandBuffer handle);

/* VKP_BIND_POINTS for one that no command of ours uses. */
vkp_command vkp_command_at(VkPipelineBindPoint point);

/* A pipeline's flags, of which those in its chain take precedence. */
uint64_t vkp_pipeline_flags(const void *chain, VkPipelineCreateFlags flags);

/* Where it has no shaders of its own, its stages are ignored, and may point anywhere. */
bool vkp_pipeline_has_stages(const VkGraphicsPipelineCreateInfo *info, bool links);

/* Forgets a device's pools and command buffers. */
void vkp_command_pools_finish(vkp_device *device);

/* These keep a copy of `model`, look one up, and forget one. */
vkp_object *vkp_object_add(vkp_device *device, vkp_object_kind kind, uint64_t handle,
                           const vkp_object *model);
vkp_object *vkp_object_find(vkp_device *device, vkp_object_kind kind, uint64_t handle);
void vkp_object_remove(vkp_device *device, vkp_object_kind kind, uint64_t handle);

void vkp_object_set_name(vkp_object *object, const char *text);

/* Names an object `PREFIX CONTENT`. */
void vkp_object_name_by_content(vkp_object *object, const char *prefix);

#endif
