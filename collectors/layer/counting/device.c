/* A counting device's lifetime, and publishing what all of them have counted. */
#include "collectors/core/background.h"
#include "collectors/layer/counting/state.h"
#include "collectors/spirv/shaders.h"

static struct {
    pthread_mutex_t lock;
    vkp_counting_device *first;
    bool is_exiting;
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

/* Returns whether results are still to come. */
static bool publish(vkp_counting_device *counting, bool is_last)
{
    pthread_mutex_lock(&counting->lock);
    bool is_live = vkp_gpu_is_live(&counting->device->gpu);
    bool is_pending = is_live && vkp_copies_collect(counting);
    if (is_last || !is_live)
        vkp_copies_abandon(counting);
    vkp_programs_publish(counting, is_last);
    pthread_mutex_unlock(&counting->lock);
    return is_pending;
}

static bool publish_all(bool is_exiting)
{
    bool is_pending = false;
    pthread_mutex_lock(&devices.lock);
    for (vkp_counting_device *at = devices.first; at && !devices.is_exiting; at = at->next_device)
        is_pending |= publish(at, false);
    devices.is_exiting |= is_exiting;
    pthread_mutex_unlock(&devices.lock);
    return is_pending;
}

static bool publish_in_background(void)
{
    return publish_all(false);
}

static void publish_at_exit(void)
{
    publish_all(true);
}

/* The program's own exit handlers are done, and the driver's may have unmapped the counters. */
__attribute__((destructor)) static void on_exit_or_unload(void)
{
    pthread_mutex_lock(&devices.lock);
    for (vkp_counting_device *at = devices.first; at; at = at->next_device) {
        pthread_mutex_lock(&at->lock);
        at->counters = NULL;
        pthread_mutex_unlock(&at->lock);
        publish(at, true);
    }
    pthread_mutex_unlock(&devices.lock);
}

/* After the driver has registered its own handlers, so that ours runs before them. */
static void handle_exit(void)
{
    atexit(publish_at_exit);
}

void vkp_counting_publish_later(void)
{
    static vkp_job job = {.run = publish_in_background, .period_ns = VKP_SECOND_NS / 10};
    vkp_job_wake(&job);
}

bool vkp_counting_is_wanted(void)
{
    return vkp_shader_mode_read() >= VKP_SHADERS_SAMPLED;
}

vkp_counting_device *vkp_counting_create(vkp_device *device, VkDeviceCreateInfo *info,
                                         vkp_arena *arena)
{
    vkp_counting_device *counting = vkp_counting_is_wanted() ? calloc(1, sizeof *counting) : NULL;
    if (!counting)
        return NULL;
    counting->device = device;
    counting->is_sampled = vkp_shader_mode_read() == VKP_SHADERS_SAMPLED;
    vkp_counting_request_features(counting, info, arena);
    return counting;
}

/* An alert on a rate misses a counter's first rise, unless it was there at zero. */
static void announce(const vkp_counting_device *counting)
{
    for (vkp_spirv_problem problem = VKP_SPIRV_OK + 1; problem < VKP_SPIRV_PROBLEM_COUNT; problem++)
        vkp_ref_child(vkp_ref_root(VKP_FAMILY_SHADER_UNCOUNTED), vkp_spirv_problem_label(problem));
    const char *mode =
        vkp_shader_mode_name(counting->is_sampled ? VKP_SHADERS_SAMPLED : VKP_SHADERS_EXACT);
    if (!counting->problem)
        vkp_ref_add(vkp_ref_child(vkp_ref_root(VKP_FAMILY_SHADER_MODE), mode), 0, 1);
}

void vkp_counting_start(vkp_counting_device *counting)
{
    if (!counting)
        return;
    vkp_device *device = counting->device;
    if (!counting->problem && !vkp_probes_init(counting))
        counting->problem = VKP_SPIRV_NO_ROOM;
    announce(counting);
    counting->next = device->next;
    vkp_twins_interpose(&device->next);
    vkp_commands_interpose(&device->next, counting->is_sampled);

    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, handle_exit);
    pthread_mutex_lock(&devices.lock);
    counting->next_device = devices.first;
    devices.first = counting;
    pthread_mutex_unlock(&devices.lock);
}

void vkp_counting_destroy(vkp_counting_device *counting)
{
    if (!counting)
        return;
    pthread_mutex_lock(&devices.lock);
    vkp_counting_device **link = &devices.first;
    while (*link && *link != counting)
        link = &(*link)->next_device;
    if (*link)
        *link = counting->next_device;
    pthread_mutex_unlock(&devices.lock);

    if (counting->next.DestroyDevice) {
        publish(counting, true);
        vkp_copies_finish(counting);
        vkp_twins_finish(counting);
        vkp_probes_finish(counting);
    }
    free(counting);
}
