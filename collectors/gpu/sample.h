/*
 * A sample of the C API: its state, and the results that wait to be polled. Its pieces may run on
 * different queues, in any order and many times; the Nth runs of all of them make its Nth result.
 * Any thread may call these functions.
 */
#ifndef VKP_COLLECTORS_GPU_SAMPLE_H
#define VKP_COLLECTORS_GPU_SAMPLE_H

#include "collectors/gpu/ledger.h"
#include "collectors/gpu/recorder.h"

#include <vkpulse/vulkan.h>

typedef struct vkp_gpu_sample {
    vkp_stocked stocked;
    uint32_t references; /* zero while it is spare */

    vkp_stock *stock;
    vkp_gpu_name name;
    pthread_mutex_t lock;
    vkp_sample_info info;
    bool is_paused;
    VKP_VECTOR(uint64_t) piece_runs;
    uint64_t begun_executions, dropped_executions;
    uint64_t next_polled;
    vkp_ref node; /* that of the first piece */
    struct vkp_sample_sum {
        vkp_execution execution;
        uint32_t pieces;
    } * sums; /* VKP_SAMPLE_RESULTS_MAX, and then the name's text; a spare keeps neither */
} vkp_gpu_sample;

/* With one reference. NULL when out of memory. */
vkp_gpu_sample *vkp_gpu_sample_create(vkp_gpu_device *device, const char *name);

/* With one more reference, since another thread may destroy it. NULL if no sample has the id. */
vkp_gpu_sample *vkp_gpu_sample_find(vkp_gpu_device *device, uint64_t id);
void vkp_gpu_sample_release(void *sample);

/* Opens the first piece, or the next of a paused sample. */
vkp_status vkp_gpu_sample_open(vkp_gpu_sample *sample, vkp_recorder *recorder, bool secondary,
                               bool continues);

/* Closes the piece that is open in this recorder. */
vkp_status vkp_gpu_sample_close(vkp_gpu_sample *sample, vkp_recorder *recorder, bool pauses);

void vkp_gpu_sample_invalidate(vkp_gpu_sample *sample);

/* A batch is pending, and will be replayed. */
void vkp_gpu_sample_submit_pieces(vkp_recording *recording);

/* A recording's command buffer is reset or freed. Invalidates the samples that will never run. */
void vkp_gpu_sample_discard_pieces(const vkp_recording *recording);

/* An execution will not be replayed, so the samples in it can no longer number their results. */
void vkp_gpu_sample_miss_pieces(const vkp_recording *recording);

/* A piece's recording is gone, and with it that piece's reference. */
void vkp_gpu_sample_drop_piece(vkp_gpu_sample *sample, uint32_t piece);

/* A piece has run. If that completes a result, true, with the node and numbers of the whole. */
bool vkp_gpu_sample_add_piece(vkp_gpu_sample *sample, uint32_t piece, vkp_ref *node,
                              vkp_execution *execution);

vkp_status vkp_gpu_sample_poll(vkp_gpu_sample *sample, vkp_sample_result *result);
vkp_sample_info vkp_gpu_sample_describe(vkp_gpu_sample *sample);

#endif
