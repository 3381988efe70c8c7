/*
 * A command buffer that only resets a recording's queries. A recording with stamps cannot run
 * without a reset, so when a batch cannot be measured, this stands in for it. One serves any number
 * of executions, which is what keeps memory bounded however much work is pending.
 */
#ifndef VKP_COLLECTORS_GPU_RESETTER_H
#define VKP_COLLECTORS_GPU_RESETTER_H

#include "collectors/gpu/recording.h"

/* The recording's own, made if need be. VK_NULL_HANDLE if the driver has no memory. */
VkCommandBuffer vkp_resetter_of(vkp_recording *recording, uint32_t family);

/* It does not call Vulkan. */
void vkp_resetter_return(struct vkp_resetter *resetter);
void vkp_resetters_finish(vkp_gpu_device *device);

/* What all our command buffers share. The pool is made with its first buffer. */
VkCommandBuffer vkp_gpu_allocate_commands(vkp_gpu_device *device, uint32_t family,
                                          VkCommandPool *pool);
bool vkp_gpu_begin_commands(vkp_gpu_device *device, VkCommandBuffer commands,
                            VkCommandBufferUsageFlags usage);
void vkp_gpu_reset_ranges(const vkp_recording *recording, VkCommandBuffer commands, uint32_t from,
                          uint32_t to);

#endif
