#include "exporter/compare/subtract.h"

#include <sys/param.h>

static void take(uint64_t *from, uint64_t amount)
{
    *from -= MIN(*from, amount);
}

static uint64_t bucket_limit_ns(uint32_t bucket)
{
    return (uint64_t)MIN(vkp_bucket_limit_seconds(bucket) * 1e9, 0x1p63);
}

/* Also drops the empty buckets at either end. Returns the sum of what is left. */
static uint64_t subtract_histogram(vkp_histogram *later, const vkp_histogram *earlier)
{
    uint64_t calls = 0;
    for (uint32_t i = 0; i < later->length; i++) {
        uint32_t index = later->first + i - earlier->first;
        take(&later->counts[i], index < earlier->length ? earlier->counts[index] : 0);
        calls += later->counts[i];
    }
    while (later->length && !later->counts[later->length - 1])
        later->length--;
    while (later->length && !later->counts[0])
        *later = (vkp_histogram){later->first + 1, later->length - 1, later->counts + 1};
    return calls;
}

static void subtract_timing(vkp_timing *later, const vkp_timing *earlier)
{
    if (!earlier->calls)
        return;
    vkp_histogram *left = &later->histogram;
    later->calls = subtract_histogram(left, &earlier->histogram);
    if (!later->calls) {
        *later = (vkp_timing){.window = later->window};
        return;
    }
    take(&later->total_ns, earlier->total_ns);
    take(&later->self_ns, earlier->self_ns);
    uint64_t mean_ns = later->total_ns / later->calls;
    if (later->min_ns >= earlier->min_ns && left->first)
        later->min_ns = MAX(later->min_ns, MIN(bucket_limit_ns(left->first - 1) + 1, mean_ns));
    if (later->max_ns <= earlier->max_ns)
        later->max_ns = MIN(later->max_ns, bucket_limit_ns(left->first + left->length - 1));
    if (later->calls == 1)
        later->min_ns = later->max_ns = later->total_ns;
}

static void subtract_node(vkp_node *later, const vkp_node *earlier)
{
    if (later->timing && earlier->timing)
        subtract_timing(later->timing, earlier->timing);
    /* These say how the program is being measured, which it still is. */
    bool is_setting =
        later->family == VKP_FAMILY_SHADER_MODE || later->family == VKP_FAMILY_DETAIL_MODE;
    if (vkp_families[later->family].rule != VKP_COUNTER || is_setting)
        return;
    for (uint32_t i = 0; i < later->value_count; i++)
        take(&later->values[i], vkp_node_value(earlier, i));
}

static void subtract_subtree(vkp_node *later, const vkp_tree *tree, const vkp_node *earlier)
{
    subtract_node(later, earlier);
    VKP_FOR_EACH_CHILD (child, later) {
        const vkp_node *same = vkp_tree_find(tree, earlier, child->name, child->name_length);
        if (same)
            subtract_subtree(child, tree, same);
    }
}

static void subtract_tree(vkp_tree *later, const vkp_tree *earlier)
{
    for (int family = 0; family < VKP_FAMILY_COUNT; family++)
        subtract_subtree(&later->roots[family], earlier, &earlier->roots[family]);
}

static void subtract_threads(vkp_profile_process *later, const vkp_profile_process *earlier)
{
    for (vkp_profile_thread *thread = later->threads; thread; thread = thread->next) {
        for (const vkp_profile_thread *old = earlier->threads; old; old = old->next) {
            if (old->id == thread->id)
                subtract_tree(thread->tree, old->tree);
        }
    }
}

static void subtract_frames(vkp_profile_process *later, const vkp_profile_process *earlier,
                            uint64_t since_unix_ns)
{
    uint64_t count = later->frame_count;
    take(&count, earlier->frame_count);
    if (count < later->recent_frame_count) {
        later->recent_frames_ns += later->recent_frame_count - count;
        later->recent_frame_count = (uint32_t)count;
    }
    for (vkp_slow_frame **link = &later->slow_frames, *frame; (frame = *link);) {
        if (frame->end_unix_ns > since_unix_ns) {
            link = &frame->next;
        } else {
            vkp_tree_destroy(frame->tree);
            *link = frame->next;
        }
    }
}

static void subtract_app(vkp_app *later, const vkp_app *earlier, uint64_t since_unix_ns)
{
    take(&later->elapsed_ns, earlier->elapsed_ns);
    subtract_tree(later->tree, earlier->tree);
    for (vkp_profile_process *process = later->processes; process; process = process->next) {
        for (const vkp_profile_process *old = earlier->processes; old; old = old->next) {
            if (old->pid != process->pid || old->started_unix_ns != process->started_unix_ns)
                continue;
            take(&process->elapsed_ns, old->elapsed_ns);
            subtract_threads(process, old);
            subtract_frames(process, old, since_unix_ns);
        }
    }
}

static bool is_same_app(const vkp_app *a, const vkp_app *b)
{
    /* One that expired and came back has started from zero. */
    bool same = a->first_seen_unix_ns == b->first_seen_unix_ns && !strcmp(a->name, b->name) &&
                a->label_count == b->label_count;
    for (uint32_t i = 0; same && i < a->label_count; i++)
        same = !strcmp(a->labels[i].name, b->labels[i].name) &&
               !strcmp(a->labels[i].value, b->labels[i].value);
    return same;
}

void vkp_profile_subtract(vkp_profile *later, const vkp_profile *earlier)
{
    for (vkp_app *app = later->apps; app; app = app->next) {
        for (const vkp_app *old = earlier->apps; old; old = old->next) {
            if (is_same_app(app, old))
                subtract_app(app, old, earlier->taken_unix_ns);
        }
    }
}
