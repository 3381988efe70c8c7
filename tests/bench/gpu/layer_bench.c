/*
 * What the layer adds to a recorded draw, a recorded dispatch and a timed submit, beside what
 * Mesa's overlay adds. Each has an instance of its own in this process. Run it from the checkout,
 * after installing into build/prefix, or give another prefix. The overlay reads its results only
 * when it presents, so here it pays for no reading.
 */
#include "profile/clock.h"
#include "tests/programs/gpu/context.h"

#include <limits.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/param.h>

enum {
    BARE,
    CONTROL,
    OVERLAY,
    VKPULSE,
    CASES
};

enum {
    COMMANDS = 1000,
    SUBMITS = 128,
    FRAME_DRAWS = 100000
};

typedef struct subject {
    context c;
    VkCommandBuffer commands[2]; /* from different pools */
    VkCommandBuffer small;
} subject;

/* CPU time, which other programs disturb less. A submit's includes the driver's threads. */
static double thread_ns(void)
{
    return (double)vkp_clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

static double process_ns(void)
{
    return (double)vkp_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
}

static double record_draws(const subject *s, int buffer, int count)
{
    VkCommandBuffer commands = s->commands[buffer];
    begin(&s->c, commands, 0);
    begin_pass(&s->c, commands, 0, 0);
    draw(&s->c, commands, NULL, s->c.graphics, 0);
    double start_ns = thread_ns();
    for (int i = 0; i < count; i++)
        s->c.vk.vkCmdDraw(commands, 3, 1, 0, 0);
    double each_ns = (thread_ns() - start_ns) / count;
    s->c.vk.vkCmdEndRendering(commands);
    CHECK(s->c.vk.vkEndCommandBuffer(commands));
    return each_ns;
}

static double time_draws(const subject *s)
{
    return record_draws(s, 0, COMMANDS);
}

static double other_half_ns;

static void *record_other_half(void *s)
{
    other_half_ns = record_draws(s, 1, FRAME_DRAWS / 2);
    return NULL;
}

static double time_frame(const subject *s)
{
    pthread_t other;
    CHECK(pthread_create(&other, NULL, record_other_half, (void *)s));
    double half_ns = record_draws(s, 0, FRAME_DRAWS / 2);
    CHECK(pthread_join(other, NULL));
    return (half_ns + other_half_ns) / 2;
}

static double time_dispatches(const subject *s)
{
    VkCommandBuffer commands = s->commands[0];
    begin(&s->c, commands, 0);
    dispatch(&s->c, commands, NULL, 1, 0);
    double start_ns = thread_ns();
    for (int i = 0; i < COMMANDS; i++)
        s->c.vk.vkCmdDispatch(commands, 1, 1, 1);
    double each_ns = (thread_ns() - start_ns) / COMMANDS;
    CHECK(s->c.vk.vkEndCommandBuffer(commands));
    return each_ns;
}

static double time_submits(const subject *s)
{
    double start_ns = process_ns();
    for (int i = 0; i < SUBMITS; i++)
        submit_and_wait(&s->c, 1, &s->small);
    return (process_ns() - start_ns) / SUBMITS;
}

static void compare(const char *title, const subject *subjects, double (*time)(const subject *),
                    int turns)
{
    double least[CASES] = {1e18, 1e18, 1e18, 1e18};
    for (int turn = 0; turn < turns * CASES; turn++) {
        double took_ns = time(&subjects[turn % CASES]);
        least[turn % CASES] = MIN(least[turn % CASES], took_ns);
    }
    double ours = least[VKPULSE] - least[BARE], theirs = least[OVERLAY] - least[BARE];
    printf("%-32s %9.1f %9.1f %9.1f %9.1f %7.3f %s\n", title, least[BARE],
           least[CONTROL] - least[BARE], theirs, ours, ours / theirs,
           ours <= theirs / 3 ? "met" : "MISSED");
}

static void prepare(subject *s)
{
    context_init(&s->c);
    s->small = begin_new(&s->c, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 0);
    dispatch(&s->c, s->small, NULL, 1, 0);
    CHECK(s->c.vk.vkEndCommandBuffer(s->small));
    for (int i = 0; i < 2; i++) {
        s->c.pool = make_pool(&s->c);
        s->commands[i] = begin_new(&s->c, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 0);
        CHECK(s->c.vk.vkEndCommandBuffer(s->commands[i]));
    }
}

int main(int argc, char **argv)
{
    char prefix[PATH_MAX], folders[PATH_MAX + 32];
    CHECK(!realpath(argc > 1 ? argv[1] : "build/prefix", prefix));
    snprintf(folders, sizeof folders, "%s/share:/usr/share", prefix);
    setenv("XDG_DATA_DIRS", folders, 1);
    setenv("VK_LAYER_MESA_OVERLAY_CONFIG", "no_display=1,gpu_timing=1", 1);
    /* Else whichever case lies at the top of the heap pays for page faults in every turn. */
    mallopt(M_TRIM_THRESHOLD, INT_MAX);
    CHECK(volkInitialize());
    static subject subjects[CASES] = {[OVERLAY].c.layer = "VK_LAYER_MESA_overlay"};
    for (int i = 0; i < CASES; i++) {
        setenv("VKPULSE", i == VKPULSE ? "1" : "0", 1);
        prepare(&subjects[i]);
    }
    CHECK(subjects[VKPULSE].c.vk.vkCmdDraw == subjects[BARE].c.vk.vkCmdDraw);

    /* Without presents, the overlay complains at every submit. */
    CHECK(!freopen("/dev/null", "w", stderr));
    printf("%-32s %9s %9s %9s %9s %7s target 0.333\n", "nanoseconds, and what is added", "bare",
           "control", "overlay", "vkpulse", "ratio");
    compare("a recorded draw", subjects, time_draws, 2000);
    compare("a recorded dispatch", subjects, time_dispatches, 2000);
    compare("a draw of 100,000 on two threads", subjects, time_frame, 60);
    compare("a timed submit", subjects, time_submits, 40);
}
