/*
 * The whole profile as JSON, which api/http/profile.schema.json describes. Unfiltered, it holds all
 * that a vkp_profile does, so a saved one can be loaded again.
 */
#include "exporter/formats/causes.h"
#include "exporter/formats/digits.h"
#include "exporter/formats/formats.h"
#include "exporter/formats/json.h"
#include "exporter/formats/json_families.h"
#include "exporter/registry/derived.h"
#include "profile/bound/bound.h"

#include <vkpulse/version.h>

/* What is wanted below a node. */
typedef struct selection {
    const char *path; /* what is left of the one asked for, or NULL once it has been reached */
    uint32_t levels;
    bool brief;
    bool sums_only; /* in a slow frame, which has no other statistics */
} selection;

static void write_rounded(vkp_json *json, const char *key, double value_ns)
{
    vkp_json_count(json, key, value_ns < 9e18 ? (uint64_t)(value_ns + 0.5) : INT64_MAX);
}

static void write_window(vkp_json *json, const vkp_timing *timing)
{
    const vkp_window *window = &timing->window;
    if (!window->calls && !window->frames)
        return;
    vkp_json_begin_object(json, "window");
    vkp_json_count(json, "calls", window->calls);
    vkp_json_count(json, "total_ns", window->total_ns);
    write_rounded(json, "average_ns", vkp_timing_average_ns(timing));
    if (window->frames) {
        vkp_json_count(json, "frames", window->frames);
        vkp_json_real(json, "ns_per_frame", window->ns_per_frame);
        vkp_json_real(json, "calls_per_frame", window->calls_per_frame);
        vkp_json_count(json, "frame_min_ns", window->frame_min_ns);
        vkp_json_count(json, "frame_max_ns", window->frame_max_ns);
    }
    vkp_json_end_object(json);
}

static void write_histogram(vkp_json *json, const vkp_histogram *histogram)
{
    vkp_json_begin_object(json, "histogram");
    for (uint32_t i = 0; i < histogram->length; i++) {
        if (!histogram->counts[i])
            continue;
        char key[VKP_INTEGER_MAX_BYTES + 1];
        *vkp_put_signed(key, (int)(histogram->first + i) + VKP_BUCKET_NATIVE_OFFSET) = '\0';
        vkp_json_count(json, key, histogram->counts[i]);
    }
    vkp_json_end_object(json);
}

static void write_timing(vkp_json *json, const vkp_timing *timing, selection chosen)
{
    vkp_json_count(json, "calls", timing->calls);
    vkp_json_count(json, "total_ns", timing->total_ns);
    vkp_json_count(json, "self_ns", timing->self_ns);
    if (chosen.sums_only)
        return;
    vkp_json_count(json, "min_ns", timing->min_ns);
    vkp_json_count(json, "max_ns", timing->max_ns);
    write_rounded(json, "p50_ns", vkp_timing_quantile_ns(timing, 0.5));
    write_rounded(json, "p90_ns", vkp_timing_quantile_ns(timing, 0.9));
    write_rounded(json, "p99_ns", vkp_timing_quantile_ns(timing, 0.99));
    vkp_json_count(json, "last_ns", timing->last_ns);
    write_window(json, timing);
    if (chosen.brief)
        return;
    vkp_json_count(json, "last_end_ns", timing->last_end_ns);
    write_histogram(json, &timing->histogram);
}

static void write_values(vkp_json *json, const vkp_node *node)
{
    const char *const *keys = vkp_json_family_of(node->family).value_keys;
    uint32_t index = 0;
    for (; index < node->value_count && keys[index]; index++)
        vkp_json_count(json, keys[index], node->values[index]);
    if (index == node->value_count)
        return;
    vkp_json_begin_array(json, "values");
    for (; index < node->value_count; index++)
        vkp_json_count(json, NULL, node->values[index]);
    vkp_json_end_array(json);
}

