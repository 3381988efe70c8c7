/* The device memory that a program has allocated, and may allocate, by heap. */
#ifndef VKP_COLLECTORS_LAYER_MEMORY_H
#define VKP_COLLECTORS_LAYER_MEMORY_H

#include "collectors/layer/objects.h"

void vkp_memory_init(vkp_device *device, const char *label);
void vkp_memory_finish(vkp_device *device);

/* Asks the driver for the budgets, at most once a second. */
void vkp_memory_refresh_budget(vkp_device *device, uint64_t now_ns);

#endif
