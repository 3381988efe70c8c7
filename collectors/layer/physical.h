/* What a physical device is and can do. */
#ifndef VKP_COLLECTORS_LAYER_PHYSICAL_H
#define VKP_COLLECTORS_LAYER_PHYSICAL_H

#include "collectors/layer/objects.h"

typedef struct vkp_device_identity {
    char label[VK_MAX_PHYSICAL_DEVICE_NAME_SIZE + 16];
    char name[VK_MAX_PHYSICAL_DEVICE_NAME_SIZE];
    char driver[VK_MAX_DRIVER_NAME_SIZE + VK_MAX_DRIVER_INFO_SIZE];
    char uuid[37];
} vkp_device_identity;

/* Tells the engine of the hardware, for a device that has its instance and physical device. */
void vkp_physical_describe(vkp_device *device, const VkDeviceCreateInfo *info,
                           vkp_device_identity *identity);

void vkp_physical_publish(const vkp_device_identity *identity);

#endif
