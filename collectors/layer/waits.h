/* The time that a program's threads spend waiting in Vulkan. */
#ifndef VKP_COLLECTORS_LAYER_WAITS_H
#define VKP_COLLECTORS_LAYER_WAITS_H

#include "collectors/layer/objects.h"

void vkp_waits_init(vkp_device *device);

/* The calling thread acquires or presents. */
void vkp_waits_note_presenter(vkp_device *device);

/* Ends a wait, or with no start a poll. Collects what has finished, and returns the result. */
VkResult vkp_wait_end(vkp_device *device, vkp_wait wait, uint64_t start_ns, VkResult result);

#endif
