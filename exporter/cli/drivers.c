#include "exporter/cli/drivers.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
#include <volk.h>

enum {
    PATIENCE_SECONDS = 10
};

/* Exit statuses that no driver is likely to use. */
enum {
    NO_LOADER = 101,
    NO_DRIVER,
    NO_DEVICE
};

static int try_vulkan(void)
{
    if (volkInitialize() != VK_SUCCESS)
        return NO_LOADER;
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
    VkInstance instance;
    VkResult result = vkCreateInstance(&info, NULL, &instance);
    if (result != VK_SUCCESS)
        return result == VK_ERROR_INCOMPATIBLE_DRIVER ? NO_DRIVER : EXIT_FAILURE;
    volkLoadInstanceOnly(instance);
    uint32_t count = 0;
    vkEnumeratePhysicalDevices(instance, &count, NULL);
    return count ? EXIT_SUCCESS : NO_DEVICE;
}

const char *vkp_drivers_problem(void)
{
    pid_t child = fork();
    if (!child) {
        int nowhere = open("/dev/null", O_WRONLY);
        dup2(nowhere, STDOUT_FILENO);
        dup2(nowhere, STDERR_FILENO);
        setenv("VKPULSE_DISABLE", "1", 1);
        sigset_t none;
        sigemptyset(&none);
        sigprocmask(SIG_SETMASK, &none, NULL);
        signal(SIGALRM, SIG_DFL);
        alarm(PATIENCE_SECONDS);
        _exit(try_vulkan());
    }
    int status;
    if (child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0 || !WIFEXITED(status))
        return NULL;
    switch (WEXITSTATUS(status)) {
    case NO_LOADER:
        return "this machine has no Vulkan driver or loader (libvulkan.so.1); on Debian, install "
               "mesa-vulkan-drivers";
    case NO_DRIVER:
    case NO_DEVICE:
        return "this machine has no Vulkan driver that finds a device; install your GPU's, or "
               "mesa-vulkan-drivers, and check VK_ICD_FILENAMES and VK_DRIVER_FILES";
    default:
        return NULL;
    }
}
