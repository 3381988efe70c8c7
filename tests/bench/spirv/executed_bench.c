/*
 * vkpulse run --no-serve -- executed_bench SECONDS SHADER... [-- SHADER...]...
 *
 * What counting costs in the layer, for each pipeline. One device for each mode takes turns, a
 * submit at a time. Sampling costs only now and then, so its ratio is of totals and not of minima;
 * a second plain device shows how much of that is noise. Times are the process's CPU time, which
 * is the device's too on a software driver, and which other programs disturb least.
 */
#include "tests/programs/spirv/rig.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    PLAIN,
    CONTROL,
    SAMPLED,
    EXACT,
    MODE_COUNT,
    EXACT_TURNS = 300
};

typedef struct runner {
    rig device;
    rig_pipeline pipeline;
    double first_ms, fastest_ms, total_ms;
} runner;

static double cpu_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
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
static void start(runner *self, const char *mode, const rig_shader *shaders, uint32_t count)
{
    setenv("VKPULSE_SHADERS", mode, 1);
    rig_open(&self->device, &(rig_options){0});
    double start_ms = cpu_ms();
    self->pipeline = rig_create_pipeline(&self->device, shaders, count, RIG_MODULES);
    double created_ms = cpu_ms() - start_ms;
    self->first_ms = created_ms + submit_ms(self) + submit_ms(self);
    self->fastest_ms = submit_ms(self);
}

static void compare(const rig_shader *shaders, uint32_t count, double seconds)
{
    static const char *const modes[] = {"static", "static", "sampled", "exact"};
    runner runners[MODE_COUNT] = {0};
    for (int mode = 0; mode < MODE_COUNT; mode++)
        start(&runners[mode], modes[mode], shaders, count);
    uint32_t turns = 0;
    for (; turns < EXACT_TURNS || runners[PLAIN].total_ms < seconds * 1e3; turns++) {
        int mode_count = turns < EXACT_TURNS ? MODE_COUNT : EXACT;
        for (int i = 0; i < mode_count; i++) {
            runner *next = &runners[(turns + (uint32_t)i) % (uint32_t)mode_count];
            double ms = submit_ms(next);
            next->total_ms += ms;
            if (turns < EXACT_TURNS && ms < next->fastest_ms)
                next->fastest_ms = ms;
        }
    }
    const runner *plain = &runners[PLAIN];
    printf("%-18s %9.3f %7.2f %8.4f %8.4f %7u %10.0f %10.0f\n", basename(shaders[count - 1].path),
           plain->fastest_ms, runners[EXACT].fastest_ms / plain->fastest_ms,
           runners[SAMPLED].total_ms / plain->total_ms, runners[CONTROL].total_ms / plain->total_ms,
           turns, runners[CONTROL].first_ms, runners[SAMPLED].first_ms);
    for (int mode = 0; mode < MODE_COUNT; mode++) {
        rig_destroy_pipeline(&runners[mode].device, &runners[mode].pipeline);
        rig_close(&runners[mode].device);
    }
}

int main(int count, char **arguments)
{
    if (count < 3 || !getenv("VKPULSE_DIR"))
        rig_fail(
            "usage: vkpulse run --no-serve -- executed_bench SECONDS SHADER... [-- SHADER...]...");
    setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);
    puts("targets on lavapipe 22: exact at most 2 on alu and branchy; sampled at most 1.02");
    printf("%-18s %9s %7s %8s %8s %7s %10s %10s\n", "shader", "plain ms", "exact", "sampled",
           "control", "turns", "start ms", "with twin");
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
