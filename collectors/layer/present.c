/* Presents, which are a program's frames unless it marks its own. */
#include "collectors/core/frames.h"
#include "collectors/layer/waits.h"

#include <vkpulse/vkpulse.h>

/* The swapchain that moves the process's frames on, until it is destroyed or falls silent. */
static VkSwapchainKHR leader;
static uint64_t leader_presented_ns;

static bool leads(VkSwapchainKHR swapchain, uint64_t now_ns)
{
    VkSwapchainKHR present = VKP_LOAD(leader);
    if (present && present != swapchain && now_ns < VKP_LOAD(leader_presented_ns) + VKP_SECOND_NS)
        return false;
    VKP_STORE(leader, swapchain);
    VKP_STORE(leader_presented_ns, now_ns);
    return true;
}

static void end_frame(vkp_device *device, VkSwapchainKHR swapchain, uint64_t now_ns)
{
    uint64_t *last_ns = vkp_handles_get(&device->swapchains, VKP_KEY(swapchain));
    if (!last_ns) {
        last_ns = calloc(1, sizeof *last_ns);
        if (!vkp_handles_add(&device->swapchains, VKP_KEY(swapchain), last_ns)) {
            free(last_ns);
            return;
        }
    }
    vkp_frames_present(now_ns, *last_ns ? now_ns - *last_ns : 0, leads(swapchain, now_ns));
    *last_ns = now_ns;
}

VkResult vkp_hook_QueuePresentKHR(VkQueue handle, const VkPresentInfoKHR *info)
{
    vkp_device *device = vkp_device_of(handle);
    vkp_waits_note_presenter(device);
    uint64_t start_ns = vkp_monotonic_ns();
    VkResult result = vkp_wait_end(device, VKP_WAIT_PRESENT, start_ns,
                                   device->next.QueuePresentKHR(handle, info));
    if (!vkp_gpu_is_live(&device->gpu))
        return result;
    vkp_ref_add(device->gpu.commands[VKP_COMMAND_PRESENT], 0, vkp_is_active());
    for (uint32_t i = 0; i < info->swapchainCount; i++) {
        if ((info->pResults ? info->pResults[i] : result) >= 0)
            end_frame(device, info->pSwapchains[i], start_ns);
    }
    return result;
}

void vkp_hook_DestroySwapchainKHR(VkDevice handle, VkSwapchainKHR swapchain,
                                  const VkAllocationCallbacks *allocator)
{
    vkp_device *device = vkp_device_of(handle);
    free(vkp_handles_remove(&device->swapchains, VKP_KEY(swapchain)));
    if (VKP_LOAD(leader) == swapchain)
        VKP_STORE(leader, VK_NULL_HANDLE);
    device->next.DestroySwapchainKHR(handle, swapchain, allocator);
}
