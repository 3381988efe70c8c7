#include "exporter/terminal/outline.h"

#include "exporter/formats/titles.h"
#include "profile/listing.h"
#include "profile/names.h"
#include "profile/scaling.h"

#include <math.h>
#include <stdlib.h>

typedef struct outlining {
    vkp_outline *outline;
    const vkp_outline_options *options;
    bool with_idle;
} outlining;

typedef struct candidate {
    const vkp_node *node;
    double rank;
} candidate;

const char *vkp_order_name(vkp_order order)
{
    static const char *const names[VKP_ORDERS] = {"total", "self", "calls", "mean",
                                                  "p99",   "max",  "name"};
    return names[order];
}

static const vkp_timing *timing_of(const vkp_node *node)
{
    static const vkp_timing none;
    return node->timing ? node->timing : &none;
}

static double rank_of(const vkp_node *node, vkp_order order, bool flat)
{
    const vkp_timing *timing = timing_of(node);
    switch (order) {
    case VKP_BY_TOTAL:
        /* A section that is still open, such as `main`, has no time yet, and holds the rest. */
        return !timing->calls && node->first_child ? INFINITY
                                                   : vkp_node_scaled_ns(node, false, flat);
    case VKP_BY_SELF:
        return vkp_node_scaled_ns(node, true, flat);
    case VKP_BY_CALLS:
        return vkp_node_executions(node);
    case VKP_BY_MEAN:
        return timing->calls ? (double)timing->total_ns / (double)timing->calls : 0;
    case VKP_BY_P99:
        return vkp_timing_quantile_ns(timing, 0.99);
    case VKP_BY_MAX:
        return (double)timing->max_ns;
    default:
        return 0;
    }
}

static int highest_first(const void *left, const void *right)
{
    const candidate *a = left, *b = right;
    int order = (a->rank < b->rank) - (a->rank > b->rank);
    return order ? order : strverscmp(a->node->name, b->node->name);
}

/* Whether a node or one below it has something to show. `filter` is NULL once it has been met. */
static bool is_shown(const outlining *state, const vkp_node *node, const char *filter)
{
    if (filter && strcasestr(node->name, filter))
        filter = NULL;
    bool has_calls = node->timing && node->timing->calls;
    if (!filter && (has_calls || vkp_node_untimed_ns(node) || (state->with_idle && node->timing)))
        return true;
    VKP_FOR_EACH_CHILD (child, node) {
        if (is_shown(state, child, filter))
            return true;
    }
    return false;
}

/* Returns whether what lies below the row is to follow it. */
static bool add_row(const outlining *state, vkp_row *row)
{
    const vkp_map *folded = state->options->folded;
    row->is_folded = row->can_fold && folded && vkp_map_get(folded, row->key);
    vkp_buffer_add(&state->outline->rows, row, sizeof *row);
    return row->can_fold && !row->is_folded;
}

static vkp_row row_below(const vkp_row *parent, vkp_row_kind kind, const vkp_node *node)
{
    return (vkp_row){.kind = kind,
                     .depth = parent->depth + 1,
                     .app = parent->app,
                     .node = node,
                     .key = vkp_hash(&node->key, sizeof node->key, parent->key),
                     .can_fold = kind != VKP_ROW_MORE && node->first_child};
}

static void add_children(const outlining *state, const vkp_row *parent, const char *filter)
{
    const vkp_outline_options *options = state->options;
    if (options->depth && parent->depth > options->depth)
        return;
    vkp_buffer list = {0};
    for (const vkp_node *node = parent->node->first_child; node;
         node = options->by_path ? vkp_node_next(node, parent->node) : node->next_sibling) {
        if (options->by_path ? timing_of(node)->self_ns > 0 : is_shown(state, node, filter))
            vkp_buffer_add(&list, &(candidate){node, rank_of(node, options->order, options->flat)},
                           sizeof(candidate));
    }
    candidate *children = (candidate *)list.data;
    size_t count = list.length / sizeof *children, shown = 0;
    if (count)
        qsort(children, count, sizeof *children, highest_first);
    for (; shown < count && (!options->limit || shown < options->limit); shown++) {
        const vkp_node *node = children[shown].node;
        vkp_row row = row_below(parent, VKP_ROW_NODE, node);
        state->outline->has_estimates |= vkp_node_untimed_ns(node) > 0;
        if (add_row(state, &row) && !options->by_path)
            add_children(state, &row, filter && strcasestr(node->name, filter) ? NULL : filter);
    }
    if (shown < count) {
        vkp_row rest = row_below(parent, VKP_ROW_MORE, parent->node);
        rest.more = (uint32_t)(count - shown);
        add_row(state, &rest);
    }
    state->outline->rows.failed |= list.failed;
    vkp_buffer_finish(&list);
}

