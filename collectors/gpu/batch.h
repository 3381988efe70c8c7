/*
 * One batch of a submit, from its planning until its command buffers may be used again.
 *
 * Our command buffers go at cuts in the program's list. The first resets every query and stamps the
 * start; the last copies the results to the batch's own place. A cut between the program's buffers
 * stamps for one that cannot, or copies and resets the queries of one that is about to run again.
 */
#ifndef VKP_COLLECTORS_GPU_BATCH_H
#define VKP_COLLECTORS_GPU_BATCH_H

#include "collectors/gpu/recording.h"
#include "collectors/gpu/results.h"

/* It has no padding. */
typedef struct vkp_cut {
    VkQueryPool stamp_pool; /* VK_NULL_HANDLE for no stamp */
    uint32_t stamp_index;
    uint32_t position;    /* how many of the program's command buffers precede it */
    uint32_t range_count; /* how many ranges precede it */
    uint16_t recycles;    /* whether it copies those and resets the next */
    uint16_t follows_blit;
} vkp_cut;

typedef struct vkp_batch {
    struct vkp_batch *next;
    uint64_t serial;
    bool needs_fence; /* command buffers of ours were submitted with it */
    uint64_t submitted_ns;
    uint64_t frame_epoch;
    vkp_reason unmeasured;       /* why it has no results */
    vkp_recording *recording;    /* it executes the program's */
    vkp_recording *labels_after; /* the queue's labels up to the next batch, or NULL */
    const vkp_recording *lone;   /* its only one, if that has the results, and there is no cut */
    bool is_idle;                /* it holds no work, so it takes no time and has no cut */
    bool gap_after;              /* a batch followed of which we kept nothing */

    VKP_VECTOR(vkp_cut) cuts;
    VKP_VECTOR(VkCommandBuffer) commands; /* at least one a cut */
    uint64_t commands_hash;               /* of what they hold, which often serves again */
    vkp_results results;
} vkp_batch;

struct vkp_gpu_queue;

/* NULL when out of memory. */
vkp_batch *vkp_batch_create(vkp_gpu_device *device);
void vkp_batch_destroy(vkp_batch *batch);

/* Lets go of the program's recordings. It does not call Vulkan. */
void vkp_batch_clear(vkp_batch *batch);

/* Takes in the program's command buffers. A NULL one is unknown to us. */
void vkp_batch_plan(vkp_batch *batch, struct vkp_gpu_queue *queue, vkp_recording *const *recordings,
                    uint32_t count);

/* The first that needs a command buffer. A primary that starts itself has done the work of one. */
static inline uint32_t vkp_batch_first_cut(const vkp_batch *batch)
{
    return !batch->cuts.at[0].stamp_pool;
}

/* Records a command buffer for each cut. False without memory. */
bool vkp_batch_record(vkp_batch *batch, struct vkp_gpu_queue *queue);

#endif
