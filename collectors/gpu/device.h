/*
 * The GPU engine, and its view of a device. Work passes through it in three steps:
 *
 *   record    a recorder notes a command buffer's sections as events, and adds stamps (recorder.h)
 *   submit    a batch puts our command buffers around the program's, which reset the queries and
 *             copy their results into mapped memory (batch.h, queue.h), unless the
 *             program's does that itself (own_results.h)
 *   collect   once the results are there, the queue's timeline replays the events (timeline.h)
 *
 * Collecting reads memory and never calls Vulkan, so any thread can do it at any time: the
 * program's as it submits and waits, the background thread when it is idle, and the last at exit.
 */
#ifndef VKP_COLLECTORS_GPU_DEVICE_H
#define VKP_COLLECTORS_GPU_DEVICE_H

#include "collectors/core/nodes.h"
#include "collectors/gpu/budget.h"
#include "collectors/gpu/handles.h"
#include "collectors/gpu/queries.h"
#include "profile/vector.h"

/* Stands where a reason may be given, and there is none. */
#define VKP_NO_REASON VKP_REASON_COUNT

typedef enum vkp_detail {
    VKP_DETAIL_SUBMIT,
    VKP_DETAIL_PASS,
    VKP_DETAIL_DRAW
} vkp_detail;

/* Columns: a kind of command, and its `command` label, which also names a run of them. */
#define VKP_COMMANDS(X)           \
    X(DRAW, "draw")               \
    X(DISPATCH, "dispatch")       \
    X(TRACE, "trace")             \
    X(TRANSFER, "transfer")       \
    X(BUILD, "build")             \
    X(GENERATED, "generated")     \
    X(VIDEO, "video")             \
    X(BARRIER, "barrier")         \
    X(RENDER_PASS, "render_pass") \
    X(SUBMIT, "submit")           \
    X(PRESENT, "present")

/* clang-format off */
typedef enum vkp_command {
#define X(id, name) VKP_COMMAND_##id,
    VKP_COMMANDS(X)
#undef X
    VKP_COMMAND_COUNT
} vkp_command;
/* clang-format on */

extern const char *const vkp_command_names[VKP_COMMAND_COUNT];

#define VKP_OWN_PAGES_MAX 8

typedef struct vkp_gpu_family {
    VkQueueFlags flags;
    uint32_t stamp_bits;
    uint32_t queue_count; /* that the program asked for */

    /* These do change. A buffer or a command pool belongs to one family. */
    vkp_stock resetters;
    uint32_t lone_batches_due; /* these three serve own_results.h */
    vkp_stock own_results;
    struct vkp_result_page *own_pages[VKP_OWN_PAGES_MAX];
} vkp_gpu_family;

/*
 * Collects a front end's own results, in the background and at exit, and returns whether any are
 * still to come. In the last call the driver may have unmapped its memory.
 */
typedef bool vkp_gpu_collector(void *user, bool is_last);

typedef struct vkp_gpu_device {
    /* The front end sets these, and they do not change. */
    VkDevice handle;
    vkp_gpu_functions vk;
    VkPhysicalDeviceMemoryProperties memory;
    VKP_VECTOR(vkp_gpu_family) families;
    double tick_ns;
    vkp_detail detail;
    VkPipelineStageFlagBits stamp_stage; /* the cheapest that follows all earlier work */
    bool stamps_in_passes;               /* the driver's mean something */
    bool shades_tiles;                   /* so a pass may hold no query (10640, 10681) */
    bool rasterises_aside;               /* lavapipe, on other threads: see stamper.h */
    bool keeps_framebuffer;              /* from one command buffer to the next */
    bool barriers_are_free; /* they only wait for earlier work, and are none themselves */
    bool statistics;
    bool compute_statistics; /* may be part of those */
    bool is_group;           /* of several physical devices, of which we time the first */

    uint32_t generation;
    bool lost;
    vkp_ref sections, pipelines, busy, pending, events;
    vkp_ref commands[VKP_COMMAND_COUNT];
    vkp_budget budget;
    vkp_handles samples; /* by the caller's id */
    vkp_stock sample_stock;
    struct vkp_gpu_queue *queues;
    vkp_queries queries[VKP_QUERY_KINDS];

    struct vkp_gpu_device *next; /* the lock of the list of devices guards these three */
    vkp_gpu_collector *collector;
    void *collector_user;
} vkp_gpu_device;

/* `label` is the value of the `device` label. */
void vkp_gpu_device_init(vkp_gpu_device *device, const char *label, uint64_t stamps_per_second);

/* Replaces the device's collector, which may be NULL. On return the old one is not running. */
void vkp_gpu_device_set_collector(vkp_gpu_device *device, vkp_gpu_collector *collector, void *user);

/*
 * Not in a signal handler whose thread holds a lock of ours: better to lose the last results than
 * to hang. After false, no device's results are read again.
 */
bool vkp_gpu_can_finish(void);

/* Every recorder has finished, and so has all work. */
void vkp_gpu_device_finish(vkp_gpu_device *device);

/* True in a forked child, where a parent's device may touch neither a node nor a lock. */
static inline bool vkp_gpu_is_inherited(const vkp_gpu_device *device)
{
    return device->generation != vkp_process_generation();
}

static inline bool vkp_gpu_is_live(const vkp_gpu_device *device)
{
    return !vkp_gpu_is_inherited(device) && !VKP_LOAD(device->lost);
}

/* Whether a family's queues can write, reset and copy stamps. */
bool vkp_gpu_can_time(const vkp_gpu_device *device, uint32_t family);

/* Whether a family's queues decode or encode video, whose coding scopes we do not follow. */
static inline bool vkp_gpu_codes_video(const vkp_gpu_device *device, uint32_t family)
{
    const VkQueueFlags decode = 0x20, encode = 0x40;
    return family < device->families.count && device->families.at[family].flags & (decode | encode);
}

/* Records whatever results have arrived. Returns whether any are still to come. */
bool vkp_gpu_collect(vkp_gpu_device *device);

/* Has results collected even if the program never calls Vulkan again. */
void vkp_gpu_collect_later(void);

/* Notices a lost device in any result from the driver, and returns that result. */
VkResult vkp_gpu_check(vkp_gpu_device *device, VkResult result);

#endif
