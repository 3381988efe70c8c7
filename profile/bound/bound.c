#include "profile/bound/bound.h"

#include <sys/param.h>

static vkp_bound_by judge(const vkp_bound *bound, double all_queues_ns)
{
    if (!bound->gpu_busy_ns || !bound->elapsed_ns)
        return VKP_BOUND_UNKNOWN;
    double elapsed = (double)bound->elapsed_ns;
    double busy = (double)bound->gpu_busy_ns / elapsed;
    double gpu_wait = (double)bound->gpu_wait_ns / elapsed;
    double present_wait = (double)bound->present_wait_ns / elapsed;
    if (busy >= 0.8)
        return VKP_BOUND_GPU;
    if (bound->present_wait_ns && present_wait + MAX(gpu_wait - busy, 0) >= 0.25)
        return VKP_BOUND_PRESENTATION;
    if (all_queues_ns / elapsed >= 0.5 && gpu_wait >= 0.4)
        return VKP_BOUND_GPU;
    double awake = (double)bound->cpu_ns / elapsed + gpu_wait + present_wait;
    return bound->cpu_ns && awake < 0.5 ? VKP_BOUND_IDLE : VKP_BOUND_CPU;
}

vkp_bound vkp_bound_of(const vkp_app *app)
{
    if (!app->tree)
        return (vkp_bound){0};
    const vkp_node *roots = app->tree->roots;
    vkp_bound bound = {.elapsed_ns = app->elapsed_ns};
    double all_queues_ns = 0;
    VKP_FOR_EACH_NODE (queue, &roots[VKP_FAMILY_GPU_BUSY]) {
        bound.gpu_busy_ns = MAX(bound.gpu_busy_ns, vkp_node_value(queue, 0));
        all_queues_ns += (double)vkp_node_value(queue, 0);
    }
    VKP_FOR_EACH_CHILD (call, &roots[VKP_FAMILY_WAIT]) {
        bool presents = !strcmp(call->name, "acquire") || !strcmp(call->name, "present");
        if (call->timing)
            *(presents ? &bound.present_wait_ns : &bound.gpu_wait_ns) += call->timing->total_ns;
    }
    VKP_FOR_EACH_CHILD (mode, &roots[VKP_FAMILY_CPU_TIME])
        bound.cpu_ns += vkp_node_value(mode, 0);
    bound.by = judge(&bound, all_queues_ns);
    return bound;
}

const char *vkp_bound_name(vkp_bound_by by)
{
    static const char *const names[] = {"unknown", "cpu", "gpu", "presentation", "idle"};
    return names[by];
}
