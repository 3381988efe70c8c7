#include "exporter/terminal/rows.h"

#include "exporter/formats/titles.h"
#include "exporter/terminal/style.h"
#include "profile/bound/bound.h"
#include "profile/scaling.h"

#include <inttypes.h>
#include <sys/param.h>

static const struct column {
    const char *heading;
    unsigned width;
} columns[VKP_COLUMNS] = {
    {"share", 7}, {"calls", 9},      {"total", 9}, {"estimate", 9}, {"self", 9},
    {"mean", 9},  {"per frame", 10}, {"p99", 9},   {"max", 9},
};

static const vkp_figure none = {"-"};

static uint64_t frames_of(const vkp_app *app)
{
    const vkp_timing *frames = app->tree->roots[VKP_FAMILY_FRAME].timing;
    return frames ? frames->calls : 0;
}

vkp_layout vkp_layout_choose(const vkp_outline *outline, const vkp_outline_options *options,
                             unsigned width)
{
    static const vkp_column of_order[VKP_ORDERS] = {
        VKP_COLUMN_TOTAL, VKP_COLUMN_SELF, VKP_COLUMN_CALLS, VKP_COLUMN_MEAN,
        VKP_COLUMN_P99,   VKP_COLUMN_MAX,  VKP_COLUMN_TOTAL,
    };
    static const vkp_column by_worth[] = {
        VKP_COLUMN_SHARE,    VKP_COLUMN_CALLS,     VKP_COLUMN_MEAN,
        VKP_COLUMN_ESTIMATE, VKP_COLUMN_PER_FRAME, VKP_COLUMN_SELF,
        VKP_COLUMN_TOTAL,    VKP_COLUMN_P99,       VKP_COLUMN_MAX,
    };
    bool has_frames = false;
    for (size_t i = 0; i < vkp_outline_count(outline) && !has_frames; i++)
        has_frames = frames_of(vkp_outline_row(outline, i)->app);

    vkp_layout layout = {.columns = 1u << of_order[options->order],
                         .flat = options->flat || options->by_path,
                         .with_paths = options->by_path};
    unsigned used = columns[of_order[options->order]].width;
    for (size_t i = 0; i < VKP_COLUMNS; i++) {
        vkp_column column = by_worth[i];
        if (layout.columns >> column & 1 || (column == VKP_COLUMN_PER_FRAME && !has_frames) ||
            (column == VKP_COLUMN_ESTIMATE && !outline->has_estimates))
            continue;
        if ((used += columns[column].width) > width)
            break;
        layout.columns |= 1u << column;
    }
    return layout;
}

/* One space always stands before it. */
static void add_cell(vkp_buffer *out, vkp_column column, const char *text)
{
    size_t length = strlen(text), spaces = MAX(columns[column].width, length + 1) - length;
    char *at = vkp_buffer_reserve(out, spaces + length);
    if (at)
        vkp_buffer_commit(out, mempcpy((char *)memset(at, ' ', spaces) + spaces, text, length));
}

void vkp_row_print_heading(vkp_buffer *out, const vkp_layout *layout)
{
    for (int column = 0; column < VKP_COLUMNS; column++) {
        if (layout->columns >> column & 1)
            add_cell(out, column, columns[column].heading);
    }
    vkp_buffer_add_text(out, "  name");
}

/* The columns that stand for all executions, timed or not. An estimate gets a tilde. */
static vkp_figure scaled_cell_of(const vkp_row *row, vkp_column column, const vkp_layout *layout)
{
    const vkp_node *node = row->node;
    bool self = column == VKP_COLUMN_SHARE && layout->flat && row->kind == VKP_ROW_NODE;
    double ns = vkp_node_scaled_ns(node, self, layout->flat && !layout->with_paths);
    uint64_t timed_ns = !node->timing ? 0 : self ? node->timing->self_ns : node->timing->total_ns;
    uint64_t whole = column == VKP_COLUMN_SHARE ? row->app->elapsed_ns : frames_of(row->app);
    bool is_exact = ns == (double)timed_ns;
    if (column == VKP_COLUMN_ESTIMATE)
        return is_exact ? none : vkp_duration_figure(ns);
    if (!whole || (is_exact && !(node->timing && node->timing->calls)))
        return none;
    vkp_figure figure = column == VKP_COLUMN_SHARE ? vkp_share_figure(ns / (double)whole)
                                                   : vkp_duration_figure(ns / (double)whole);
    if (is_exact)
        return figure;
    vkp_figure marked;
    snprintf(marked.text, sizeof marked.text, "~%.30s", figure.text);
    return marked;
}

