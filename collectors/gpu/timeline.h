/*
 * Turns a queue's events and results into samples. One thread at a time uses a timeline.
 *
 * The stack of open sections belongs to the queue, since they continue across command buffers and
 * submits. Their clock is the queue's busy time, which stands still between batches, so pieces are
 * summed and gaps are not. Each stretch of that time goes to one section's self time or, if a
 * section began or ended unstamped within it, to the `(untimed)` child of the nearest timed one.
 */
#ifndef VKP_COLLECTORS_GPU_TIMELINE_H
#define VKP_COLLECTORS_GPU_TIMELINE_H

#include "collectors/gpu/estimates.h"
#include "collectors/gpu/moments.h"

/* Running totals, of which a section takes the difference. */
typedef struct vkp_tally {
    uint64_t busy_ns;
    uint64_t counters[VKP_GPU_COUNTER_COUNT];
    uint64_t unmeasured_batches;
    uint64_t statistics_gaps;
} vkp_tally;

typedef struct vkp_open_gpu_section {
    vkp_section_kind kind;
    vkp_reason unknown_start;
    bool began_unmeasured; /* in a batch without results */
    vkp_account_id account, pipeline;
    struct vkp_gpu_sample *sample;
    uint32_t piece;
    uint64_t name_hash;
    uint64_t owed_ends; /* of queue labels within it that we ended ourselves */
    uint64_t self_ns, untimed_ns;
    vkp_tally start;
    vkp_extent estimated_start;
} vkp_open_gpu_section;

typedef struct vkp_timeline {
    vkp_gpu_device *device;
    vkp_track *track;
    vkp_ref busy;
    char name[64];
    uint64_t frame_epoch, submitted_ns, collected_ns; /* of the batch to come */
    uint64_t clock_offset_ns;                         /* from the busy time to CLOCK_MONOTONIC */

    vkp_ledger ledger;
    vkp_account_id pipelines;
    vkp_estimates estimates;
    vkp_moments flat;
    vkp_tally tally;
    vkp_reason unknown;       /* why the present moment has no time */
    vkp_reason unmeasured;    /* why the last batch without results had none */
    bool in_unmeasured_batch; /* whose loss is counted once, and not for each section */
    uint64_t untimed_pipeline_ns;
    uint32_t too_deep[VKP_SECTION_KINDS];
    uint32_t depth;
    vkp_open_gpu_section stack[VKP_DEPTH_MAX]; /* [0] is the device, and never ends */
} vkp_timeline;

void vkp_timeline_init(vkp_timeline *timeline, vkp_gpu_device *device, vkp_ref busy,
                       uint32_t stamp_bits);
void vkp_timeline_finish(vkp_timeline *timeline);

/* Taken on first use, since a program may ask for many queues and use one. NULL without room. */
vkp_track *vkp_timeline_track(vkp_timeline *timeline);

/* A batch, with its results unless it is `unmeasured`. */
void vkp_timeline_replay(vkp_timeline *timeline, const vkp_recording *recording,
                         const uint64_t *words, vkp_reason unmeasured);

/* The queue's own labels, between batches: a recording of them, or a begin, or with NULL an end. */
void vkp_timeline_replay_labels(vkp_timeline *timeline, const vkp_recording *labels);
void vkp_timeline_label(vkp_timeline *timeline, const char *name);

/* Work has run whose events we do not have, so no command buffer's section is known to be open. */
void vkp_timeline_lose_track(vkp_timeline *timeline);

#endif
