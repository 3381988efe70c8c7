#include "collectors/layer/waits.h"

#include "collectors/core/frames.h"
#include "collectors/cpu/spans.h"
#include "collectors/layer/polling.h"
#include "profile/lock.h"

void vkp_waits_init(vkp_device *device)
{
#define X(id, name) \
    device->waits[VKP_WAIT_##id] = vkp_ref_child(vkp_ref_root(VKP_FAMILY_WAIT), name);
    VKP_WAITS(X)
#undef X
}

static VkResult collect_after(vkp_device *device, VkResult result)
{
    if (!vkp_is_reentered() && vkp_gpu_check(&device->gpu, result) == VK_SUCCESS)
        vkp_gpu_collect(&device->gpu);
    return result;
}

static __thread __attribute__((tls_model("initial-exec"))) bool thread_presents;

/* What vkp_recent_commands is in a thread that has never recorded. */
static const vkp_commands *no_commands;

__attribute__((constructor(101))) static void on_load(void)
{
    no_commands = vkp_recent_commands;
}

void vkp_waits_note_presenter(vkp_device *device)
{
    thread_presents = true;
    if (!VKP_LOAD(device->presents))
        VKP_STORE(device->presents, true);
}

/*
 * DXVK and vkd3d keep threads that do nothing but wait for each submit and each present, whatever
 * holds the frames back. So where there are frames, only the threads that make them count.
 */
static void record(vkp_device *device, vkp_wait wait, uint64_t start_ns, uint64_t end_ns)
{
    if (vkp_gpu_is_live(&device->gpu) && !vkp_is_reentered() && !vkp_frames_thread_is_secondary() &&
        (thread_presents || vkp_recent_commands != no_commands || !VKP_LOAD(device->presents)))
        vkp_span_record(device->waits[wait], start_ns, end_ns);
}

VkResult vkp_wait_end(vkp_device *device, vkp_wait wait, uint64_t start_ns, VkResult result)
{
    if (start_ns)
        record(device, wait, start_ns, vkp_monotonic_ns());
    return collect_after(device, result);
}

static uint64_t thread_cpu_ns(void)
{
    return vkp_clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

static __thread __attribute__((tls_model("initial-exec"))) vkp_polling polling;

static void note_poll(vkp_device *device, vkp_wait wait, uint64_t object, bool is_done)
{
    if (is_done && polling.object != object)
        return;
    uint64_t now_ns = vkp_monotonic_ns();
    uint64_t start_ns = vkp_polling_note(&polling, object, is_done, now_ns, thread_cpu_ns);
    if (start_ns)
        record(device, wait, start_ns, now_ns);
}

static VkResult end_poll(vkp_device *device, vkp_wait wait, uint64_t object, VkResult result)
{
    note_poll(device, wait, object, result <= VK_SUCCESS);
    return collect_after(device, result);
}

#define WAIT(may_wait, wait, name, handle, ...)              \
    vkp_device *device = vkp_device_of(handle);              \
    uint64_t start_ns = (may_wait) ? vkp_monotonic_ns() : 0; \
    return vkp_wait_end(device, wait, start_ns, device->next.name(handle, ##__VA_ARGS__))

VkResult vkp_hook_WaitForFences(VkDevice handle, uint32_t count, const VkFence *fences,
                                VkBool32 all, uint64_t timeout)
{
    vkp_device *device = vkp_device_of(handle);
    uint64_t start_ns = timeout ? vkp_monotonic_ns() : 0;
    VkResult result = device->next.WaitForFences(handle, count, fences, all, timeout);
    return timeout ? vkp_wait_end(device, VKP_WAIT_FENCE, start_ns, result)
                   : end_poll(device, VKP_WAIT_FENCE, VKP_KEY(count ? *fences : 0), result);
}

VkResult vkp_hook_WaitSemaphores(VkDevice handle, const VkSemaphoreWaitInfo *info, uint64_t timeout)
{
    vkp_device *device = vkp_device_of(handle);
    uint64_t start_ns = timeout ? vkp_monotonic_ns() : 0;
    VkResult result = device->next.WaitSemaphores(handle, info, timeout);
    return timeout ? vkp_wait_end(device, VKP_WAIT_SEMAPHORE, start_ns, result)
                   : end_poll(device, VKP_WAIT_SEMAPHORE,
                              VKP_KEY(info->semaphoreCount ? *info->pSemaphores : 0), result);
}

VkResult vkp_hook_QueueWaitIdle(VkQueue handle)
{
    WAIT(true, VKP_WAIT_IDLE, QueueWaitIdle, handle);
}

VkResult vkp_hook_DeviceWaitIdle(VkDevice handle)
{
    WAIT(true, VKP_WAIT_IDLE, DeviceWaitIdle, handle);
}

VkResult vkp_hook_AcquireNextImageKHR(VkDevice handle, VkSwapchainKHR swapchain, uint64_t timeout,
                                      VkSemaphore semaphore, VkFence fence, uint32_t *index)
{
    vkp_waits_note_presenter(vkp_device_of(handle));
    WAIT(timeout, VKP_WAIT_ACQUIRE, AcquireNextImageKHR, handle, swapchain, timeout, semaphore,
         fence, index);
}

VkResult vkp_hook_AcquireNextImage2KHR(VkDevice handle, const VkAcquireNextImageInfoKHR *info,
                                       uint32_t *index)
{
    vkp_waits_note_presenter(vkp_device_of(handle));
    WAIT(info->timeout, VKP_WAIT_ACQUIRE, AcquireNextImage2KHR, handle, info, index);
}

VkResult vkp_hook_WaitForPresentKHR(VkDevice handle, VkSwapchainKHR swapchain, uint64_t id,
                                    uint64_t timeout)
{
    WAIT(timeout, VKP_WAIT_PRESENT, WaitForPresentKHR, handle, swapchain, id, timeout);
}

VkResult vkp_hook_WaitForPresent2KHR(VkDevice handle, VkSwapchainKHR swapchain,
                                     const struct VkPresentWait2InfoKHR *info)
{
    WAIT(true, VKP_WAIT_PRESENT, WaitForPresent2KHR, handle, swapchain, info);
}

VkResult vkp_hook_GetQueryPoolResults(VkDevice handle, VkQueryPool pool, uint32_t first,
                                      uint32_t count, size_t bytes, void *data, VkDeviceSize stride,
                                      VkQueryResultFlags flags)
{
    WAIT(flags & VK_QUERY_RESULT_WAIT_BIT, VKP_WAIT_QUERY, GetQueryPoolResults, handle, pool, first,
         count, bytes, data, stride, flags);
}

VkResult vkp_hook_GetFenceStatus(VkDevice handle, VkFence fence)
{
    vkp_device *device = vkp_device_of(handle);
    return end_poll(device, VKP_WAIT_FENCE, VKP_KEY(fence),
                    device->next.GetFenceStatus(handle, fence));
}

/* A poll of a counter succeeds when the counter has moved. */
VkResult vkp_hook_GetSemaphoreCounterValue(VkDevice handle, VkSemaphore semaphore, uint64_t *value)
{
    vkp_device *device = vkp_device_of(handle);
    static __thread __attribute__((tls_model("initial-exec"))) uint64_t last_value;
    VkResult result = device->next.GetSemaphoreCounterValue(handle, semaphore, value);
    if (result == VK_SUCCESS) {
        note_poll(device, VKP_WAIT_SEMAPHORE, VKP_KEY(semaphore), *value != last_value);
        last_value = *value;
    }
    return vkp_gpu_check(&device->gpu, result);
}
