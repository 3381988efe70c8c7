/*
 * vkpulse: GPU sections and samples in a program's own Vulkan code, for C and C++.
 *
 *     volkInitializeCustom(vkp_vulkan_loader(NULL));      in place of volkInitialize()
 *     ...
 *     {
 *         VKP_GPU_SCOPE(commands, "shadows");             a CPU and a GPU time
 *         vkCmdDraw(commands, ...);
 *     }
 *
 * vkpulse has to see how a command buffer is recorded and submitted. It does when the program gets
 * its Vulkan functions from vkp_vulkan_loader, or when the layer is on; with both, only the layer
 * measures. Otherwise every call here returns VKP_ERROR_UNKNOWN_OBJECT and does nothing.
 *
 * Any thread may call any function; a command buffer is used by one at a time, as Vulkan requires.
 * No call waits for the device, and a call that returns an error has recorded no command.
 * Under VKP_DISABLE the loader is returned unwrapped.
 */
#ifndef VKPULSE_VULKAN_H
#define VKPULSE_VULKAN_H

#include "shaders.h"
#include "vkpulse.h"

#ifdef VKP_DISABLE
#include <dlfcn.h>
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Including Vulkan's header would declare its functions, which clash with a later volk.h. */
#ifndef VULKAN_CORE_H_
typedef struct VkInstance_T *VkInstance;
typedef struct VkDevice_T *VkDevice;
typedef struct VkCommandBuffer_T *VkCommandBuffer;
typedef void (*PFN_vkVoidFunction)(void);
typedef PFN_vkVoidFunction (*PFN_vkGetInstanceProcAddr)(VkInstance instance, const char *name);
#endif

typedef enum vkp_status {
    VKP_OK = 0,
    VKP_NOT_READY = 1,
    VKP_ERROR_UNKNOWN_OBJECT = -1, /* a device or command buffer: not seen made, or destroyed */
    VKP_ERROR_NOT_RECORDING = -2,
    VKP_ERROR_UNKNOWN_ID = -3,
    VKP_ERROR_ID_IN_USE = -4,
    VKP_ERROR_STATE = -5,   /* the call does not fit the sample's state, or the order of nesting */
    VKP_ERROR_INVALID = -6, /* the sample will have no more results */
    VKP_ERROR_NO_ROOM = -7,
    VKP_ERROR_ARGUMENT = -8
} vkp_status;

/*
 * A vkGetInstanceProcAddr that measures, and passes calls on to `loader`. With NULL it finds the
 * system's loader, or returns NULL if there is none. Create the instance through it, and take every
 * function for that instance and its devices from it. A process wraps one loader: the latest.
 */
VKP_API PFN_vkGetInstanceProcAddr vkp_vulkan_loader(PFN_vkGetInstanceProcAddr loader);

/* ---- Sections ---------------------------------------------------------------------------------
 *
 * VKP_GPU_SCOPE(commands, "name") is VKP_SCOPE("name") that also times the commands which are
 * recorded in the C scope. The GPU section has the same path as the CPU one. The scope must end
 * before vkEndCommandBuffer.
 */

/*
 * Give the calling thread's innermost CPU section a GPU time. Both go in one command buffer, and
 * only a begin that returned VKP_OK takes an end.
 */
VKP_API vkp_status vkp_gpu_begin(VkCommandBuffer commands);
VKP_API vkp_status vkp_gpu_end(VkCommandBuffer commands);

/* ---- Samples ----------------------------------------------------------------------------------
 *
 * A sample is a GPU section whose every result the program can read, under an id of its choosing.
 * Samples nest. One that is paused continues in any command buffer of its device, and its result is
 * the sum of its pieces, without the gaps. Each execution gives a result of its own, whether by
 * resubmission or as a secondary command buffer. The Nth executions of all its pieces make its Nth
 * result, so run them equally often. A lead of over VKP_SAMPLE_RESULTS_MAX invalidates the sample.
 */

#define VKP_SAMPLES_MAX 65536       /* on a device at once */
#define VKP_SAMPLE_PIECES_MAX 65536 /* one more invalidates the sample */
#define VKP_SAMPLE_RESULTS_MAX 16   /* kept until they are polled; then the oldest goes */

typedef enum vkp_sample_state {
    VKP_SAMPLE_INITIALISED,
    VKP_SAMPLE_STARTED,   /* open or paused */
    VKP_SAMPLE_PENDING,   /* ended */
    VKP_SAMPLE_COLLECTED, /* it has had a result */
    VKP_SAMPLE_INVALID    /* a piece was left open, never ran or was lost, or the device is lost */
} vkp_sample_state;

typedef struct vkp_sample_info {
    vkp_sample_state state;
    VkCommandBuffer commands; /* that of its latest piece */
    bool valid;               /* every piece was begun, and then ended or paused */
    bool closed;
    bool continued;
    bool secondary;
    uint64_t executions; /* how many results it has had */
} vkp_sample_info;

