#include "profile/bound/bound.h"

#include <sys/param.h>

static vkp_bound_by judge(const vkp_bound *bound, bool has_frames)
{
    if (!bound->gpu_busy_ns || !bound->elapsed_ns)
        return VKP_BOUND_UNKNOWN;
    double elapsed = (double)bound->elapsed_ns;
    double busy = (double)bound->gpu_busy_ns / elapsed;
    double gpu_wait = (double)bound->gpu_wait_ns / elapsed;
    double present_wait = (double)bound->present_wait_ns / elapsed;
    if (busy >= 0.8 || (busy >= 0.5 && gpu_wait >= 0.4))
        return VKP_BOUND_GPU;
    if (has_frames && present_wait + MAX(gpu_wait - busy, 0) >= 0.25)
        return VKP_BOUND_PRESENTATION;
    return VKP_BOUND_CPU;
}

vkp_bound vkp_bound_of(const vkp_app *app)
{
    if (!app->tree)
        return (vkp_bound){0};
    const vkp_node *roots = app->tree->roots;
    const vkp_timing *frames = roots[VKP_FAMILY_FRAME].timing;
    bool has_frames = frames && frames->total_ns;
    /* Each of a process's windows has frames of its own, over the same time. */
    vkp_bound bound = {.elapsed_ns =
                           MIN(has_frames ? frames->total_ns : UINT64_MAX, app->elapsed_ns)};
    VKP_FOR_EACH_NODE (queue, &roots[VKP_FAMILY_GPU_BUSY])
        bound.gpu_busy_ns = MAX(bound.gpu_busy_ns, vkp_node_value(queue, 0));
    VKP_FOR_EACH_CHILD (call, &roots[VKP_FAMILY_WAIT]) {
        bool presents = !strcmp(call->name, "acquire") || !strcmp(call->name, "present");
        if (call->timing)
            *(presents ? &bound.present_wait_ns : &bound.gpu_wait_ns) += call->timing->total_ns;
    }
    bound.by = judge(&bound, has_frames);
    return bound;
}

const char *vkp_bound_name(vkp_bound_by by)
{
    static const char *const names[] = {"unknown", "cpu", "gpu", "presentation"};
    return names[by];
}
