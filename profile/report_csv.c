/* The flat view as one rectangular table (RFC 4180), so each row repeats its app's summary. */
#include "profile/reports.h"

#include <inttypes.h>

void vkp_report_print_csv_heading(FILE *out)
{
    fputs("app,name,calls,total_share,self_share,"
          "total_ns,total_seconds,total_ns_per_call,total_seconds_per_call,"
          "self_ns,self_seconds,self_ns_per_call,self_seconds_per_call,"
          "gpu_calls,gpu_total_ns,gpu_self_ns,"
          "profiled_seconds,in_sections_seconds,in_sections_ratio,timing_errors\r\n",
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

void vkp_report_print_csv(FILE *out, const vkp_snapshot *snapshot)
{
    const vkp_summary *summary = &snapshot->summary;
    const struct vkp_rows *flat = &snapshot->listings[VKP_FLAT];
    for (size_t i = 0; i < flat->count; i++) {
        const vkp_stats *cpu = &flat->rows[i].cpu, *gpu = &flat->rows[i].gpu;
        print_text(out, snapshot->app);
        print_text(out, flat->rows[i].name);
        fprintf(out, "%" PRIu64 ",%.6f,%.6f,", cpu->calls,
                ratio(cpu->total_ns, summary->in_sections_ns),
                ratio(cpu->self_ns, summary->in_sections_ns));
        print_time(out, cpu->total_ns, cpu->calls);
        print_time(out, cpu->self_ns, cpu->calls);
        fprintf(out, "%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",", gpu->calls, gpu->total_ns,
                gpu->self_ns);
        print_seconds(out, summary->profiled_ns);
        print_seconds(out, summary->in_sections_ns);
        fprintf(out, "%.6f,%" PRIu64 "\r\n", ratio(summary->in_sections_ns, summary->profiled_ns),
                summary->timing_errors);
    }
}
