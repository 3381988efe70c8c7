#include "examples/particles/gpu.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void fail(const char *why)
{
    fprintf(stderr, "particles: %s\n", why);
    exit(1);
}

void gpu_check(VkResult result, const char *call)
{
    if (result == VK_ERROR_INCOMPATIBLE_DRIVER)
        fail("there is no Vulkan driver; Debian's mesa-vulkan-drivers has one that needs no GPU");
    if (result < 0) {
        fprintf(stderr, "particles: %.*s failed with %d\n", (int)strcspn(call, "("), call, result);
        exit(1);
    }
}

static bool find_family(VkPhysicalDevice physical, uint32_t *family)
{
    const VkQueueFlags needed = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
    VkQueueFamilyProperties families[16];
    uint32_t count = 16;
    vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
    for (uint32_t i = 0; i < count; i++) {
        if ((families[i].queueFlags & needed) == needed) {
            *family = i;
            return true;
        }
    }
    return false;
}

/* The first real GPU, else a software driver such as lavapipe. */
static void choose_device(struct gpu *gpu)
{
    VkPhysicalDevice devices[16];
    uint32_t count = 16;
    CHECK(vkEnumeratePhysicalDevices(gpu->instance, &count, devices));
    for (uint32_t i = 0; i < count; i++) {
        if (!find_family(devices[i], &gpu->family))
            continue;
        VkPhysicalDeviceProperties properties;
        vkGetPhysicalDeviceProperties(devices[i], &properties);
        gpu->physical = devices[i];
        if (properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU)
            return;
    }
    if (!gpu->physical)
        fail("no Vulkan device can both draw and compute");
}

void gpu_init(struct gpu *gpu)
{
    if (volkInitialize() != VK_SUCCESS)
        fail("there is no Vulkan loader; Debian's is libvulkan1");
    VkInstanceCreateInfo instance = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .enabledExtensionCount = 1,
        .ppEnabledExtensionNames = (const char *[]){VK_EXT_DEBUG_UTILS_EXTENSION_NAME},
    };
    CHECK(vkCreateInstance(&instance, NULL, &gpu->instance));
    volkLoadInstance(gpu->instance);
    choose_device(gpu);

    VkDeviceQueueCreateInfo queue = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
        .queueFamilyIndex = gpu->family,
        .queueCount = 1,
        .pQueuePriorities = (float[]){1},
    };
    VkDeviceCreateInfo device = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &queue,
    };
    CHECK(vkCreateDevice(gpu->physical, &device, NULL, &gpu->device));
    vkGetDeviceQueue(gpu->device, gpu->family, 0, &gpu->queue);
}

void gpu_finish(struct gpu *gpu)
{
    vkDestroyDevice(gpu->device, NULL);
    vkDestroyInstance(gpu->instance, NULL);
}

VkDeviceMemory gpu_allocate(const struct gpu *gpu, const VkMemoryRequirements *requirements)
{
    VkPhysicalDeviceMemoryProperties properties;
    vkGetPhysicalDeviceMemoryProperties(gpu->physical, &properties);
    VkMemoryAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .allocationSize = requirements->size,
    };
    /* Vulkan promises that a device-local type is among those that a resource allows. */
    while (!(requirements->memoryTypeBits >> info.memoryTypeIndex & 1) ||
           !(properties.memoryTypes[info.memoryTypeIndex].propertyFlags &
             VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT))
        info.memoryTypeIndex++;
    VkDeviceMemory memory;
    CHECK(vkAllocateMemory(gpu->device, &info, NULL, &memory));
    return memory;
}

void gpu_name(const struct gpu *gpu, VkObjectType type, uint64_t handle, const char *name)
{
    VkDebugUtilsObjectNameInfoEXT info = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
        .objectType = type,
        .objectHandle = handle,
        .pObjectName = name,
    };
    CHECK(vkSetDebugUtilsObjectNameEXT(gpu->device, &info));
}
