/*
 * A queue's batches. Each is pending until its results arrive, then retiring until a fence shows
 * that the driver is done with its command buffers, and then free. One fence serves many batches.
 *
 * A submit goes: vkp_gpu_submit_begin, vkp_gpu_submit_add for each batch, vkp_gpu_submit_fence,
 * the driver's call, vkp_gpu_submit_end. No step waits for the device.
 */
#ifndef VKP_COLLECTORS_GPU_QUEUE_H
#define VKP_COLLECTORS_GPU_QUEUE_H

#include "collectors/gpu/batch.h"
#include "collectors/gpu/resetter.h"
#include "collectors/gpu/timeline.h"

/* One of our command buffers, and how many of the program's go before it. */
typedef struct vkp_insertion {
    VkCommandBuffer commands;
    uint32_t position;
} vkp_insertion;

typedef struct vkp_batch_list {
    vkp_batch *first, *last;
} vkp_batch_list;

typedef struct vkp_gpu_queue {
    struct vkp_gpu_queue *next;
    vkp_gpu_device *device;
    VkQueue handle;
    uint32_t family;

    pthread_mutex_t submit_lock; /* held through the driver's call, for this group */
    VkCommandPool pool;
    vkp_result_memory result_memory;
    vkp_batch_list planned, free;
    uint32_t batch_count;
    uint64_t serial;
    uint64_t fenced_serial; /* the batches up to it have a fence after them, or are free */
    uint64_t segment;       /* names the stretch between two resets; no two queues share one */
    uint64_t now_ns;
    uint64_t planned_commands[VKP_COMMAND_COUNT];
    bool gap_planned;
    VKP_VECTOR(vkp_insertion) insertions;
    VKP_VECTOR(struct vkp_fence {
        VkFence handle;
        uint64_t serial; /* of the last batch before it */
    })
    fences; /* the submitted ones come first, in their order */
    uint32_t submitted_fences;
    bool fence_in_submit;

    pthread_mutex_t collect_lock; /* never held through a Vulkan call, for this group */
    vkp_batch_list pending, retiring;
    uint64_t finished_serial;
    vkp_ref pending_node;
    vkp_timeline timeline;
} vkp_gpu_queue;

/* It lasts as long as the device, whose queues are made one at a time. NULL when out of memory. */
vkp_gpu_queue *vkp_gpu_queue_create(vkp_gpu_device *device, VkQueue handle, uint32_t family,
                                    uint32_t index);
void vkp_gpu_queue_destroy(vkp_gpu_queue *queue);

/* Returns whether results are still to come. */
bool vkp_gpu_queue_collect(vkp_gpu_queue *queue);

/* Counts the pending batches as dropped, without reading their results. */
void vkp_gpu_queue_abandon(vkp_gpu_queue *queue, vkp_reason reason);

/* Begins one of the queue's own labels, or with NULL ends one. */
void vkp_gpu_queue_label(vkp_gpu_queue *queue, const char *name);

void vkp_gpu_submit_begin(vkp_gpu_queue *queue);

/*
 * Plans a batch, and leaves what to add to it in `queue->insertions`, in order. If there is an
 * `obstacle` to measuring it, only resets are added, and they may run at any earlier time.
 */
void vkp_gpu_submit_add(vkp_gpu_queue *queue, vkp_recording *const *recordings, uint32_t count,
                        vkp_reason obstacle);

/* The fence to submit with: the program's, or if it has none, perhaps one of ours. */
VkFence vkp_gpu_submit_fence(vkp_gpu_queue *queue, VkFence fence);
void vkp_gpu_submit_end(vkp_gpu_queue *queue, VkResult result);

#endif
