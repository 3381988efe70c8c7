/* Presents, which are a program's frames unless it marks its own. */
#include "collectors/core/frames.h"
#include "collectors/layer/waits.h"

#include <vkpulse/vkpulse.h>

static void end_frame(vkp_device *device, VkSwapchainKHR handle, uint64_t now_ns)
{
    vkp_swapchain *swapchain = vkp_handles_get(&device->swapchains, VKP_KEY(handle));
    if (!swapchain) {
        swapchain = calloc(1, sizeof *swapchain);
        if (!vkp_handles_add(&device->swapchains, VKP_KEY(handle), swapchain)) {
            free(swapchain);
            return;
        }
    }
    vkp_frames_present(swapchain, now_ns);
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
    vkp_swapchain *own = vkp_handles_remove(&device->swapchains, VKP_KEY(swapchain));
    vkp_frames_forget(own);
    free(own);
    device->next.DestroySwapchainKHR(handle, swapchain, allocator);
}