static vkp_figure cell_of(const vkp_row *row, vkp_column column, const vkp_layout *layout)
{
    const vkp_timing *timing = row->node->timing;
    if (column == VKP_COLUMN_SHARE || column == VKP_COLUMN_ESTIMATE ||
        column == VKP_COLUMN_PER_FRAME)
        return scaled_cell_of(row, column, layout);
    if (column == VKP_COLUMN_CALLS && vkp_node_executions(row->node) > 0)
        return vkp_count_figure(vkp_node_executions(row->node));
    if (!timing || !timing->calls)
        return none;
    switch (column) {
    case VKP_COLUMN_TOTAL:
        return vkp_duration_figure((double)timing->total_ns);
    case VKP_COLUMN_SELF:
        return row->kind == VKP_ROW_NODE ? vkp_duration_figure((double)timing->self_ns) : none;
    case VKP_COLUMN_MEAN:
        return vkp_duration_figure((double)timing->total_ns / (double)timing->calls);
    case VKP_COLUMN_P99:
        return vkp_duration_figure(vkp_timing_quantile_ns(timing, 0.99));
    default:
        return vkp_duration_figure((double)timing->max_ns);
    }
}

static void print_bound(vkp_buffer *out, const vkp_app *app)
{
    vkp_bound bound = vkp_bound_of(app);
    if (bound.by == VKP_BOUND_UNKNOWN)
        return;
    static const char *const names[] = {
        [VKP_BOUND_CPU] = "bound by the CPU",
        [VKP_BOUND_GPU] = "bound by the GPU",
        [VKP_BOUND_PRESENTATION] = "bound by presentation",
        [VKP_BOUND_IDLE] = "mostly idle",
    };
    double elapsed_ns = (double)bound.elapsed_ns;
    vkp_buffer_print(out, ", %s (GPU busy %.0f%%, waiting %.0f%%", names[bound.by],
                     100 * (double)bound.gpu_busy_ns / elapsed_ns,
                     100 * ((double)bound.gpu_wait_ns + (double)bound.present_wait_ns) /
                         elapsed_ns);
    if (bound.cpu_ns)
        vkp_buffer_print(out, ", CPU %.0f%%", 100 * (double)bound.cpu_ns / elapsed_ns);
    vkp_buffer_print(out, ")");
}

static void print_losses(vkp_buffer *out, const vkp_node *root, const char *what)
{
    uint64_t count = 0;
    VKP_FOR_EACH_CHILD (reason, root)
        count += vkp_node_value(reason, 0);
    if (count)
        vkp_buffer_print(out, ", %" PRIu64 " %s%s", count, what, vkp_plural(count));
}

static void print_app(vkp_buffer *out, const vkp_app *app)
{
    const vkp_timing *frames = app->tree->roots[VKP_FAMILY_FRAME].timing;
    vkp_buffer_print(out, "%s: %s", vkp_app_title_of(app).text,
                     app->elapsed_ns ? vkp_duration_figure((double)app->elapsed_ns).text : "ended");
    if (app->running_count > 1)
        vkp_buffer_print(out, " in %u processes", app->running_count);
    /* Not over the frames' own time, which may leave out the pauses between them. */
    if (frames && frames->calls && app->elapsed_ns)
        vkp_buffer_print(
            out, ", %s frames/s",
            vkp_count_figure(1e9 * (double)frames->calls / (double)app->elapsed_ns).text);
    print_bound(out, app);
    print_losses(out, &app->tree->roots[VKP_FAMILY_DROPPED], "dropped sample");
    print_losses(out, &app->tree->roots[VKP_FAMILY_TIMING_ERROR], "timing error");
}

static void print_group(vkp_buffer *out, const vkp_row *row)
{
    static const char *const titles[VKP_FAMILY_COUNT] = {
        [VKP_FAMILY_FRAME] = "Frames",
        [VKP_FAMILY_SECONDARY_FRAME] = "Secondary frames",
        [VKP_FAMILY_CPU_SECTION] = "CPU sections",
        [VKP_FAMILY_GPU_SECTION] = "GPU sections on ",
        [VKP_FAMILY_GPU_PIPELINE] = "Pipelines on ",
        [VKP_FAMILY_WAIT] = "Waits in Vulkan",
        [VKP_FAMILY_PIPELINE_COMPILE] = "Pipeline compiles",
    };
    vkp_buffer_print(out, "%s%s", titles[row->node->family], row->node->name);
    if (row->thread)
        vkp_buffer_print(out, " on thread %s (%u)", row->thread->name, row->thread->id);
}

void vkp_row_print(vkp_buffer *out, const vkp_row *row, const vkp_layout *layout)
{
    bool has_numbers =
        row->kind == VKP_ROW_NODE || (row->kind == VKP_ROW_GROUP && row->node->timing);
    for (int column = 0; row->kind != VKP_ROW_APP && column < VKP_COLUMNS; column++) {
        if (layout->columns >> column & 1)
            add_cell(out, column, has_numbers ? cell_of(row, column, layout).text : "");
    }
    for (uint32_t depth = 0; depth < row->depth; depth++)
        vkp_buffer_add_text(out, "  ");
    if (layout->marks_folds)
        vkp_buffer_add_text(out, row->is_folded ? "+ " : row->can_fold ? "- " : "  ");
    if (row->kind == VKP_ROW_APP)
        print_app(out, row->app);
    else if (row->kind == VKP_ROW_GROUP)
        print_group(out, row);
    else if (row->kind == VKP_ROW_MORE)
        vkp_buffer_print(out, "... and %u more", row->more);
    else if (layout->with_paths)
        vkp_buffer_add_path(out, row->node);
    else
        vkp_buffer_add(out, row->node->name, row->node->name_length);
}
