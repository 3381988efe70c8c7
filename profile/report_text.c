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

static void print_column(FILE *out, bool known, double ns)
{
    /* The one-letter unit lines up with the others. */
    bool is_seconds = known && ns >= 999.5e6;
    fprintf(out, is_seconds ? " %8s " : " %9s", known ? vkp_duration_figure(ns).text : "-   ");
}

static void print_stats(FILE *out, const vkp_stats *stats)
{
    fprintf(out, "%10" PRIu64, stats->calls);
    print_column(out, stats->calls, (double)stats->total_ns);
    print_column(out, stats->calls, (double)stats->self_ns);
    print_column(out, stats->window_calls, stats->average_ns);
    print_column(out, stats->window_frames && stats->window_calls, stats->ns_per_frame);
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

static void print_row(FILE *out, const char *side, const vkp_stats *stats, const vkp_section *row)
{
    fprintf(out, "%-3s ", side);
    print_stats(out, stats);
    fprintf(out, "  %*s%s", 2 * (int)row->depth, "", row->name);
}

void vkp_report_print_text(FILE *out, const vkp_snapshot *snapshot)
{
    print_summary(out, snapshot);
    fprintf(out, "%14s %9s %9s %9s %9s %9s %9s %9s %9s  section\n", "calls", "total", "self",
            "average", "per frame", "min", "p99", "max", "last");
    if (snapshot->summary.frames.calls) {
        print_row(out, "", &snapshot->summary.frames, &(vkp_section){.name = "(frames)"});
        putc('\n', out);
    }
    const struct vkp_rows *tree = &snapshot->listings[VKP_TREE];
    for (size_t i = 0; i < tree->count; i++) {
        const vkp_section *row = &tree->rows[i];
        bool has_cpu = row->cpu.calls || row->cpu.last_ns;
        if (has_cpu || !*row->device) {
            print_row(out, has_cpu ? "CPU" : "", &row->cpu, row);
            putc('\n', out);
        }
        if (*row->device) {
            print_row(out, "GPU", &row->gpu, row);
            fprintf(out, " [%s]\n", row->device);
        }
    }
    if (snapshot->shaders)
        fputs(snapshot->shaders, out);
}
