#include "collectors/gpu/device.h"

#include "collectors/core/background.h"
#include "collectors/core/cpu_time.h"
#include "collectors/gpu/own_results.h"
#include "collectors/gpu/queue.h"
#include "collectors/gpu/sample.h"
#include "profile/lock.h"

const char *const vkp_command_names[VKP_COMMAND_COUNT] = {
#define X(id, name) name,
    VKP_COMMANDS(X)
#undef X
};

static struct {
    pthread_mutex_t lock;
    vkp_gpu_device *first;
    bool exiting;
    bool has_given_up; /* only the thread that exits uses this */
} devices;

static void start_afresh(void)
{
    devices = (typeof(devices)){.lock = PTHREAD_MUTEX_INITIALIZER};
}

__attribute__((constructor(101))) static void on_load(void)
{
    start_afresh();
    vkp_process_at_fork(start_afresh);
}

static bool run_collector(const vkp_gpu_device *device, bool is_last)
{
    return device->collector && device->collector(device->collector_user, is_last);
}

/* Returns whether there is still a device. */
static bool publish_cpu_time(void)
{
    vkp_lock(&devices.lock);
    bool has_device = devices.first;
    if (has_device)
        vkp_cpu_time_publish();
    vkp_unlock(&devices.lock);
    return has_device;
}

static bool collect_all(bool exiting)
{
    bool pending = false;
    vkp_lock(&devices.lock);
    for (vkp_gpu_device *device = devices.first; device && !devices.exiting;
         device = device->next) {
        pending |= vkp_gpu_collect(device);
        pending |= run_collector(device, false);
    }
    devices.exiting |= exiting;
    vkp_unlock(&devices.lock);
    publish_cpu_time();
    return pending;
}

static bool collect_in_background(void)
{
    /* A program may go on computing when it no longer submits. */
    static vkp_job job = {.run = publish_cpu_time, .period_ns = VKP_SECOND_NS};
    vkp_job_wake(&job);
    return collect_all(false);
}

/* The background thread must still stop, unless it is stuck behind that very lock. */
bool vkp_gpu_can_finish(void)
{
    if (!vkp_is_reentered())
        return true;
    struct timespec limit = vkp_timespec_of(vkp_unix_ns() + VKP_SECOND_NS);
    if (!devices.has_given_up && !pthread_mutex_timedlock(&devices.lock, &limit)) {
        devices.exiting = true;
        pthread_mutex_unlock(&devices.lock);
    }
    devices.has_given_up = true;
    return false;
}

/* The C++ ABI's atexit, whose entries can be withdrawn by their owner. That calls them. */
int add_exit_handler(void (*handler)(void *), void *argument, void *owner) __asm__("__cxa_atexit");
void withdraw_exit_handlers(void *owner) __asm__("__cxa_finalize");
static __thread __attribute__((tls_model("initial-exec"))) bool is_withdrawing_handler;

/*
 * Registered after the driver's own handlers, so it runs while the results are still mapped. That
 * is done for each device, since the loader may have loaded its driver anew.
 */
static void collect_at_exit(void *unused)
{
    (void)unused;
    if (!is_withdrawing_handler && vkp_gpu_can_finish())
        collect_all(true);
}

static void abandon_queues(vkp_gpu_device *device, vkp_reason reason)
{
    for (vkp_gpu_queue *queue = VKP_LOAD(device->queues); queue; queue = queue->next)
        vkp_gpu_queue_abandon(queue, reason);
}

/* By now the program's own exit handlers have waited for whatever they were going to. */
__attribute__((destructor)) static void on_exit_or_unload(void)
{
    if (!vkp_gpu_can_finish())
        return;
    vkp_lock(&devices.lock);
    for (vkp_gpu_device *device = devices.first; device; device = device->next) {
        abandon_queues(device, VKP_REASON_UNFINISHED);
        run_collector(device, true);
    }
    vkp_unlock(&devices.lock);
}

void vkp_gpu_collect_later(void)
{
    static vkp_job job = {.run = collect_in_background, .period_ns = VKP_SECOND_NS / 10};
    vkp_job_wake(&job);
}

void vkp_gpu_device_init(vkp_gpu_device *device, const char *label, uint64_t stamps_per_second)
{
    device->generation = vkp_process_generation();
    device->sections = vkp_ref_child(vkp_ref_root(VKP_FAMILY_GPU_SECTION), label);
    device->pipelines = vkp_ref_child(vkp_ref_root(VKP_FAMILY_GPU_PIPELINE), label);
    device->busy = vkp_ref_child(vkp_ref_root(VKP_FAMILY_GPU_BUSY), label);
    device->pending = vkp_ref_child(vkp_ref_root(VKP_FAMILY_GPU_PENDING), label);
    device->events = vkp_ref_child(vkp_ref_root(VKP_FAMILY_DEVICE), label);
    for (int i = 0; i < VKP_COMMAND_COUNT; i++)
        device->commands[i] = vkp_ref_child(vkp_ref_root(VKP_FAMILY_COMMAND), vkp_command_names[i]);
    vkp_budget_init(&device->budget, stamps_per_second, vkp_monotonic_ns());

    add_exit_handler(collect_at_exit, NULL, device);
    vkp_lock(&devices.lock);
    device->next = devices.first;
    devices.first = device;
    vkp_unlock(&devices.lock);
}

void vkp_gpu_device_set_collector(vkp_gpu_device *device, vkp_gpu_collector *collector, void *user)
{
    vkp_lock(&devices.lock);
    device->collector = collector;
    device->collector_user = user;
    vkp_unlock(&devices.lock);
}

void vkp_gpu_device_finish(vkp_gpu_device *device)
{
    is_withdrawing_handler = true;
    withdraw_exit_handlers(device);
    is_withdrawing_handler = false;
    publish_cpu_time();
    vkp_lock(&devices.lock);
    vkp_gpu_device **link = &devices.first;
    while (*link != device)
        link = &(*link)->next;
    *link = device->next;
    vkp_unlock(&devices.lock);

    vkp_gpu_collect(device);
    abandon_queues(device, VKP_REASON_UNFINISHED);
    while (device->queues) {
        vkp_gpu_queue *queue = device->queues;
        device->queues = queue->next;
        vkp_gpu_queue_destroy(queue);
    }
    vkp_handles_finish(&device->samples, vkp_gpu_sample_release);
    vkp_stock_finish(&device->sample_stock, NULL, NULL);
    vkp_resetters_finish(device);
    vkp_own_results_finish(device);
    vkp_queries_finish(device);
    free(device->families.at);
}

bool vkp_gpu_can_time(const vkp_gpu_device *device, uint32_t family)
{
    return family < device->families.count && device->families.at[family].stamp_bits &&
           device->families.at[family].flags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT);
}

bool vkp_gpu_collect(vkp_gpu_device *device)
{
    bool pending = false;
    if (!vkp_gpu_is_live(device))
        return false;
    for (vkp_gpu_queue *queue = VKP_LOAD(device->queues); queue; queue = queue->next)
        pending |= vkp_gpu_queue_collect(queue);
    return pending;
}

VkResult vkp_gpu_check(vkp_gpu_device *device, VkResult result)
{
    if (result != VK_ERROR_DEVICE_LOST || vkp_gpu_is_inherited(device) ||
        __atomic_exchange_n(&device->lost, true, __ATOMIC_ACQ_REL))
        return result;
    vkp_warn("the device %s is lost, and is no longer measured", vkp_ref_name(device->events));
    vkp_ref_add(device->events, VKP_DEVICE_LOST, 1);
    abandon_queues(device, VKP_REASON_DEVICE_LOST);
    return result;
}
