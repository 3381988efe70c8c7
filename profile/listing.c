#include "profile/listing.h"

#include "profile/names.h"
#include "profile/scaling.h"
#include "profile/shader/report.h"

#include <stdlib.h>

vkp_stats vkp_stats_of(const vkp_timing *timing)
{
    if (!timing)
        return (vkp_stats){0};
    return (vkp_stats){
        .calls = timing->calls,
        .total_ns = timing->total_ns,
        .self_ns = timing->self_ns,
        .min_ns = timing->min_ns,
        .max_ns = timing->max_ns,
        .last_ns = timing->last_ns,
        .p50_ns = vkp_timing_quantile_ns(timing, 0.5),
        .p90_ns = vkp_timing_quantile_ns(timing, 0.9),
        .p99_ns = vkp_timing_quantile_ns(timing, 0.99),
        .window_calls = timing->window.calls,
        .average_ns = vkp_timing_average_ns(timing),
        .window_frames = timing->window.frames,
        .ns_per_frame = timing->window.ns_per_frame,
        .calls_per_frame = timing->window.calls_per_frame,
        .frame_min_ns = timing->window.frame_min_ns,
        .frame_max_ns = timing->window.frame_max_ns,
    };
}

/* Whether an enclosing section has this one's row, and so has counted its time already. */
static bool is_recursive(vkp_node *const *rows, const vkp_node *node, const vkp_node *top)
{
    for (const vkp_node *above = node->parent; above != top; above = above->parent) {
        if (rows[above->index] == rows[node->index] && above->timing && above->timing->calls)
            return true;
    }
    return false;
}

static void flatten_sections(vkp_tree *flat, vkp_node **rows, const vkp_node *top)
{
    vkp_node *parent = vkp_tree_counterpart(flat, top);
    VKP_FOR_EACH_NODE (node, top) {
        size_t length = vkp_name_length_unsplit(node->name, node->name_length);
        vkp_node *row =
            parent ? vkp_tree_child(flat, parent, node->name, length, node->index) : NULL;
        if (!(rows[node->index] = row))
            return;
        vkp_timing timing = node->timing ? *node->timing : (vkp_timing){0};
        bool recurses = is_recursive(rows, node, top);
        if (recurses) {
            timing.total_ns = 0;
            timing.window = (vkp_window){.calls_per_frame = timing.window.calls_per_frame};
        }
        bool is_further_path = timing.total_ns && row->timing && row->timing->total_ns;
        if (node->timing)
            vkp_tree_add_timing(flat, row, &timing);
        /* The extremes of a sum do not follow from those of its parts. */
        if (is_further_path)
            row->timing->window.frame_min_ns = row->timing->window.frame_max_ns = 0;
        vkp_tree_add_values(flat, row, node->values, node->value_count);
        if (recurses && node->family == VKP_FAMILY_GPU_SECTION &&
            row->value_count > VKP_GPU_SECTION_UNTIMED_NS)
            row->values[VKP_GPU_SECTION_UNTIMED_NS] -=
                vkp_node_value(node, VKP_GPU_SECTION_UNTIMED_NS);
    }
}

vkp_tree *vkp_tree_flatten(const vkp_tree *tree)
{
    vkp_tree *flat = vkp_tree_create();
    vkp_node **rows = calloc(tree->node_count, sizeof *rows); /* by index in the source */
    if (flat && rows) {
        flatten_sections(flat, rows, &tree->roots[VKP_FAMILY_CPU_SECTION]);
        VKP_FOR_EACH_CHILD (device, &tree->roots[VKP_FAMILY_GPU_SECTION])
            flatten_sections(flat, rows, device);
    }
    if (flat && (!rows || flat->arena.failed)) {
        vkp_tree_destroy(flat);
        flat = NULL;
    }
    free(rows);
    return flat;
}

/* What a row is made from. */
typedef struct draft {
    vkp_timing cpu, gpu;
    double executions, estimated_total_ns, estimated_self_ns; /* on GPUs */
    const char *device;
    const vkp_node *last_device;
    const char *path;
    bool shown;
} draft;

/* The rows of one listing: a tree of their names, and a draft for each of its nodes. */
typedef struct join {
    vkp_snapshot *snapshot;
    vkp_listing listing;
    vkp_tree *names;
    draft *drafts;
    vkp_node **rows; /* by index in the source */
} join;

static const char *concatenate(vkp_arena *arena, const char *left, const char *between,
                               const char *right)
{
    char *text = vkp_arena_allocate(arena, strlen(left) + strlen(between) + strlen(right) + 1);
    if (text)
        stpcpy(stpcpy(stpcpy(text, left), *left ? between : ""), right);
    return text ? text : "";
}

static void add_timing(join *state, const vkp_node *node, const vkp_node *top)
{
    vkp_node *row = state->rows[node->index];
    draft *into = &state->drafts[row->index];
    vkp_timing *sum = node->family == VKP_FAMILY_GPU_SECTION ? &into->gpu : &into->cpu;
    if (node->timing)
        vkp_timing_merge(sum, node->timing, &state->names->arena);
    if (sum == &into->gpu) {
        into->executions += vkp_node_executions(node);
        into->estimated_total_ns += vkp_node_scaled_ns(node, false, state->listing == VKP_FLAT);
        into->estimated_self_ns += vkp_node_scaled_ns(node, true, state->listing == VKP_FLAT);
    }
    if (sum == &into->gpu && into->last_device != top) {
        into->device =
            concatenate(&state->snapshot->arena, into->device ? into->device : "", ", ", top->name);
        into->last_device = top;
    }
    for (; row && !state->drafts[row->index].shown; row = row->parent)
        state->drafts[row->index].shown = true;
}

