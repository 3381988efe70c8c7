#include "exporter/formats/causes.h"

#include "profile/layout.h"
#include "profile/scaling.h"

#include <sys/param.h>

/* Fewer frames than this could lack a common node by chance. */
#define LEAST_WITNESSES 3

typedef struct search {
    vkp_causes found;
    const vkp_slow_frame *frame;
    const vkp_tree *tree;
    uint64_t other_frames;
    double least_excess_ns;
} search;

static uint64_t self_ns(const vkp_node *node)
{
    return node->timing ? node->timing->self_ns : 0;
}

static double excess_ns(const struct vkp_cause *cause)
{
    return (double)cause->self_ns - (double)cause->usual_ns;
}

static void insert(vkp_causes *causes, struct vkp_cause cause)
{
    uint32_t at = causes->count;
    for (; at && excess_ns(&causes->items[at - 1]) < excess_ns(&cause); at--) {
        if (at < VKP_CAUSES_MAX)
            causes->items[at] = causes->items[at - 1];
    }
    if (at < VKP_CAUSES_MAX)
        causes->items[at] = cause;
    causes->count += causes->count < VKP_CAUSES_MAX;
}

/*
 * Whether most of the faster frames that were kept go without a node. Its total then says nothing
 * of an ordinary frame: it may come from start-up, as that of compiles does.
 */
static bool is_rare(const vkp_slow_frame *frame, const vkp_node *node)
{
    uint32_t with = 0, without = 0;
    const vkp_slow_frame *other = frame->next;
    for (int left = VKP_SLOW_FRAMES; other && left; other = other->next, left--) {
        const vkp_node *same = vkp_tree_find_counterpart(other->tree, node);
        if (same && same->timing && same->timing->calls)
            with++;
        else
            without += other->complete;
    }
    return without >= LEAST_WITNESSES && without > with;
}

/* `whole` is the same node in the app's tree, or NULL. */
static uint64_t usual_ns(const search *state, const vkp_node *node, const vkp_node *whole)
{
    if (!node->timing || !whole || !whole->timing || !state->other_frames)
        return 0;
    uint64_t elsewhere_ns = self_ns(whole) - MIN(self_ns(node), self_ns(whole));
    double calls = (double)node->timing->calls, other_calls = (double)whole->timing->calls - calls;
    if (!vkp_node_untimed_ns(whole) || other_calls <= 0)
        return is_rare(state->frame, node) ? 0 : elsewhere_ns / state->other_frames;
    /* Being among the timed executions makes none slow: compare with as many, up to a frame's. */
    double in_a_frame = (vkp_node_executions(whole) - calls) / (double)state->other_frames;
    return (uint64_t)MIN((double)elsewhere_ns / other_calls * MIN(calls, in_a_frame), 0x1p63);
}

static void consider(search *state, const vkp_node *node)
{
    if ((double)self_ns(node) > state->least_excess_ns) {
        struct vkp_cause cause = {
            node, self_ns(node),
            usual_ns(state, node, vkp_tree_find_counterpart(state->tree, node))};
        if (excess_ns(&cause) > state->least_excess_ns)
            insert(&state->found, cause);
    }
    VKP_FOR_EACH_CHILD (child, node)
        consider(state, child);
}

vkp_causes vkp_causes_of(const vkp_app *app, const vkp_slow_frame *frame)
{
    static const vkp_family families[] = {VKP_FAMILY_PIPELINE_COMPILE, VKP_FAMILY_WAIT,
                                          VKP_FAMILY_CPU_SECTION, VKP_FAMILY_GPU_SECTION};
    const vkp_timing *frames = app->tree->roots[VKP_FAMILY_FRAME].timing;
    if (!frames || !frames->calls)
        return (vkp_causes){0};
    search state = {.found.median_ns = vkp_timing_quantile_ns(frames, 0.5),
                    .frame = frame,
                    .tree = app->tree,
                    .other_frames = frames->calls - 1};
    state.least_excess_ns = MAX((double)frame->duration_ns - state.found.median_ns, 0) / 20;
    for (size_t i = 0; i < sizeof families / sizeof *families; i++)
        consider(&state, &frame->tree->roots[families[i]]);
    return state.found;
}
