/* The layer's library. Everything else is in libvkpulse, so that a process has one copy of it. */
#include "collectors/layer/negotiate.h"

__attribute__((visibility("default"))) VkResult
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *offer)
{
    return vkp_layer_negotiate(offer);
}
