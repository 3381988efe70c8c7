/* A counting device's lifetime, and publishing what it has counted. */
#include "collectors/layer/counting/state.h"
#include "collectors/spirv/shaders.h"
#include "profile/lock.h"

/* Returns whether results are still to come. */
static bool publish(vkp_counting_device *counting, bool is_last)
{
    vkp_lock(&counting->lock);
    bool is_live = vkp_gpu_is_live(&counting->device->gpu);
    bool is_pending = is_live && vkp_copies_collect(counting);
    if (is_last || !is_live)
        vkp_copies_abandon(counting);
    vkp_programs_publish(counting, is_last);
    vkp_unlock(&counting->lock);
    return is_pending;
}

static bool collect(void *user, bool is_last)
{
    vkp_counting_device *counting = user;
    if (is_last) {
        vkp_lock(&counting->lock);
        counting->counters = NULL;
        vkp_unlock(&counting->lock);
    }
    return publish(counting, is_last);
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
    vkp_gpu_device_set_collector(&device->gpu, collect, counting);
}

void vkp_counting_destroy(vkp_counting_device *counting)
{
    if (counting && counting->next.DestroyDevice) {
        vkp_gpu_device_set_collector(&counting->device->gpu, NULL, NULL);
        publish(counting, true);
        vkp_copies_finish(counting);
        vkp_twins_finish(counting);
        vkp_probes_finish(counting);
    }
    free(counting);
}
