/* How the loader, or a program that uses the C API, reaches the hooks, and how they go on. */
#ifndef VKP_COLLECTORS_LAYER_ENTRY_H
#define VKP_COLLECTORS_LAYER_ENTRY_H

#include "collectors/layer/objects.h"

/* Fills the layer's table and the engine's. The device has its handle and its instance. */
void vkp_device_load(vkp_device *device, const VkDeviceCreateInfo *info,
                     PFN_vkGetDeviceProcAddr next_proc_addr);

/* vkCreateInstance for the C API. */
VkResult vkp_instance_create_above(PFN_vkGetInstanceProcAddr loader,
                                   const VkInstanceCreateInfo *info,
                                   const VkAllocationCallbacks *allocator, VkInstance *handle);

#endif
