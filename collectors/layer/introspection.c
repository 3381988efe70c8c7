#include "collectors/layer/introspection.h"

#include "collectors/layer/objects.h"

/* As in VkLayer_vkpulse.json. */
static const VkLayerProperties self = {
    .layerName = "VK_LAYER_VKPULSE_profiler",
    .specVersion = VK_MAKE_API_VERSION(0, 1, 4, 341),
    .implementationVersion = 1,
    .description = "vkpulse, an always-on profiler",
};

static VkResult list_layers(uint32_t *count, VkLayerProperties *layers)
{
    if (layers && !*count)
        return VK_INCOMPLETE;
    if (layers)
        *layers = self;
    *count = 1;
    return VK_SUCCESS;
}

static VkResult list_instance_extensions(const char *layer, uint32_t *count,
                                         VkExtensionProperties *extensions)
{
    (void)extensions;
    if (!layer || strcmp(layer, self.layerName) != 0)
        return VK_ERROR_LAYER_NOT_PRESENT;
    *count = 0;
    return VK_SUCCESS;
}

static VkResult list_device_extensions(VkPhysicalDevice physical, const char *layer,
                                       uint32_t *count, VkExtensionProperties *extensions)
{
    if (list_instance_extensions(layer, count, extensions) == VK_SUCCESS)
        return VK_SUCCESS;
    return vkp_instance_of(physical)->EnumerateDeviceExtensionProperties(physical, layer, count,
                                                                         extensions);
}

PFN_vkVoidFunction vkp_introspection_find(const char *name)
{
    if (!strcmp(name, "vkEnumerateInstanceLayerProperties"))
        return (PFN_vkVoidFunction)list_layers;
    if (!strcmp(name, "vkEnumerateInstanceExtensionProperties"))
        return (PFN_vkVoidFunction)list_instance_extensions;
    if (!strcmp(name, "vkEnumerateDeviceExtensionProperties"))
        return (PFN_vkVoidFunction)list_device_extensions;
    return NULL;
}
