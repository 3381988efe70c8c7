/*
 * A small headless engine to profile. Its CPU sections come from the macros below. Its GPU passes
 * need no code of ours: the layer times them by their debug labels.
 *
 *     particles [FRAMES]      default: until Ctrl-C
 */
#include "examples/particles/renderer.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <vkpulse/vkpulse.h>

enum {
    SPRITE_COUNT = 4000,
    FRAME_NS = 1000000000 / 60
};

static volatile sig_atomic_t interrupted;

static void on_interrupt(int number)
{
    interrupted = number;
}

/* Not vkp_now_ns(), which VKP_DISABLE would stop. */
static uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* Stands in for a solver with a budget of a millisecond. */
static void physics(void)
{
    VKP_FUNCTION();
    for (uint64_t start_ns = now_ns(); now_ns() - start_ns < 1000000;)
        continue;
}

static int nearest_first(const void *left, const void *right)
{
    return *(const int *)left - *(const int *)right;
}

static void update(uint32_t frame)
{
    VKP_FUNCTION();
    physics();

    static int depths[SPRITE_COUNT];
    size_t visible = 0;
    VKP_BEGIN("cull");
    for (uint32_t sprite = 0; sprite < SPRITE_COUNT; sprite++) {
        depths[visible] = (int)((sprite + frame) * 2654435761u % 1000);
        visible += depths[visible] < 700;
    }
    VKP_NEXT("sort");
    qsort(depths, visible, sizeof *depths, nearest_first);
    VKP_END();
}

static void render(struct renderer *renderer, uint32_t frame)
{
    VKP_FUNCTION();
    VKP_BEGIN("record");
    renderer_record(renderer, frame);
    VKP_NEXT("submit");
    renderer_submit(renderer);
    VKP_NEXT("wait for the GPU");
    renderer_wait(renderer);
    VKP_END();
}

int main(int argc, char **argv)
{
    char *end = "";
    long frames = argc > 1 ? strtol(argv[1], &end, 10) : -1;
    if (argc > 2 || *end || (argc > 1 && frames <= 0)) {
        fputs("usage: particles [FRAMES]\n", stderr);
        return 2;
    }
    signal(SIGINT, on_interrupt);
    signal(SIGTERM, on_interrupt);

    VKP_BEGIN("load");
    struct renderer *renderer = renderer_create();
    VKP_END();

    for (uint32_t frame = 0; frame != frames && !interrupted; frame++) {
        uint64_t due_ns = now_ns() + FRAME_NS;
        vkp_frame_begin();
        update(frame);
        render(renderer, frame);
        vkp_frame_end();
        struct timespec due = {(time_t)(due_ns / 1000000000), (long)(due_ns % 1000000000)};
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
    }
    renderer_destroy(renderer);

    vkp_snapshot *snapshot = vkp_snapshot_take(VKP_ALL_THREADS);
    char *report = vkp_report_string(snapshot, VKP_REPORT_TEXT);
    fputs(report ? report : "", stdout);
    free(report);
    vkp_snapshot_free(snapshot);
    return 0;
}
