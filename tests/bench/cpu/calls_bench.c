/*
 *     calls_bench SECTIONS
 *
 * Every other function of <vkpulse/vkpulse.h>, in a program that has so many sections.
 */
#include "tests/bench/bench.h"

#include <stdio.h>
#include <stdlib.h>
#include <vkpulse/vkpulse.h>

#define CASE(name, repeats, body)                       \
    static double name(void)                            \
    {                                                   \
        double start_ns = bench_now_ns();               \
        for (int i = 0; i < (repeats); i++) {           \
            body;                                       \
        }                                               \
        return (bench_now_ns() - start_ns) / (repeats); \
    }

static vkp_snapshot *snapshot;
static vkp_provider *provider;
static vkp_stats stats;

static vkp_poll_result at_once(void *user, uint64_t token, uint64_t *duration_ns)
{
    (void)user;
    *duration_ns = token;
    return VKP_POLL_READY;
}

static void mirror_begin(void *user, const char *name)
{
    (void)user, (void)name;
}

static void mirror_end(void *user)
{
    (void)user;
}

CASE(section, 1000, VKP_SCOPE("section"))
CASE(named_end, 1000, VKP_BEGIN("section"); vkp_end_named("section"))
CASE(split, 1000, VKP_SCOPE("parent"); vkp_split(); VKP_SCOPE("child"))
CASE(attach, 1000, VKP_SCOPE("section"); vkp_provider_attach(provider, 1))
CASE(frame, 1000, vkp_frame())
CASE(now, 1000, vkp_now_ns())
CASE(stop_and_start, 1000, vkp_stop(); vkp_start())
CASE(look_up, 100, vkp_lookup("group 0/section 1", &stats, NULL))
CASE(look_up_frame, 100, vkp_lookup_frame(&stats))
CASE(find, 1000, vkp_snapshot_find(snapshot, VKP_TREE, "group 0/section 1"))
CASE(take, 1, vkp_snapshot_free(vkp_snapshot_take(VKP_ALL_THREADS)))
CASE(text, 1, free(vkp_report_string(snapshot, VKP_REPORT_TEXT)))
CASE(csv, 1, free(vkp_report_string(snapshot, VKP_REPORT_CSV)))
CASE(reset, 100, vkp_reset(0))

static double mirrored(void)
{
    static const vkp_mirror mirror = {mirror_begin, mirror_end, NULL};
    vkp_set_mirror(&mirror);
    double ns = section();
    vkp_set_mirror(NULL);
    return ns;
}

static void run_sections(long count)
{
    char name[32];
    vkp_frame();
    for (long i = 0; i < count; i++) {
        snprintf(name, sizeof name, "group %ld", i / 100);
        vkp_begin(name);
        snprintf(name, sizeof name, "section %ld", i);
        vkp_begin(name);
        vkp_end();
        vkp_end();
    }
}

int main(int argc, char **argv)
{
    long count = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
    if (count < 2) {
        fputs("usage: calls_bench SECTIONS\n", stderr);
        return 2;
    }
    for (int i = 0; i < 200; i++)
        run_sections(count);
    provider = vkp_provider_create("device", at_once, NULL);
    snapshot = vkp_snapshot_take(VKP_ALL_THREADS);
    static const bench_case cases[] = {
        {"a section", section, 0},
        {"a section ended by name", named_end, 0},
        {"a section with a mirror", mirrored, 0},
        {"a section with a provider", attach, 0},
        {"two sections and vkp_split", split, 0},
        /* Its first frame holds all the other cases, and is summed up as a slow one. */
        {"vkp_frame, 1 in 1,000 slow and full", frame, 0},
        {"vkp_frame", frame, 0},
        {"vkp_now_ns", now, 0},
        {"vkp_stop and vkp_start", stop_and_start, 0},
        {"vkp_lookup", look_up, 0},
        {"vkp_lookup_frame", look_up_frame, 0},
        {"vkp_snapshot_take", take, 0},
        {"vkp_snapshot_find", find, 0},
        {"the text report", text, 0},
        {"the CSV report", csv, 0},
    };
    char title[64];
    snprintf(title, sizeof title, "the C API with %ld sections", count);
    bench_compare(title, cases, sizeof cases / sizeof *cases, 15);
    bench_compare("and last, as it empties them", &(bench_case){"vkp_reset", reset, 0}, 1, 15);
    vkp_snapshot_free(snapshot);
    return 0;
}
