/* Random programs, against a model that keeps every call in a list and adds up afresh each time. */
#include "tests/unit/cpu/fake_clock.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    STEPS = 6000,
    DEPTH = 3,
    WINDOW = 12
};

typedef struct call {
    char path[2 * DEPTH];
    uint64_t end_ns, duration_ns, self_ns;
    int frame; /* -1 outside frames */
} call;

static struct {
    uint64_t seed;
    call calls[STEPS];
    int count, first_since_reset;
    struct open_call {
        char name;
        bool timed;
        uint64_t start_ns, children_ns;
    } stack[DEPTH + 1];
    int depth;
    int frames_begun, first_frame;
    bool in_frame;
    uint64_t boundary_ns;
} model;

static uint64_t roll(uint64_t bound)
{
    return test_random(&model.seed, bound);
}

static void model_begin(char name)
{
    model.stack[++model.depth] = (struct open_call){name, vkp_is_active(), vkp_now_ns(), 0};
}

static void model_end(void)
{
    struct open_call open = model.stack[model.depth];
    call ended = {.end_ns = vkp_now_ns(), .frame = model.in_frame ? model.frames_begun - 1 : -1};
    ended.duration_ns = ended.end_ns - open.start_ns;
    ended.self_ns = ended.duration_ns - open.children_ns;
    for (int i = 1; i <= model.depth; i++) {
        ended.path[2 * i - 2] = model.stack[i].name;
        ended.path[2 * i - 1] = i < model.depth ? '/' : '\0';
    }
    model.stack[--model.depth].children_ns += open.timed ? ended.duration_ns : open.children_ns;
    if (open.timed)
        model.calls[model.count++] = ended;
}

static void step_sections(void)
{
    bool first = roll(2);
    uint64_t kind = roll(4);
    if (model.depth && (kind == 0 || model.depth == DEPTH)) {
        model_end();
        VKP_END();
    } else if (model.depth && kind == 1) {
        model_end();
        model_begin(first ? 'a' : 'b');
        if (first)
            VKP_NEXT("a");
        else
            VKP_NEXT("b");
    } else if (model.depth && kind == 2 && first) {
        vkp_end_named((char[]){model.stack[model.depth].name, '\0'});
        model_end();
    } else {
        model_begin(first ? 'a' : 'b');
        if (first)
            VKP_BEGIN("a");
        else
            vkp_begin("b");
    }
}

static void step_frames(void)
{
    bool was_in_frame = model.in_frame, begins = !was_in_frame || roll(4);
    (!begins ? vkp_frame_end : was_in_frame ? vkp_frame : vkp_frame_begin)();
    if (!vkp_is_active())
        return;
    model.in_frame = begins;
    model.frames_begun += begins;
    model.boundary_ns = vkp_now_ns();
}

static void add(vkp_stats *stats, const call *one)
{
    stats->min_ns = stats->calls++ ? MIN(stats->min_ns, one->duration_ns) : one->duration_ns;
    stats->max_ns = MAX(stats->max_ns, one->duration_ns);
    stats->total_ns += one->duration_ns;
    stats->self_ns += one->self_ns;
}

static void expect_window(const char *path, const call *last, vkp_stats *stats)
{
    uint64_t now_ns = vkp_now_ns(), window_ns = 0;
    int end = model.frames_begun - model.in_frame, first = MAX(end - WINDOW, model.first_frame);
    bool by_frames = last->frame >= 0 && model.boundary_ns + 10 * SECOND > now_ns;
    static uint64_t frame_ns[STEPS];
    memset(frame_ns, 0, sizeof *frame_ns * (size_t)model.frames_begun);
    for (const call *one = model.calls + model.first_since_reset; one <= last; one++) {
        if (strcmp(one->path, path) != 0)
            continue;
        if (by_frames && one->frame >= model.first_frame && one->frame < end)
            frame_ns[one->frame] += one->duration_ns;
        if (by_frames ? one->frame >= first && one->frame < end
                      : one->end_ns / SECOND + 10 > now_ns / SECOND) {
            stats->window_calls++;
            window_ns += one->duration_ns;
        }
    }
    stats->average_ns = stats->window_calls ? (double)window_ns / (double)stats->window_calls : 0;
    stats->window_frames = by_frames ? (uint32_t)MAX(end - first, 0) : 0;
    for (int i = 0; i < end; i++) {
        if (frame_ns[i] && (!stats->frame_min_ns || frame_ns[i] < stats->frame_min_ns))
            stats->frame_min_ns = frame_ns[i];
        stats->frame_max_ns = MAX(stats->frame_max_ns, frame_ns[i]);
    }
}

static void assert_counters_equal(const vkp_stats *actual, const vkp_stats *expected)
{
    assert_int_equal(actual->calls, expected->calls);
    assert_int_equal(actual->total_ns, expected->total_ns);
    assert_int_equal(actual->self_ns, expected->self_ns);
    assert_int_equal(actual->min_ns, expected->min_ns);
    assert_int_equal(actual->max_ns, expected->max_ns);
}

static void check(const char *path)
{
    vkp_stats lifetime = {0}, recent = {0};
    const call *last = NULL;
    for (int i = 0; i < model.count; i++) {
        if (strcmp(model.calls[i].path, path) != 0)
            continue;
        last = &model.calls[i];
        add(&lifetime, last);
        if (i >= model.first_since_reset)
            add(&recent, last);
    }
    if (!last)
        abort();
    expect_window(path, last, &recent);

    vkp_stats own = stats_of(path), scraped = exported(path);
    assert_counters_equal(&own, &recent);
    assert_counters_equal(&scraped, &lifetime);
    assert_int_equal(own.last_ns, last->duration_ns);
    for (const vkp_stats *view = &own; view; view = view == &own ? &scraped : NULL) {
        assert_int_equal(view->window_frames, recent.window_frames);
        assert_int_equal(view->window_calls, recent.window_calls);
        assert_near(view->average_ns, recent.average_ns, recent.average_ns * 2e-8);
        assert_int_equal(view->frame_min_ns, recent.frame_min_ns);
        assert_int_equal(view->frame_max_ns, recent.frame_max_ns);
    }
}

static void run_program(void)
{
    vkp_set_window(WINDOW);
    uint64_t frame_odds = 1 + roll(120), longest_bits = 8 + roll(26);
    for (int step = 0; step < STEPS; step++) {
        pass_ns(1 + (int64_t)roll(UINT64_C(1) << roll(longest_bits)));
        if (!roll(frame_odds + 1))
            step_frames();
        else
            step_sections();
        if (!roll(vkp_is_active() ? 300 : 10))
            (vkp_is_active() ? vkp_stop : vkp_start)();
        if (!roll(900)) {
            vkp_reset(0);
            model.first_since_reset = model.count;
            model.first_frame = model.frames_begun;
        }
        if (model.count && !roll(20))
            check(model.calls[roll((uint64_t)model.count)].path);
    }
    assert_int_equal(count_of("unmatched_end") + count_of("mismatched_end"), 0);
}

static int next_seed(void **state)
{
    (void)state;
    model.seed++;
    return 0;
}

int main(void)
{
    /* Each program needs a process of its own, and takes the next seed as it is set up. */
    struct CMUnitTest tests[24];
    for (size_t i = 0; i < sizeof tests / sizeof *tests; i++) {
        tests[i] = (struct CMUnitTest)ISOLATED_TEST(run_program);
        tests[i].name = "a_random_program_agrees_with_the_model";
        tests[i].setup_func = next_seed;
    }
    return RUN_ON_BOTH_CLOCKS(tests);
}
