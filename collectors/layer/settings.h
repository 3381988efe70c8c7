/* What the environment asks of GPU measuring. A bad value gets one warning, and the default. */
#ifndef VKP_COLLECTORS_LAYER_SETTINGS_H
#define VKP_COLLECTORS_LAYER_SETTINGS_H

#include "collectors/gpu/device.h"

typedef struct vkp_gpu_settings {
    vkp_detail detail;
    bool statistics;
    uint64_t stamps_per_second;
} vkp_gpu_settings;

vkp_gpu_settings vkp_gpu_settings_read(void);

#endif
