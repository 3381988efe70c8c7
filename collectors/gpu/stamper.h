/*
 * The half of a recorder that writes queries into the program's command buffer. It knows the
 * present moment: whether Vulkan and the budget allow a stamp in it, and whether it has one
 * already.
 *
 * lavapipe needs help. While it has a framebuffer it writes a stamp only as it next rasterises, and
 * so after the work that follows. While it has none it writes a stamp at once, though its threads
 * may still be at a blit. Any barrier has it finish rasterising; ours orders nothing else.
 */
#ifndef VKP_COLLECTORS_GPU_STAMPER_H
#define VKP_COLLECTORS_GPU_STAMPER_H

#include "collectors/gpu/recorder.h"

/* A query covers only neighbouring commands, so it can end whenever the program needs its own. */
void vkp_stamper_begin_statistics(vkp_recorder *recorder, vkp_command command);

void vkp_stamper_start_moment(vkp_recorder *recorder, bool stamped);

/* Tells of the work so far, so that the next event follows it. */
void vkp_stamper_settle(vkp_recorder *recorder);

/* Stamps the present moment if it is `wanted` and possible, and otherwise says why not. */
void vkp_stamper_stamp(vkp_recorder *recorder, bool wanted);

/* Records a stamp, in any command buffer. */
void vkp_stamper_write(vkp_gpu_device *device, VkCommandBuffer commands, vkp_query query,
                       bool follows_blit);

/* Before work, so that the stamp before it is written first. */
void vkp_stamper_land(vkp_recorder *recorder);

/* Before work. Only the first shows whether anything may precede it. */
void vkp_stamper_start_timing_itself(vkp_recorder *recorder, bool may_resume);

/* Whether to time a section. The short ones that begin together are chosen together. */
bool vkp_stamper_choose(vkp_recorder *recorder, vkp_gpu_name name);

/*
 * The last stamp is also the first of whatever follows. If it is spared and the next primary
 * needs it after all, the batch adds a command buffer for it.
 */
void vkp_stamper_end(vkp_recorder *recorder);

#endif
