#include "tests/unit/gpu/model.h"

#include "profile/names.h"

#include <stdio.h>

typedef struct tally {
    uint64_t ticks, draws, dispatches;
} tally;

typedef struct truth {
    uint64_t executions, draws, dispatches;
    VKP_VECTOR(uint64_t) unchecked; /* durations */
    uint64_t checked_calls, checked_ns;
} truth;

static vkp_tree *paths;
static truth truths[8192]; /* by the index of a path */

static struct model_queue {
    tally now;
    uint32_t depth;
    struct open_section {
        model_kind kind;
        vkp_node *path;
        tally start;
    } open[64];
} queues[MODEL_QUEUES];

static vkp_node *root_of(vkp_family family)
{
    paths = paths ? paths : vkp_tree_create();
    return &paths->roots[family];
}

static vkp_node *child_of(vkp_node *parent, const char *name)
{
    vkp_node *child = vkp_tree_child(paths, parent, name, strlen(name), 0);
    assert_true(child->index < sizeof truths / sizeof *truths);
    return child;
}

static void add_execution(const vkp_node *path, tally start, tally end)
{
    truth *known = &truths[path->index];
    known->executions++;
    known->draws += end.draws - start.draws;
    known->dispatches += end.dispatches - start.dispatches;
    assert_true(VKP_PUSH(known->unchecked, end.ticks - start.ticks));
}

static void end_innermost(struct model_queue *queue, model_kind kind)
{
    struct open_section *last = &queue->open[--queue->depth], *section = last;
    while (section->kind != kind)
        section--;
    add_execution(section->path, section->start, queue->now);
    if (kind == MODEL_PIPELINE)
        add_execution(child_of(root_of(VKP_FAMILY_GPU_PIPELINE), section->path->name),
                      section->start, queue->now);
    memmove(section, section + 1, (size_t)(last - section) * sizeof *section);
}

void model_take(uint32_t index, model_step step)
{
    struct model_queue *queue = &queues[index];
    queue->now.ticks += step.ticks;
    queue->now.draws += step.draws;
    queue->now.dispatches += step.dispatches;
    if (step.action == MODEL_BEGIN) {
        vkp_node *parent =
            queue->depth ? queue->open[queue->depth - 1].path : root_of(VKP_FAMILY_GPU_SECTION);
        queue->open[queue->depth++] =
            (struct open_section){step.kind, child_of(parent, step.name), queue->now};
    } else if (step.action == MODEL_END) {
        end_innermost(queue, step.kind);
    }
}

static int compare(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

/* Whether `wanted` of these durations add up to `sum`. */
static bool has_subset(const uint64_t *sorted, uint64_t count, uint64_t wanted, uint64_t sum)
{
    if (wanted > count)
        return false;
    uint64_t least = 0, most = 0, equal = 1;
    for (uint64_t i = 0; i < wanted; i++) {
        least += sorted[i];
        most += sorted[count - 1 - i];
    }
    if (sum <= least || sum >= most)
        return sum == least || sum == most;
    while (equal < count && sorted[equal] == *sorted)
        equal++;
    return has_subset(sorted + 1, count - 1, wanted - 1, sum - *sorted) ||
           has_subset(sorted + equal, count - equal, wanted, sum);
}

static vkp_timing timing_of(const vkp_node *node)
{
    return node && node->timing ? *node->timing : (vkp_timing){0};
}

static uint64_t executions_of(const vkp_node *node)
{
    return timing_of(node).calls + vkp_node_value(node, VKP_GPU_SECTION_UNTIMED);
}

static bool is_remainder(const vkp_node *node)
{
    return !strcmp(node->name, VKP_NAME_UNTIMED);
}

static void check_node(const vkp_node *measured, truth *known)
{
    assert_int_equal(executions_of(measured), known->executions);
    assert_int_equal(vkp_node_value(measured, VKP_GPU_SECTION_DRAWS), known->draws);
    assert_int_equal(vkp_node_value(measured, VKP_GPU_SECTION_DISPATCHES), known->dispatches);
    vkp_timing timing = timing_of(measured);
    if (known->unchecked.count)
        qsort(known->unchecked.at, known->unchecked.count, sizeof(uint64_t), compare);
    assert_true(has_subset(known->unchecked.at, known->unchecked.count,
                           timing.calls - known->checked_calls,
                           timing.total_ns - known->checked_ns));
    known->unchecked.count = 0;
    known->checked_calls = timing.calls;
    known->checked_ns = timing.total_ns;
}

/* Returns how many executions there are below it. */
static uint64_t check_below(const vkp_node *measured, vkp_node *path)
{
    uint64_t executions = 0;
    VKP_FOR_EACH_CHILD (child, measured) {
        if (is_remainder(child))
            continue;
        vkp_node *counterpart = child_of(path, child->name);
        check_node(child, &truths[counterpart->index]);
        executions += executions_of(child) + check_below(child, counterpart);
    }
    return executions;
}

static uint64_t true_busy_ns(void)
{
    return queues[0].now.ticks + queues[1].now.ticks;
}

static void check_family(vkp_family family)
{
    uint64_t executions = 0;
    vkp_node *root = root_of(family);
    VKP_FOR_EACH_NODE (path, root)
        executions += truths[path->index].executions;
    const vkp_node *device = node_at(family, "*");
    assert_int_equal(device ? check_below(device, root) : 0, executions);
}

void model_check_samples(void)
{
    assert_int_equal(busy_ns(), true_busy_ns());
    check_family(VKP_FAMILY_GPU_SECTION);
    check_family(VKP_FAMILY_GPU_PIPELINE);
}

/* Each estimate may be rounded up by a nanosecond. */
static void check_estimates_below(const vkp_node *parent, uint64_t available_ns)
{
    uint64_t estimated_ns = 0;
    VKP_FOR_EACH_CHILD (child, parent) {
        if (is_remainder(child))
            continue;
        estimated_ns +=
            timing_of(child).total_ns + vkp_node_value(child, VKP_GPU_SECTION_UNTIMED_NS);
        available_ns += vkp_node_value(child, VKP_GPU_SECTION_UNTIMED);
    }
    assert_in_range(estimated_ns, 0, available_ns);
}

void model_check_sums(bool nest)
{
    const vkp_node *device = node_at(VKP_FAMILY_GPU_PIPELINE, "*");
    if (device)
        check_estimates_below(device, true_busy_ns());
    device = node_at(VKP_FAMILY_GPU_SECTION, "*");
    check_estimates_below(device, true_busy_ns());
    uint64_t self_ns = 0;
    VKP_FOR_EACH_NODE (node, device) {
        self_ns += timing_of(node).self_ns;
        if (nest && !vkp_node_value(node, VKP_GPU_SECTION_UNTIMED))
            check_estimates_below(node, timing_of(node).total_ns);
    }
    assert_int_equal(self_ns, true_busy_ns());
}