/* Whether a node is wanted; if so, `chosen` becomes the selection below it. */
static bool select_node(const vkp_node *node, selection *chosen)
{
    if (!vkp_is_section_depth(node->family, node->depth))
        return true;
    if (chosen->path) {
        if (strncmp(chosen->path, node->name, node->name_length) != 0)
            return false;
        const char *rest = chosen->path + node->name_length;
        chosen->path = *rest == '/' ? rest + 1 : NULL;
        if (*rest)
            return chosen->path;
    }
    return chosen->levels--;
}

static void write_children(vkp_json *json, const char *key, const vkp_node *parent,
                           selection chosen)
{
    vkp_json_begin_array(json, key);
    VKP_FOR_EACH_CHILD (node, parent) {
        selection below = chosen;
        if (!select_node(node, &below))
            continue;
        vkp_json_begin_object(json, NULL);
        vkp_json_string(json, "name", node->name);
        if (!chosen.brief)
            vkp_json_count(json, "first_seen_unix_ns", node->first_seen_ns);
        if (node->timing)
            write_timing(json, node->timing, chosen);
        write_values(json, node);
        if (node->blob)
            vkp_json_base64(json, "blob", node->blob, node->blob_bytes);
        if (node->first_child)
            write_children(json, "children", node, below);
        vkp_json_end_object(json);
    }
    vkp_json_end_array(json);
}

static bool is_shader_detail(vkp_family family)
{
    return family == VKP_FAMILY_SHADER || family == VKP_FAMILY_SHADER_NOTE ||
           family == VKP_FAMILY_SHADER_BLOCKS;
}

/* A family with nothing in it is left out. */
static void write_tree(vkp_json *json, const vkp_tree *tree, selection chosen)
{
    for (int family = 0; family < VKP_FAMILY_COUNT; family++) {
        const vkp_node *root = &tree->roots[family];
        const char *key = vkp_json_family_of(family).key;
        if (chosen.brief && is_shader_detail(family))
            continue;
        if (root->first_child) {
            write_children(json, key, root, chosen);
        } else if (root->timing && !vkp_family_depth(family)) {
            vkp_json_begin_object(json, key);
            write_timing(json, root->timing, chosen);
            vkp_json_end_object(json);
        }
    }
}

static void write_names_down_to(vkp_json *json, const vkp_node *node)
{
    if (!node->parent)
        return;
    write_names_down_to(json, node->parent);
    vkp_json_string(json, NULL, node->name);
}

static void write_causes(vkp_json *json, const vkp_app *app, const vkp_slow_frame *frame)
{
    vkp_causes causes = vkp_causes_of(app, frame);
    vkp_json_begin_array(json, "causes");
    for (const struct vkp_cause *cause = causes.items; cause < causes.items + causes.count;
         cause++) {
        vkp_json_begin_object(json, NULL);
        vkp_json_string(json, "family", vkp_json_family_of(cause->node->family).key);
        vkp_json_begin_array(json, "path");
        write_names_down_to(json, cause->node);
        vkp_json_end_array(json);
        vkp_json_count(json, "self_ns", cause->self_ns);
        vkp_json_count(json, "usual_ns", cause->usual_ns);
        vkp_json_end_object(json);
    }
    vkp_json_end_array(json);
}

static void write_frames(vkp_json *json, const vkp_app *app, const vkp_profile_process *process,
                         selection chosen)
{
    vkp_json_count(json, "frame_count", process->frame_count);
    vkp_json_begin_array(json, "recent_frames_ns");
    for (uint32_t i = 0; i < process->recent_frame_count; i++)
        vkp_json_count(json, NULL, process->recent_frames_ns[i]);
    vkp_json_end_array(json);

    chosen.sums_only = true;
    vkp_json_begin_array(json, "slow_frames");
    for (const vkp_slow_frame *frame = process->slow_frames; frame; frame = frame->next) {
        vkp_json_begin_object(json, NULL);
        vkp_json_count(json, "number", frame->number);
        vkp_json_count(json, "end_unix_ns", frame->end_unix_ns);
        vkp_json_count(json, "duration_ns", frame->duration_ns);
        vkp_json_boolean(json, "complete", frame->complete);
        write_causes(json, app, frame);
        write_tree(json, frame->tree, chosen);
        vkp_json_end_object(json);
    }
    vkp_json_end_array(json);
}