typedef struct vkp_sample_result {
    uint64_t execution;  /* from zero */
    bool has_time;       /* false if it could not be timed, was lost or ran under vkp_stop */
    bool has_statistics; /* the last six, which need VKPULSE_STATISTICS=1 */
    uint64_t duration_ns;
    uint64_t draws;
    uint64_t dispatches;
    uint64_t vertices;
    uint64_t primitives;
    uint64_t vertex_invocations;
    uint64_t rasterized_primitives;
    uint64_t fragment_invocations;
    uint64_t compute_invocations;
} vkp_sample_result;

/* The name is copied. Destroying frees the id at once, even while the sample's work is pending. */
VKP_API vkp_status vkp_sample_create(VkDevice device, uint64_t id, const char *name);
VKP_API vkp_status vkp_sample_destroy(VkDevice device, uint64_t id);

/*
 * A sample begins once, so a program that records each frame anew creates one for each, and
 * destroys it after its result. Only a command buffer's innermost open sample can pause or end.
 */
VKP_API vkp_status vkp_sample_begin(VkCommandBuffer commands, uint64_t id);
VKP_API vkp_status vkp_sample_pause(VkCommandBuffer commands, uint64_t id);
VKP_API vkp_status vkp_sample_continue(VkCommandBuffer commands, uint64_t id);
VKP_API vkp_status vkp_sample_end(VkCommandBuffer commands, uint64_t id);

/* Takes the oldest result that has not been polled, or returns VKP_NOT_READY. */
VKP_API vkp_status vkp_sample_poll(VkDevice device, uint64_t id, vkp_sample_result *result);
VKP_API vkp_status vkp_sample_describe(VkDevice device, uint64_t id, vkp_sample_info *info);

/* ---- Shaders ------------------------------------------------------------------------------- */

/*
 * Counts a SPIR-V module that vkpulse would not see otherwise, and names it unless `name` is NULL.
 * Returns its id, or zero if it is not SPIR-V.
 */
VKP_API uint64_t vkp_register_shader(const uint32_t *code, size_t bytes, const char *name);

#ifdef __cplusplus
}
#endif

#ifdef VKP_DISABLE

#define VKP_GPU_OFF_(call) __extension__({ 0 ? call : VKP_ERROR_UNKNOWN_OBJECT; })
#define VKP_GPU_SCOPE(commands, name) ((void)sizeof(commands), (void)sizeof("" name))
#define vkp_vulkan_loader(loader) vkp_plain_loader_(loader)
#define vkp_gpu_begin(...) VKP_GPU_OFF_(vkp_gpu_begin(__VA_ARGS__))
#define vkp_gpu_end(...) VKP_GPU_OFF_(vkp_gpu_end(__VA_ARGS__))
#define vkp_sample_create(...) VKP_GPU_OFF_(vkp_sample_create(__VA_ARGS__))
#define vkp_sample_destroy(...) VKP_GPU_OFF_(vkp_sample_destroy(__VA_ARGS__))
#define vkp_sample_begin(...) VKP_GPU_OFF_(vkp_sample_begin(__VA_ARGS__))
#define vkp_sample_pause(...) VKP_GPU_OFF_(vkp_sample_pause(__VA_ARGS__))
#define vkp_sample_continue(...) VKP_GPU_OFF_(vkp_sample_continue(__VA_ARGS__))
#define vkp_sample_end(...) VKP_GPU_OFF_(vkp_sample_end(__VA_ARGS__))
#define vkp_sample_poll(...) VKP_GPU_OFF_(vkp_sample_poll(__VA_ARGS__))
#define vkp_sample_describe(...) VKP_GPU_OFF_(vkp_sample_describe(__VA_ARGS__))
#define vkp_register_shader(...) VKP_ZERO_(vkp_register_shader(__VA_ARGS__))

static inline __attribute__((always_inline, unused)) PFN_vkGetInstanceProcAddr
vkp_plain_loader_(PFN_vkGetInstanceProcAddr loader)
{
    void *library = loader ? NULL : dlopen("libvulkan.so.1", RTLD_NOW | RTLD_LOCAL);
    void *found = library ? dlsym(library, "vkGetInstanceProcAddr") : NULL;
    if (found)
        __builtin_memcpy(&loader, &found, sizeof loader);
    return loader;
}

#else

#define VKP_GPU_SCOPE(commands, name) VKP_GPU_SCOPE_(commands, name, __COUNTER__)
#define VKP_GPU_SCOPE_(commands, name, number) VKP_GPU_SCOPE_NUMBERED_(commands, name, number)
#define VKP_GPU_SCOPE_NUMBERED_(commands, name, number)                                     \
    VKP_SCOPE(name);                                                                        \
    __attribute__((cleanup(vkp_gpu_scope_end_), unused)) VkCommandBuffer vkp_gpu_##number = \
        vkp_gpu_scope_begin_(commands)

VKP_INLINE_ VkCommandBuffer vkp_gpu_scope_begin_(VkCommandBuffer commands)
{
    return vkp_gpu_begin(commands) == VKP_OK ? commands : NULL;
}

VKP_INLINE_ void vkp_gpu_scope_end_(const VkCommandBuffer *commands)
{
    if (*commands)
        vkp_gpu_end(*commands);
}

#endif

#endif
