/* The tree of sections as a table for people. Names come last, so no length upsets a column. */
#include "profile/reports.h"

#include <inttypes.h>

vkp_figure vkp_duration_figure(double ns)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    size_t unit = 0;
    for (; ns >= 999.5 && unit < 3; unit++)
        ns /= 1000;
    int decimals = !unit || ns >= 99.95 ? 0 : ns >= 9.995 ? 1 : 2;
    vkp_figure result;
    snprintf(result.text, sizeof result.text, "%.*f %s", decimals, ns, units[unit]);
    return result;
}

/* What a row says of all its calls together. */
typedef struct sums {
    uint64_t calls, total_ns, self_ns;
    double ns_per_frame;
    bool has_time, has_frames, is_estimate;
} sums;

static sums sums_of(const vkp_stats *stats)
{
    return (sums){stats->calls,
                  stats->total_ns,
                  stats->self_ns,
                  stats->ns_per_frame,
                  .has_time = stats->calls,
                  .has_frames = stats->window_frames && stats->window_calls};
}

/* The window holds only timed executions, so an estimate is spread over all frames. */
static sums gpu_sums_of(const vkp_section *row, uint64_t frames)
{
    uint64_t total_ns = row->gpu_estimated_total_ns;
    if (row->gpu_executions == row->gpu.calls && total_ns == row->gpu.total_ns)
        return sums_of(&row->gpu);
    bool has_time = row->gpu.calls || total_ns;
    return (sums){row->gpu_executions,
                  total_ns,
                  row->gpu_estimated_self_ns,
                  frames ? (double)total_ns / (double)frames : 0,
                  has_time,
                  has_time && frames,
                  .is_estimate = true};
}

static void print_marked(FILE *out, bool known, double ns, bool is_estimate)
{
    char text[sizeof(vkp_figure) + 1] = "-   ";
    if (known)
        snprintf(text, sizeof text, "%s%s", is_estimate ? "~" : "", vkp_duration_figure(ns).text);
    /* The one-letter unit lines up with the others. */
    fprintf(out, known && ns >= 999.5e6 ? " %8s " : " %9s", text);
}

static void print_column(FILE *out, bool known, double ns)
{
    print_marked(out, known, ns, false);
}

static void print_stats(FILE *out, const vkp_stats *stats, sums all)
{
    fprintf(out, "%10" PRIu64, all.calls);
    print_marked(out, all.has_time, (double)all.total_ns, all.is_estimate);
    print_marked(out, all.has_time, (double)all.self_ns, all.is_estimate);
    print_column(out, stats->window_calls, stats->average_ns);
    print_marked(out, all.has_frames, all.ns_per_frame, all.is_estimate);
    print_column(out, stats->calls, (double)stats->min_ns);
    print_column(out, stats->calls, stats->p99_ns);
    print_column(out, stats->calls, (double)stats->max_ns);
    print_column(out, stats->calls || stats->last_ns, (double)stats->last_ns);
}

static void print_summary(FILE *out, const vkp_snapshot *snapshot)
{
    const vkp_summary *summary = &snapshot->summary;
    fprintf(out, "%s: profiled %.3f s, in sections %.3f s, timing errors %" PRIu64 "\n",
            snapshot->app, (double)summary->profiled_ns / 1e9,
            (double)summary->in_sections_ns / 1e9, summary->timing_errors);
    if (summary->warm_up_frames)
        fprintf(out, "warming up for %" PRIu32 " more frames\n", summary->warm_up_frames);
}

static void print_row(FILE *out, const char *side, const vkp_stats *stats, sums all,
                      const vkp_section *row)
{
    fprintf(out, "%-3s ", side);
    print_stats(out, stats, all);
    fprintf(out, "  %*s%s", 2 * (int)row->depth, "", row->name);
}

void vkp_report_print_text(FILE *out, const vkp_snapshot *snapshot)
{
    print_summary(out, snapshot);
    fprintf(out, "%14s %9s %9s %9s %9s %9s %9s %9s %9s  section\n", "calls", "total", "self",
            "average", "per frame", "min", "p99", "max", "last");
    const vkp_stats *frames = &snapshot->summary.frames;
    if (frames->calls) {
        print_row(out, "", frames, sums_of(frames), &(vkp_section){.name = "(frames)"});
        putc('\n', out);
    }
    bool has_estimates = false;
    const struct vkp_rows *tree = &snapshot->listings[VKP_TREE];
    for (size_t i = 0; i < tree->count; i++) {
        const vkp_section *row = &tree->rows[i];
        bool has_cpu = row->cpu.calls || row->cpu.last_ns;
        if (has_cpu || !*row->device) {
            print_row(out, has_cpu ? "CPU" : "", &row->cpu, sums_of(&row->cpu), row);
            putc('\n', out);
        }
        if (*row->device) {
            sums all = gpu_sums_of(row, frames->calls);
            has_estimates |= all.is_estimate && all.has_time;
            print_row(out, "GPU", &row->gpu, all, row);
            fprintf(out, " [%s]\n", row->device);
        }
    }
    if (has_estimates)
        fputs("~ is an estimate for all executions, from those that were timed\n", out);
    if (snapshot->shaders)
        fputs(snapshot->shaders, out);
}