static void add_group(const outlining *state, const vkp_row *app, const vkp_node *top,
                      const vkp_profile_thread *thread)
{
    const char *filter = state->options->filter;
    bool has_content = !filter && top->timing && is_shown(state, top, NULL);
    VKP_FOR_EACH_CHILD (node, top)
        has_content = has_content || is_shown(state, node, filter);
    vkp_row row = row_below(app, VKP_ROW_GROUP, top);
    row.thread = thread;
    if (thread)
        row.key = vkp_hash(&thread->id, sizeof thread->id, row.key);
    if (has_content && add_row(state, &row))
        add_children(state, &row, filter);
}

/* The tree itself, or its flat form. */
static const vkp_tree *sections_of(const outlining *state, const vkp_tree *tree)
{
    if (!state->options->flat)
        return tree;
    vkp_buffer *trees = &state->outline->flat_trees;
    vkp_tree *flat = vkp_buffer_reserve(trees, sizeof flat) ? vkp_tree_flatten(tree) : NULL;
    if (flat)
        vkp_buffer_add(trees, &flat, sizeof flat);
    state->outline->rows.failed |= !flat;
    return flat ? flat : tree;
}

static void add_threads(const outlining *state, const vkp_row *app)
{
    for (const vkp_profile_process *process = app->app->processes; process;
         process = process->next) {
        for (const vkp_profile_thread *thread = process->threads; thread; thread = thread->next)
            add_group(state, app, &sections_of(state, thread->tree)->roots[VKP_FAMILY_CPU_SECTION],
                      thread);
    }
}

void vkp_outline_add(vkp_outline *outline, const vkp_app *app, const vkp_outline_options *options)
{
    outlining state = {outline, options, options->with_idle && app->running_count};
    vkp_app_title title = vkp_app_title_of(app);
    vkp_row row = {
        .app = app, .key = vkp_hash(title.text, strlen(title.text), 0), .can_fold = true};
    if (!add_row(&state, &row))
        return;

    const vkp_node *roots = app->tree->roots, *sections = sections_of(&state, app->tree)->roots;
    add_group(&state, &row, &roots[VKP_FAMILY_FRAME], NULL);
    add_group(&state, &row, &roots[VKP_FAMILY_SECONDARY_FRAME], NULL);
    if (options->by_thread)
        add_threads(&state, &row);
    else
        add_group(&state, &row, &sections[VKP_FAMILY_CPU_SECTION], NULL);
    VKP_FOR_EACH_CHILD (device, &sections[VKP_FAMILY_GPU_SECTION])
        add_group(&state, &row, device, NULL);
    VKP_FOR_EACH_CHILD (device, &roots[VKP_FAMILY_GPU_PIPELINE])
        add_group(&state, &row, device, NULL);
    add_group(&state, &row, &roots[VKP_FAMILY_WAIT], NULL);
    add_group(&state, &row, &roots[VKP_FAMILY_PIPELINE_COMPILE], NULL);
}

void vkp_outline_finish(vkp_outline *outline)
{
    vkp_tree **trees = (vkp_tree **)outline->flat_trees.data;
    for (size_t i = 0; i < outline->flat_trees.length / sizeof *trees; i++)
        vkp_tree_destroy(trees[i]);
    vkp_buffer_finish(&outline->flat_trees);
    vkp_buffer_finish(&outline->rows);
    *outline = (vkp_outline){0};
}
