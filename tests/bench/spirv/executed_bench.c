/*
 * vkpulse run --no-serve -- executed_bench SECONDS SHADER... [-- SHADER...]...
 *
 * What counting costs in the layer, for each pipeline. One device for each mode takes turns, a
 * submit at a time. Times are the process's CPU time, which is the device's too on a software
 * driver, and which other programs disturb least.
 *
 * Each time that lavapipe compiles a shader, the same code comes out a few per cent faster or
 * slower, and stays so. That is more than sampling may cost, so its ratio is the product of two
 * that do not depend on such luck. `usual` is for the median submit, over many devices and
 * pipelines. `rare` is what all other submits add to that, samples among them, in SECONDS of one
 * pipeline. `control` is the same product for a second plain device.
 */
#include "profile/clock.h"
#include "profile/vector.h"
#include "tests/bench/bench.h"
#include "tests/programs/spirv/rig.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    PLAIN,
    CONTROL,
    SAMPLED,
    EXACT,
    MODE_COUNT,
    PIPELINES = 49,
    TURNS = 11 /* for each of them */
};

typedef struct runner {
    rig device;
    rig_pipeline pipeline;
    double first_ms, fastest_ms;
    double total_ms;           /* these two are of the present pipeline */
    VKP_VECTOR(double) ratios; /* to the plain device, in each turn */
    double medians[PIPELINES], rare;
} runner;

static double cpu_ms(void)
{
    return (double)vkp_clock_ns(CLOCK_PROCESS_CPUTIME_ID) / 1e6;
}

static double submit_ms(runner *self)
{
    double start_ms = cpu_ms();
    bool is_compute = self->pipeline.bind_point == VK_PIPELINE_BIND_POINT_COMPUTE;
    rig_begin(&self->device, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    rig_record(&self->device, &self->pipeline, is_compute ? 1024 : 16, 256, 1);
    rig_end(&self->device);
    rig_submit_and_wait(&self->device);
    return cpu_ms() - start_ms;
}

/* Drivers compile at the first use, and sampling uses the twin and then the original. */
static void start(runner *self, int mode, const rig_shader *shaders, uint32_t count)
{
    static const char *const names[] = {"static", "static", "sampled", "exact"};
    setenv("VKPULSE_SHADERS", names[mode], 1);
    rig_open(&self->device, &(rig_options){0});
    double start_ms = cpu_ms();
    self->pipeline = rig_create_pipeline(&self->device, shaders, count, RIG_MODULES);
    double created_ms = cpu_ms() - start_ms;
    self->first_ms = created_ms + submit_ms(self) + submit_ms(self);
    self->total_ms = self->ratios.count = 0;
}

static void stop(runner *runners)
{
    for (int mode = 0; mode < MODE_COUNT; mode++) {
        rig_destroy_pipeline(&runners[mode].device, &runners[mode].pipeline);
        rig_close(&runners[mode].device);
    }
}

/* In a random order, since whichever follows `exact` finds the caches colder. */
static void take_turn(runner *runners, uint32_t count)
{
    uint32_t order[MODE_COUNT] = {0};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t place = (uint32_t)lrand48() % (i + 1);
        order[i] = order[place];
        order[place] = i;
    }
    double ms[MODE_COUNT] = {0};
    for (uint32_t i = 0; i < count; i++)
        ms[order[i]] = submit_ms(&runners[order[i]]);
    for (uint32_t mode = 0; mode < count; mode++) {
        runner *each = &runners[mode];
        each->total_ms += ms[mode];
        if (!each->fastest_ms || ms[mode] < each->fastest_ms)
            each->fastest_ms = ms[mode];
        if (!VKP_PUSH(each->ratios, ms[mode] / ms[PLAIN]))
            rig_fail("out of memory");
    }
}

static double median_ratio(runner *self)
{
    return bench_median(self->ratios.at, self->ratios.count);
}

static void measure_usual(runner *runners, const rig_shader *shaders, uint32_t count)
{
    for (int pipeline = 0; pipeline < PIPELINES; pipeline++) {
        if (pipeline)
            stop(runners);
        for (int i = 0; i < MODE_COUNT; i++) {
            int mode = (pipeline + i) % MODE_COUNT;
            start(&runners[mode], mode, shaders, count);
        }
        for (int turn = 0; turn < TURNS; turn++)
            take_turn(runners, MODE_COUNT);
        for (int mode = 0; mode < MODE_COUNT; mode++)
            runners[mode].medians[pipeline] = median_ratio(&runners[mode]);
    }
}

static void measure_rare(runner *runners, double seconds)
{
    while (runners[PLAIN].total_ms < seconds * 1e3)
        take_turn(runners, EXACT);
    for (int mode = 0; mode < EXACT; mode++)
        runners[mode].rare =
            runners[mode].total_ms / runners[PLAIN].total_ms / median_ratio(&runners[mode]);
}

static void compare(const rig_shader *shaders, uint32_t count, double seconds)
{
    runner runners[MODE_COUNT] = {0};
    measure_usual(runners, shaders, count);
    double plain_ms = runners[PLAIN].fastest_ms, exact = runners[EXACT].fastest_ms / plain_ms;
    measure_rare(runners, seconds);

    runner *sampled = &runners[SAMPLED], *control = &runners[CONTROL];
    double usual = bench_median(sampled->medians, PIPELINES);
    printf("%-14s %9.3f %6.2f %8.4f %7.4f %7.4f %8.4f %9.0f %10.0f\n",
           basename(shaders[count - 1].path), plain_ms, exact, usual * sampled->rare, usual,
           sampled->rare, bench_median(control->medians, PIPELINES) * control->rare,
           control->first_ms, sampled->first_ms);
    stop(runners);
    for (int mode = 0; mode < MODE_COUNT; mode++)
        free(runners[mode].ratios.at);
}

int main(int count, char **arguments)
{
    if (count < 3 || !getenv("VKPULSE_DIR"))
        rig_fail(
            "usage: vkpulse run --no-serve -- executed_bench SECONDS SHADER... [-- SHADER...]...");
    setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);
    puts("targets on lavapipe 22: exact at most 2 on alu and branchy; sampled at most 1.02");
    printf("%-14s %9s %6s %8s %7s %7s %8s %9s %10s\n", "shader", "plain ms", "exact", "sampled",
           "usual", "rare", "control", "start ms", "with twin");
    rig_shader shaders[RIG_STAGES_MAX];
    uint32_t shader_count = 0;
    for (int i = 2; i <= count; i++) {
        if (i < count && strcmp(arguments[i], "--") != 0 && shader_count < RIG_STAGES_MAX) {
            shaders[shader_count++] = rig_load(arguments[i]);
        } else if (shader_count) {
            compare(shaders, shader_count, strtod(arguments[1], NULL));
            while (shader_count)
                free(shaders[--shader_count].code);
        }
    }
    return EXIT_SUCCESS;
}
