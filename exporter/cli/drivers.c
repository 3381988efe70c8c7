#include "exporter/cli/drivers.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#include <volk.h>

enum {
    PATIENCE_SECONDS = 30,
    FAMILIES_MAX = 32,
    LAYERS_MAX = 1024
};

static bool lists_installed_layer(void)
{
    static VkLayerProperties layers[LAYERS_MAX];
    uint32_t count = LAYERS_MAX;
    bool found = false;
    vkEnumerateInstanceLayerProperties(&count, layers);
    for (uint32_t i = 0; i < count; i++)
        found |= !strcmp(layers[i].layerName, VKP_INSTALLED_LAYER);
    return found;
}

static void describe(VkPhysicalDevice physical, struct vkp_probed_device *device)
{
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(physical, &properties);
    vkp_name_spell(&device->name, properties.deviceName, false);
    device->is_software = properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    device->tick_ns = properties.limits.timestampPeriod;

    VkQueueFamilyProperties families[FAMILIES_MAX];
    uint32_t count = FAMILIES_MAX;
    vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
    for (uint32_t i = 0; i < count; i++) {
        bool works = families[i].queueFlags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT);
        device->queue_families += works;
        device->timed_families += works && families[i].timestampValidBits;
    }
}

static void make_device(VkPhysicalDevice physical)
{
    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue};
    vkCreateDevice(physical, &info, NULL, &(VkDevice){0});
}

static vkp_probe_outcome try_vulkan(vkp_probe *probe, bool with_devices)
{
    if (volkInitialize() != VK_SUCCESS)
        return VKP_PROBE_NO_LOADER;
    probe->loader_version = volkGetInstanceVersion();
    probe->lists_installed_layer = lists_installed_layer();
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
    VkInstance instance;
    probe->result = vkCreateInstance(&info, NULL, &instance);
    if (probe->result != VK_SUCCESS)
        return probe->result == VK_ERROR_INCOMPATIBLE_DRIVER ? VKP_PROBE_NO_DEVICE
                                                             : VKP_PROBE_NO_INSTANCE;
    volkLoadInstanceOnly(instance);
    VkPhysicalDevice devices[VKP_PROBE_DEVICES_MAX];
    uint32_t count = VKP_PROBE_DEVICES_MAX;
    probe->device_count = vkEnumeratePhysicalDevices(instance, &count, devices) < 0 ? 0 : count;
    for (uint32_t i = 0; i < probe->device_count; i++) {
        describe(devices[i], &probe->devices[i]);
        if (with_devices)
            make_device(devices[i]);
    }
    return probe->device_count ? VKP_PROBE_WORKS : VKP_PROBE_NO_DEVICE;
}

static void prepare_child(const vkp_injection *injection)
{
    int nowhere = open("/dev/null", O_WRONLY);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    if (injection) {
        unsetenv("VKPULSE_DISABLE");
        setenv("VKPULSE_DIR", injection->folder, 1);
        vkp_injection_apply(injection);
    } else {
        unsetenv("VKPULSE");
        setenv("VKPULSE_DISABLE", "1", 1);
    }
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGALRM, SIG_DFL);
    alarm(PATIENCE_SECONDS);
}

void vkp_drivers_probe(vkp_probe *probe, const vkp_injection *injection)
{
    *probe = (vkp_probe){0};
    vkp_probe *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return;
    pid_t child = fork();
    if (!child) {
        prepare_child(injection);
        shared->outcome = try_vulkan(shared, injection);
        _exit(EXIT_SUCCESS);
    }
    if (child > 0)
        TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    *probe = *shared;
    munmap(shared, sizeof *shared);
}

const char *vkp_drivers_problem(void)
{
    vkp_probe probe;
    vkp_drivers_probe(&probe, NULL);
    switch (probe.outcome) {
    case VKP_PROBE_NO_LOADER:
        return "this machine has no Vulkan driver or loader (libvulkan.so.1); on Debian, install "
               "mesa-vulkan-drivers";
    case VKP_PROBE_NO_DEVICE:
        return "this machine has no Vulkan driver that finds a device; install your GPU's, or "
               "mesa-vulkan-drivers, and check VK_ICD_FILENAMES and VK_DRIVER_FILES";
    default:
        return NULL;
    }
}
