/* The one function of libvkpulse that the layer's library calls. */
#ifndef VKP_COLLECTORS_LAYER_NEGOTIATE_H
#define VKP_COLLECTORS_LAYER_NEGOTIATE_H

#include <vulkan/vk_layer.h>

__attribute__((visibility("default"))) VkResult
vkp_layer_negotiate(VkNegotiateLayerInterface *offer);

#endif