static void add_sections(join *state, const vkp_node *top)
{
    state->rows[top->index] = &state->names->roots[VKP_FAMILY_CPU_SECTION];
    VKP_FOR_EACH_NODE (node, top) {
        state->rows[node->index] =
            vkp_tree_child(state->names, state->rows[node->parent->index], node->name,
                           node->name_length, node->first_seen_ns);
        if (!state->rows[node->index])
            return;
        if (node->timing || vkp_node_executions(node) > 0)
            add_timing(state, node, top);
    }
}

static int by_first_seen(const void *left, const void *right)
{
    const vkp_node *a = *(const vkp_node *const *)left, *b = *(const vkp_node *const *)right;
    return (a->first_seen_ns > b->first_seen_ns) - (a->first_seen_ns < b->first_seen_ns);
}

static uint64_t whole(double amount)
{
    return amount < 0x1p63 ? (uint64_t)(amount + 0.5) : INT64_MAX;
}

/* Where nothing was scaled it is the timed sum, with all its digits. */
static uint64_t estimate(double scaled_ns, uint64_t timed_ns)
{
    return scaled_ns == (double)timed_ns ? timed_ns : whole(scaled_ns);
}

static bool write_rows(join *state)
{
    const vkp_node *root = &state->names->roots[VKP_FAMILY_CPU_SECTION];
    vkp_node **order = state->rows;
    size_t count = 0;
    VKP_FOR_EACH_NODE (node, root) {
        if (state->drafts[node->index].shown)
            order[count++] = node;
    }
    if (state->listing == VKP_FLAT)
        qsort(order, count, sizeof *order, by_first_seen);

    vkp_arena *arena = &state->snapshot->arena;
    struct vkp_rows *listing = &state->snapshot->listings[state->listing];
    listing->rows = vkp_arena_allocate(arena, count * sizeof *listing->rows);
    state->drafts[root->index].path = "";
    for (size_t i = 0; i < count && !arena->failed; i++) {
        const vkp_node *node = order[i];
        draft *row = &state->drafts[node->index];
        row->path = concatenate(arena, state->drafts[node->parent->index].path, "/", node->name);
        size_t length = strlen(row->path);
        if (arena->failed || !vkp_map_put(&listing->by_path, vkp_hash(row->path, length, 0), i + 1))
            return false;
        listing->rows[listing->count++] = (vkp_section){
            .name = row->path + length - node->name_length,
            .path = row->path,
            .device = row->device ? row->device : "",
            .depth = node->depth - 1,
            .cpu = vkp_stats_of(&row->cpu),
            .gpu = vkp_stats_of(&row->gpu),
            .gpu_executions = whole(row->executions),
            .gpu_estimated_total_ns = estimate(row->estimated_total_ns, row->gpu.total_ns),
            .gpu_estimated_self_ns = estimate(row->estimated_self_ns, row->gpu.self_ns),
        };
    }
    return !arena->failed;
}

static bool list(vkp_snapshot *snapshot, const vkp_tree *tree, vkp_listing listing)
{
    join state = {snapshot, listing, vkp_tree_create(), calloc(tree->node_count, sizeof(draft)),
                  calloc(tree->node_count, sizeof(vkp_node *))};
    bool listed = state.names && state.drafts && state.rows;
    if (listed) {
        add_sections(&state, &tree->roots[VKP_FAMILY_CPU_SECTION]);
        VKP_FOR_EACH_CHILD (device, &tree->roots[VKP_FAMILY_GPU_SECTION])
            add_sections(&state, device);
        listed = !state.names->arena.failed && write_rows(&state);
    }
    free(state.rows);
    free(state.drafts);
    vkp_tree_destroy(state.names);
    return listed;
}

vkp_snapshot *vkp_snapshot_create(const vkp_tree *tree, const char *app)
{
    vkp_snapshot *snapshot = calloc(1, sizeof *snapshot);
    if (!snapshot)
        return NULL;
    snapshot->app = vkp_arena_copy(&snapshot->arena, app, strlen(app));
    vkp_tree *flat = vkp_tree_flatten(tree);
    bool listed = flat && list(snapshot, tree, VKP_TREE) && list(snapshot, flat, VKP_FLAT);
    vkp_tree_destroy(flat);
    if (!listed) {
        vkp_snapshot_destroy(snapshot);
        return NULL;
    }
    snapshot->shaders = vkp_shaders_report(tree);
    vkp_summary *summary = &snapshot->summary;
    summary->frames = vkp_stats_of(tree->roots[VKP_FAMILY_FRAME].timing);
    for (size_t i = 0; i < snapshot->listings[VKP_FLAT].count; i++)
        summary->in_sections_ns += snapshot->listings[VKP_FLAT].rows[i].cpu.self_ns;
    VKP_FOR_EACH_CHILD (reason, &tree->roots[VKP_FAMILY_TIMING_ERROR])
        summary->timing_errors += vkp_node_value(reason, 0);
    return snapshot;
}

void vkp_snapshot_destroy(vkp_snapshot *snapshot)
{
    if (!snapshot)
        return;
    vkp_map_finish(&snapshot->listings[VKP_TREE].by_path);
    vkp_map_finish(&snapshot->listings[VKP_FLAT].by_path);
    free(snapshot->shaders);
    vkp_arena_finish(&snapshot->arena);
    free(snapshot);
}
