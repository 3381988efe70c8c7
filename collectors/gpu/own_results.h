/*
 * A small primary can time itself: it resets its queries and stamps before its first work, and at
 * its end copies them to a place of its own. Alone in a batch it then needs no command buffer of
 * ours. One place serves, since Vulkan has it finish before it is submitted again (00071). That
 * does not hold for simultaneous use, so such a primary leaves the copy to the batch.
 *
 * The copy waits for the last stamp, which would part it from the next command buffer of its batch.
 * So this is done only while a family's batches hold one command buffer each.
 */
#ifndef VKP_COLLECTORS_GPU_OWN_RESULTS_H
#define VKP_COLLECTORS_GPU_OWN_RESULTS_H

#include "collectors/gpu/recording.h"
#include "collectors/gpu/results.h"

typedef struct vkp_own_results {
    vkp_stocked stocked;
    vkp_stock *stock;
    vkp_results results;
} vkp_own_results;

/* Whether a primary that begins now, with an empty recording, should try. */
bool vkp_own_results_suit(const vkp_recording *recording, uint32_t family);

/* Before its first stamp. Returns whether the queries are reset. */
bool vkp_own_results_open(vkp_recording *recording, VkCommandBuffer commands);

/* After its last. It copies, unless the recording has come to use queries that were not reset. */
void vkp_own_results_close(vkp_recording *recording, VkCommandBuffer commands, uint32_t family,
                           bool simultaneous);

/* Before any batch with work is planned. Returns the place of its results, if it needs nothing
 * added. */
vkp_results *vkp_own_results_claim(vkp_gpu_device *device, uint32_t family,
                                   vkp_recording *const *recordings, uint32_t count);

/* It does not call Vulkan. */
void vkp_own_results_return(vkp_own_results *own);
void vkp_own_results_finish(vkp_gpu_device *device);

#endif
