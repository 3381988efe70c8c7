/*
 * lookups plain|wrapped MINOR
 *
 * Makes a device of Vulkan 1.MINOR with no extension, through the loader or through the C API. For
 * each function that its input names, it prints where that can be looked up.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vkpulse/vulkan.h>
#include <volk.h>

static bool make_device(uint32_t minor, VkInstance *instance, VkDevice *device)
{
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .apiVersion = VK_MAKE_API_VERSION(0, 1, minor, 0)};
    VkInstanceCreateInfo instance_info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                          .pApplicationInfo = &application};
    if (vkCreateInstance(&instance_info, NULL, instance))
        return false;
    volkLoadInstanceOnly(*instance);
    VkPhysicalDevice physical;
    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo device_info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                      .queueCreateInfoCount = 1,
                                      .pQueueCreateInfos = &queue};
    return vkEnumeratePhysicalDevices(*instance, &(uint32_t){1}, &physical) >= 0 &&
           !vkCreateDevice(physical, &device_info, NULL, device);
}

int main(int count, char **arguments)
{
    if (count != 3 || volkInitialize())
        return EXIT_FAILURE;
    if (!strcmp(arguments[1], "wrapped"))
        volkInitializeCustom(vkp_vulkan_loader(vkGetInstanceProcAddr));
    VkInstance instance;
    VkDevice device;
    if (!make_device((uint32_t)strtoul(arguments[2], NULL, 10), &instance, &device))
        return EXIT_FAILURE;

    for (char name[256]; scanf("%255s", name) == 1;) {
        if (vkGetInstanceProcAddr(NULL, name))
            printf("global %s\n", name);
        if (vkGetInstanceProcAddr(instance, name))
            printf("instance %s\n", name);
        if (vkGetDeviceProcAddr(device, name))
            printf("device %s\n", name);
    }
    ((PFN_vkDestroyDevice)vkGetDeviceProcAddr(device, "vkDestroyDevice"))(device, NULL);
    vkDestroyInstance(instance, NULL);
    return EXIT_SUCCESS;
}
