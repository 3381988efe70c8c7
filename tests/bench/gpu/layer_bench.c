/*
 * What the layer adds to a recorded draw, a recorded dispatch and a timed submit, beside what
 * Mesa's overlay adds. Each has an instance of its own in this process. Run it from the checkout,
 * after installing into build/prefix, or give another prefix.
 *
 * A submit has four shapes. Each is also timed by hand, with one stamp, and with the floor: the
 * least that gets a result to the host without waiting. The overlay fetches its results only in a
 * present, so it is given one of no swapchains, which it does not pass on to the driver. It is also
 * shown without that, when it stamps but never learns a time.
 *
 * A submit has rare turns that are far quicker than the rest, when a driver's thread happens to be
 * awake. So its figures are medians, of what a case adds to the bare one in the same turn.
 */
#include "tests/bench/bench.h"
#include "tests/bench/gpu/subject.h"

#include <pthread.h>
#include <string.h>
#include <sys/param.h>

#define WAITING (VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT)

enum {
    BARE,
    CONTROL,
    OVERLAY,
    VKPULSE,
    CASES
};

enum {
    COMMANDS = 1000,
    SUBMITS = 32,
    SUBMIT_TURNS = 151,
    FRAME_DRAWS = 100000
};

typedef enum by_hand {
    UNTIMED,
    ONE_STAMP,
    FLOOR
} by_hand;

typedef struct shape {
    const char *name;
    bool draws;
    VkCommandBufferUsageFlags usage;
    uint32_t buffers;
} shape;

typedef enum cpu_time {
    IN_PROCESS, /* the driver's threads included */
    ON_THREAD   /* that submits and waits */
} cpu_time;

typedef struct submit_case {
    const char *name;
    int subject;
    by_hand by_hand;
    bool presents;
    uint32_t count;
    VkCommandBuffer buffers[2];
    double ns[2][SUBMIT_TURNS]; /* by cpu_time */
} submit_case;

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

static void record_work(const context *c, VkCommandBuffer commands, const shape *shaped)
{
    if (!shaped->draws)
        return dispatch(c, commands, NULL, 1, 0);
    begin_pass(c, commands, 0, 0);
    draw(c, commands, NULL, c->graphics, 0);
    c->vk.vkCmdEndRendering(commands);
}

static void record_floor_s_end(const context *c, VkCommandBuffer commands, VkQueryPool pool)
{
    c->vk.vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool, 1);
    c->vk.vkCmdCopyQueryPoolResults(commands, pool, 0, 2, c->buffer, 1 << 15, 8, WAITING);
    VkMemoryBarrier to_host = {TYPE(MEMORY_BARRIER), NULL, VK_ACCESS_TRANSFER_WRITE_BIT,
                               VK_ACCESS_HOST_READ_BIT};
    c->vk.vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT,
                               0, 1, &to_host, 0, NULL, 0, NULL);
}

static void record_small(const context *c, submit_case *small, const shape *shaped)
{
    VkQueryPool pool;
    VkQueryPoolCreateInfo info = {TYPE(QUERY_POOL_CREATE_INFO),
                                  .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = 2};
    CHECK(c->vk.vkCreateQueryPool(c->device, &info, NULL, &pool));
    small->count = shaped->buffers;
    for (uint32_t i = 0; i < small->count; i++) {
        VkCommandBuffer commands = begin_new(c, VK_COMMAND_BUFFER_LEVEL_PRIMARY, shaped->usage);
        if (small->by_hand && !i) {
            c->vk.vkCmdResetQueryPool(commands, pool, 0, 2);
            c->vk.vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool, 0);
        }
        record_work(c, commands, shaped);
        if (small->by_hand == FLOOR && i == small->count - 1)
            record_floor_s_end(c, commands, pool);
        CHECK(c->vk.vkEndCommandBuffer(small->buffers[i] = commands));
    }
}

static void time_submits(const context *c, submit_case *small, int turn)
{
    VkPresentInfoKHR nothing = {TYPE(PRESENT_INFO_KHR)};
    double start_ns = process_ns(), thread_start_ns = thread_ns();
    for (int i = 0; i < SUBMITS; i++) {
        submit_and_wait(c, small->count, small->buffers);
        if (small->presents)
            CHECK(c->vk.vkQueuePresentKHR(c->queue, &nothing));
    }
    small->ns[ON_THREAD][turn] = (thread_ns() - thread_start_ns) / SUBMITS;
    small->ns[IN_PROCESS][turn] = (process_ns() - start_ns) / SUBMITS;
}

