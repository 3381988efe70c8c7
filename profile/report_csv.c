/* The flat view as one rectangular table (RFC 4180), so each row repeats its app's summary. */
#include "profile/reports.h"

#include <inttypes.h>

void vkp_report_print_csv_heading(FILE *out)
{
    fputs("app,name,calls,total_share,self_share,"
          "total_ns,total_seconds,total_ns_per_call,total_seconds_per_call,"
          "self_ns,self_seconds,self_ns_per_call,self_seconds_per_call,"
          "gpu_calls,gpu_total_ns,gpu_self_ns,"
          "profiled_seconds,in_sections_seconds,in_sections_ratio,timing_errors,"
          "gpu_timed_calls,gpu_estimated_total_ns,gpu_estimated_self_ns\r\n",
          out);
}

static void print_text(FILE *out, const char *text)
{
    /* A spreadsheet would run what starts with one of these, unless an apostrophe leads. */
    char first = text[strspn(text, " ")];
    fputs(first && strchr("=+-@'", first) ? "\"'" : "\"", out);
    for (; *text; text++) {
        if (*text == '"')
            putc('"', out);
        putc(*text, out);
    }
    fputs("\",", out);
}

static double ratio(uint64_t part, uint64_t whole)
{
    return whole ? (double)part / (double)whole : 0;
}

static void print_seconds(FILE *out, uint64_t ns)
{
    fprintf(out, "%" PRIu64 ".%09" PRIu64 ",", ns / 1000000000, ns % 1000000000);
}

static void print_time(FILE *out, uint64_t ns, uint64_t calls)
{
    fprintf(out, "%" PRIu64 ",", ns);
    print_seconds(out, ns);
    fprintf(out, "%.1f,%.10f,", ratio(ns, calls), ratio(ns, calls) / 1e9);
}

/* The time of some executions would pass for that of all, so then the cells stay empty. */
static void print_gpu(FILE *out, const vkp_section *row)
{
    fprintf(out, "%" PRIu64 ",", row->gpu_executions);
    if (row->gpu_executions == row->gpu.calls)
        fprintf(out, "%" PRIu64 ",%" PRIu64 ",", row->gpu.total_ns, row->gpu.self_ns);
    else
        fputs(",,", out);
}

/* What was never timed has none. */
static void print_estimates(FILE *out, const vkp_section *row)
{
    fprintf(out, "%" PRIu64 ",", row->gpu.calls);
    if (row->gpu.calls || row->gpu_estimated_total_ns || !row->gpu_executions)
        fprintf(out, "%" PRIu64 ",%" PRIu64 "\r\n", row->gpu_estimated_total_ns,
                row->gpu_estimated_self_ns);
    else
        fputs(",\r\n", out);
}

void vkp_report_print_csv(FILE *out, const vkp_snapshot *snapshot)
{
    const vkp_summary *summary = &snapshot->summary;
    const struct vkp_rows *flat = &snapshot->listings[VKP_FLAT];
    for (size_t i = 0; i < flat->count; i++) {
        const vkp_stats *cpu = &flat->rows[i].cpu;
        print_text(out, snapshot->app);
        print_text(out, flat->rows[i].name);
        fprintf(out, "%" PRIu64 ",%.6f,%.6f,", cpu->calls,
                ratio(cpu->total_ns, summary->in_sections_ns),
                ratio(cpu->self_ns, summary->in_sections_ns));
        print_time(out, cpu->total_ns, cpu->calls);
        print_time(out, cpu->self_ns, cpu->calls);
        print_gpu(out, &flat->rows[i]);
        print_seconds(out, summary->profiled_ns);
        print_seconds(out, summary->in_sections_ns);
        fprintf(out, "%.6f,%" PRIu64 ",", ratio(summary->in_sections_ns, summary->profiled_ns),
                summary->timing_errors);
        print_estimates(out, &flat->rows[i]);
    }
}
