/*
 * Counting executed SPIR-V in the layer, for VKPULSE_SHADERS=exact and sampled.
 *
 * Each pipeline or shader object gets a twin that counts, which is bound in its place: always, or
 * now and then. The program never sees a twin, so none can end up in its caches or binaries. A
 * batch that ran twins ends with a copy of their counters, which is read later without a Vulkan
 * call.
 *
 * The counting puts itself into the device's table of next functions, below the layer's other
 * hooks, so it costs nothing in the other modes. Every function here accepts NULL.
 */
#ifndef VKP_COLLECTORS_LAYER_COUNTING_COUNTING_H
#define VKP_COLLECTORS_LAYER_COUNTING_COUNTING_H

#include "collectors/gpu/queue.h"
#include "collectors/layer/objects.h"
#include "profile/arena.h"

typedef struct vkp_counting_device vkp_counting_device;

/* Whether devices are to count. Their instance then needs 1.2, for buffer addresses. */
bool vkp_counting_is_wanted(void);

/* Adds what counting needs to a device that is about to be made. NULL unless it is wanted. */
vkp_counting_device *vkp_counting_create(vkp_device *device, VkDeviceCreateInfo *info,
                                         vkp_arena *arena);

/* Once the device exists, and the engine is ready. */
void vkp_counting_start(vkp_counting_device *counting);

/* Before the device goes, or if it could not be made. */
void vkp_counting_destroy(vkp_counting_device *counting);

/*
 * For each batch of a submit, under the queue's submit lock: first each of its command buffers,
 * which gives whether a sample would distort the batch's time; then its end, which gives a command
 * buffer to add there, or none. Last comes the submit's result.
 */
bool vkp_counting_add_commands(vkp_counting_device *counting, vkp_gpu_queue *queue,
                               VkCommandBuffer commands);
VkCommandBuffer vkp_counting_end_batch(vkp_counting_device *counting, vkp_gpu_queue *queue,
                                       bool can_add);
void vkp_counting_end_submit(vkp_counting_device *counting, vkp_gpu_queue *queue, VkResult result);

#endif