static double added(const submit_case *to_bare, const submit_case *bare, cpu_time where)
{
    double differences[SUBMIT_TURNS];
    for (int turn = 0; turn < SUBMIT_TURNS; turn++)
        differences[turn] = to_bare->ns[where][turn] - bare->ns[where][turn];
    return bench_median(differences, SUBMIT_TURNS);
}

/* It complains of a command buffer that it times, if the last result has not been fetched. */
static bool overlay_complains(const context *c, submit_case small)
{
    char said[128] = "";
    FILE *real = stderr;
    stderr = fmemopen(said, sizeof said - 1, "w");
    time_submits(c, &small, 0);
    fclose(stderr);
    stderr = real;
    return strstr(said, "submitted multiple times before present");
}

static void compare_submits(const subject *subjects, const shape *shaped)
{
    submit_case cases[] = {
        {"bare", .subject = BARE},
        {"the overlay", .subject = OVERLAY, .presents = true},
        {"  without its result", .subject = OVERLAY},
        {"the floor, by hand", .subject = BARE, FLOOR},
        {"one stamp, by hand", .subject = BARE, ONE_STAMP},
        {"control", .subject = CONTROL},
        {"vkpulse", .subject = VKPULSE},
    };
    const submit_case *bare = &cases[0], *overlay = &cases[1], *unread = &cases[2],
                      *floor = &cases[3];
    const submit_case *end = cases + sizeof cases / sizeof *cases;
    for (submit_case *at = cases; at < end; at++) {
        /* As in a program that goes on like this, a batch has run before the next is recorded. */
        record_small(&subjects[at->subject].c, at, shaped);
        submit_and_wait(&subjects[at->subject].c, at->count, at->buffers);
        record_small(&subjects[at->subject].c, at, shaped);
    }
    CHECK(overlay_complains(&subjects[OVERLAY].c, *overlay));
    CHECK(!overlay_complains(&subjects[OVERLAY].c, *unread));
    CHECK(!freopen("/dev/null", "w", stderr));
    for (int turn = 0; turn < SUBMIT_TURNS; turn++) {
        for (submit_case *at = cases; at < end; at++)
            time_submits(&subjects[at->subject].c, at, turn);
    }
    double bare_ns = added(bare, &(submit_case){0}, IN_PROCESS);
    printf("\n%-32s %9s %9s %9s %9s %-6s %9s %9s\n", shaped->name, "ns", "added", "/ overlay",
           "/ floor", "", "on thread", "/ overlay");
    for (const submit_case *at = cases; at < end; at++) {
        double added_ns = added(at, bare, IN_PROCESS), own_ns = added(at, bare, ON_THREAD);
        double ratio = added_ns / added(overlay, bare, IN_PROCESS);
        printf("%-32s %9.0f %9.0f %9.2f %9.2f %-6s %9.0f %9.2f\n", at->name, bare_ns + added_ns,
               added_ns, ratio, added_ns / added(floor, bare, IN_PROCESS),
               at->subject < VKPULSE ? ""
               : ratio <= 1.0 / 3    ? "met"
                                     : "MISSED",
               own_ns, own_ns / added(overlay, bare, ON_THREAD));
    }
}

int main(int argc, char **argv)
{
    static subject subjects[CASES] = {[OVERLAY].c.layer = "VK_LAYER_MESA_overlay"};
    setenv("VK_LAYER_MESA_OVERLAY_CONFIG", "no_display=1,gpu_timing=1", 1);
    subjects_begin(argc, argv);
    for (int i = 0; i < CASES; i++)
        subject_init(&subjects[i], i == VKPULSE);
    CHECK(subjects[VKPULSE].c.vk.vkCmdDraw == subjects[BARE].c.vk.vkCmdDraw);

    printf("%-32s %9s %9s %9s %9s %7s target 0.333\n", "nanoseconds, and what is added", "bare",
           "control", "overlay", "vkpulse", "ratio");
    compare("a recorded draw", subjects, time_draws, 2000);
    compare("a recorded dispatch", subjects, time_dispatches, 2000);
    compare("a draw of 100,000 on two threads", subjects, time_frame, 60);
    static const shape shapes[] = {{"a submit of a dispatch", .buffers = 1},
                                   {"a submit of a pass", .draws = true, .buffers = 1},
                                   {"a simultaneous dispatch", .usage = SIMULTANEOUS, .buffers = 1},
                                   {"two buffers with a dispatch each", .buffers = 2}};
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++)
        compare_submits(subjects, &shapes[i]);
}
