#include "collectors/layer/physical.h"

#include "collectors/layer/chain.h"

#include <stdio.h>

enum {
    VENDOR_AMD = 0x1002,
    VENDOR_NVIDIA = 0x10de,
    VENDOR_GOOGLE = 0x1ae0, /* SwiftShader */
    VENDOR_INTEL = 0x8086
};

/* Tiled GPUs and lavapipe run a pass tile by tile, so no moment lies between two of its draws. */
static bool draws_in_order(uint32_t vendor)
{
    return vendor == VENDOR_AMD || vendor == VENDOR_NVIDIA || vendor == VENDOR_INTEL ||
           vendor == VENDOR_GOOGLE;
}

/*
 * lavapipe takes commands strictly in order, whatever their stage, and hands a stamp to its raster
 * threads along with the draws before it. Any stage but the first only splits that into two trips.
 */
static void describe_lavapipe(vkp_gpu_device *gpu, uint32_t version)
{
    gpu->stamp_stage = VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT;
    gpu->rasterises_aside = gpu->barriers_are_free = true;
    gpu->keeps_framebuffer = VK_API_VERSION_MAJOR(version) < 26;
    /* 22 crashes in a query that begins with no graphics pipeline bound; 26 does not. */
    gpu->compute_statistics = VK_API_VERSION_MAJOR(version) >= 26;
}

static void read_extensions(vkp_device *device, bool *tells_driver)
{
    PFN_vkEnumerateDeviceExtensionProperties list =
        device->instance->EnumerateDeviceExtensionProperties;
    uint32_t count = 0;
    list(device->physical, NULL, &count, NULL);
    VkExtensionProperties *extensions = calloc(count + 1, sizeof *extensions);
    if (!extensions || list(device->physical, NULL, &count, extensions) < 0)
        count = 0;
    for (uint32_t i = 0; i < count; i++) {
        const char *name = extensions[i].extensionName;
        device->reports_budget |= !strcmp(name, VK_EXT_MEMORY_BUDGET_EXTENSION_NAME);
        *tells_driver |= !strcmp(name, VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME);
    }
    free(extensions);
}

static void read_families(vkp_device *device, const VkDeviceCreateInfo *info)
{
    vkp_gpu_device *gpu = &device->gpu;
    uint32_t count = 0;
    device->instance->GetPhysicalDeviceQueueFamilyProperties(device->physical, &count, NULL);
    VkQueueFamilyProperties *families = calloc(count + 1, sizeof *families);
    if (families && VKP_RESERVE(gpu->families, count)) {
        device->instance->GetPhysicalDeviceQueueFamilyProperties(device->physical, &count,
                                                                 families);
        for (uint32_t i = 0; i < count; i++)
            gpu->families.at[i] = (vkp_gpu_family){families[i].queueFlags,
                                                   .stamp_bits = families[i].timestampValidBits};
        gpu->families.count = count;
    }
    free(families);
    for (uint32_t i = 0; i < info->queueCreateInfoCount; i++) {
        const VkDeviceQueueCreateInfo *queues = &info->pQueueCreateInfos[i];
        if (queues->queueFamilyIndex < gpu->families.count)
            gpu->families.at[queues->queueFamilyIndex].queue_count += queues->queueCount;
    }
}

/* As nvidia-smi and dcgm-exporter write it, after their `GPU-`. */
static void spell_uuid(char text[37], const uint8_t uuid[VK_UUID_SIZE])
{
    for (int i = 0; i < (int)VK_UUID_SIZE; i++)
        text += sprintf(text, i == 4 || i == 6 || i == 8 || i == 10 ? "-%02x" : "%02x", uuid[i]);
}

static void identify(vkp_device *device, const VkPhysicalDeviceProperties *basic,
                     vkp_device_identity *identity)
{
    bool tells_driver = basic->apiVersion >= VK_API_VERSION_1_2;
    read_extensions(device, &tells_driver);
    VkPhysicalDeviceDriverProperties driver = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    VkPhysicalDeviceIDProperties id = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES,
                                       .pNext = tells_driver ? &driver : NULL};
    VkPhysicalDeviceProperties2 all = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                       .pNext = &id};
    if (device->instance->GetPhysicalDeviceProperties2)
        device->instance->GetPhysicalDeviceProperties2(device->physical, &all);

    snprintf(identity->name, sizeof identity->name, "%s", basic->deviceName);
    /* Some drivers' UUIDs differ in one byte, so no part of one would do. */
    snprintf(identity->label, sizeof identity->label, "%s #%06x", basic->deviceName,
             (unsigned)(vkp_hash(id.deviceUUID, VK_UUID_SIZE, 0) >> 40));
    spell_uuid(identity->uuid, id.deviceUUID);
    if (*driver.driverName)
        snprintf(identity->driver, sizeof identity->driver, "%s%s%s", driver.driverName,
                 *driver.driverInfo ? " " : "", driver.driverInfo);
    else
        snprintf(identity->driver, sizeof identity->driver, "version 0x%x", basic->driverVersion);
}

void vkp_physical_describe(vkp_device *device, const VkDeviceCreateInfo *info,
                           vkp_device_identity *identity)
{
    VkPhysicalDeviceProperties properties;
    device->instance->GetPhysicalDeviceProperties(device->physical, &properties);
    device->instance->GetPhysicalDeviceMemoryProperties(device->physical, &device->gpu.memory);
    const VkDeviceGroupDeviceCreateInfo *group =
        vkp_chain_find(info->pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO);
    device->gpu.is_group = group && group->physicalDeviceCount > 1;
    device->gpu.tick_ns = properties.limits.timestampPeriod;
    device->gpu.stamps_in_passes = draws_in_order(properties.vendorID);
    device->gpu.shades_tiles = vkp_device_enables(info, "VK_QCOM_tile_shading");
    device->gpu.stamp_stage = VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT;
    device->gpu.compute_statistics = true;
    device->is_software = properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    /* Some of Mesa's drivers for hardware have its vendor id too. */
    if (device->is_software && properties.vendorID == VK_VENDOR_ID_MESA)
        describe_lavapipe(&device->gpu, properties.driverVersion);
    read_families(device, info);
    identify(device, &properties, identity);
}

void vkp_physical_publish(const vkp_device_identity *identity)
{
    const char *labels[] = {identity->label, identity->name, identity->driver, identity->uuid};
    vkp_ref node = vkp_ref_root(VKP_FAMILY_DEVICE_INFO);
    for (size_t i = 0; i < sizeof labels / sizeof *labels; i++)
        node = vkp_ref_child(node, labels[i]);
    vkp_ref_set(node, 0, 1);
}
