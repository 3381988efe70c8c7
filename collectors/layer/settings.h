/* What the environment asks of GPU measuring. A bad value gets one warning, and the default. */
#ifndef VKP_COLLECTORS_LAYER_SETTINGS_H
#define VKP_COLLECTORS_LAYER_SETTINGS_H

#include "collectors/gpu/device.h"

typedef struct vkp_gpu_settings {
    vkp_detail detail;
    bool statistics;
} vkp_gpu_settings;

extern const char *const vkp_detail_names[VKP_DETAIL_DRAW + 1];

vkp_gpu_settings vkp_gpu_settings_read(void);

/* In stamps a second, or zero for no limit. The default depends on the device. */
uint64_t vkp_gpu_settings_read_budget(uint64_t usual);

#endif
