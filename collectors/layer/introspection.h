/*
 * What the layer says of itself: its name, and that it has no extension. Khronos' loader reads that
 * from the manifest, but a layer above us may ask (LLP_LAYER_15, LLP_LAYER_16).
 */
#ifndef VKP_COLLECTORS_LAYER_INTROSPECTION_H
#define VKP_COLLECTORS_LAYER_INTROSPECTION_H

#include <vulkan/vulkan_core.h>

/* The function of that name, if it is one of these; else NULL. */
PFN_vkVoidFunction vkp_introspection_find(const char *name);

#endif