static void write_process(vkp_json *json, const vkp_app *app, const vkp_profile_process *process,
                          selection chosen)
{
    vkp_json_begin_object(json, NULL);
    vkp_json_count(json, "pid", process->pid);
    vkp_json_boolean(json, "running", process->running);
    vkp_json_count(json, "started_unix_ns", process->started_unix_ns);
    vkp_json_count(json, "elapsed_ns", process->elapsed_ns);
    if (process->frame_count || process->slow_frames)
        write_frames(json, app, process, chosen);
    vkp_json_begin_array(json, "threads");
    for (const vkp_profile_thread *thread = process->threads; thread; thread = thread->next) {
        vkp_json_begin_object(json, NULL);
        vkp_json_string(json, "name", thread->name);
        vkp_json_count(json, "id", thread->id);
        vkp_json_boolean(json, "ended", thread->ended);
        if (!chosen.brief)
            write_tree(json, thread->tree, chosen);
        vkp_json_end_object(json);
    }
    vkp_json_end_array(json);
    vkp_json_end_object(json);
}

static void write_bound(vkp_json *json, const vkp_app *app)
{
    vkp_bound bound = vkp_bound_of(app);
    vkp_json_begin_object(json, "bound");
    vkp_json_string(json, "by", vkp_bound_name(bound.by));
    vkp_json_count(json, "elapsed_ns", bound.elapsed_ns);
    vkp_json_count(json, "gpu_busy_ns", bound.gpu_busy_ns);
    vkp_json_count(json, "gpu_wait_ns", bound.gpu_wait_ns);
    vkp_json_count(json, "present_wait_ns", bound.present_wait_ns);
    vkp_json_count(json, "cpu_ns", bound.cpu_ns);
    vkp_json_end_object(json);
}

static void write_app(vkp_json *json, const vkp_app *app, selection chosen)
{
    vkp_json_begin_object(json, NULL);
    vkp_json_identify_app(json, app);
    vkp_json_count(json, "running_processes", app->running_count);
    vkp_json_count(json, "first_seen_unix_ns", app->first_seen_unix_ns);
    vkp_json_count(json, "active_unix_ns", app->active_unix_ns);
    vkp_json_count(json, "elapsed_ns", app->elapsed_ns);
    write_bound(json, app);
    write_tree(json, app->tree, chosen);
    vkp_json_begin_array(json, "processes");
    for (const vkp_profile_process *process = app->processes; process; process = process->next)
        write_process(json, app, process, chosen);
    vkp_json_end_array(json);
    vkp_json_end_object(json);
}

void vkp_write_profile_json(vkp_buffer *out, const vkp_profile *profile,
                            const vkp_format_options *options)
{
    vkp_json json = vkp_json_start(out, options->pretty);
    vkp_json_begin_object(&json, NULL);
    vkp_json_string(&json, "format", VKP_JSON_FORMAT);
    vkp_json_count(&json, "version", VKP_JSON_VERSION);
    vkp_json_string(&json, "vkpulse_version", VKP_VERSION);
    vkp_json_count(&json, "taken_unix_ns", profile->taken_unix_ns);
    vkp_json_count(&json, "taken_ns", profile->taken_ns);

    vkp_json_begin_object(&json, "rejected_segments");
    for (int i = 0; i < VKP_REJECTION_COUNT; i++) {
        if (profile->rejected[i])
            vkp_json_count(&json, vkp_rejection_names[i], profile->rejected[i]);
    }
    vkp_json_end_object(&json);

    selection chosen = {options->section, options->depth ? options->depth : UINT32_MAX,
                        options->brief, false};
    vkp_json_begin_array(&json, "apps");
    for (const vkp_app *app = profile->apps; app; app = app->next) {
        if (vkp_format_wants_app(options, app))
            write_app(&json, app, chosen);
    }
    vkp_json_end_array(&json);
    vkp_json_end_object(&json);
    vkp_json_finish(&json);
}
