#include "collectors/core/frames.h"
#include "tests/unit/cpu/fake_clock.h"

static void frames_of(int count, const char *name, int64_t ns)
{
    for (int i = 0; i < count; i++) {
        vkp_frame_begin();
        spend(name, ns);
        vkp_frame_end();
    }
}

static void the_window_is_the_last_128_frames(void)
{
    frames_of(500, "work", 9 * MS);
    frames_of(96, "work", 1 * MS);
    vkp_stats work = stats_of("work");
    assert_int_equal(work.window_frames, 128);
    assert_int_equal(work.window_calls, 128);
    assert_near(work.average_ns, 3 * MS, 0);
    assert_near(work.ns_per_frame, 3 * MS, 0);
    assert_near(exported("work").average_ns, 3 * MS, 0);
}

static void a_young_window_averages_the_frames_that_it_has(void)
{
    frames_of(3, "work", 10);
    vkp_frame_begin();
    spend("work", 1000);
    assert_int_equal(stats_of("work").window_frames, 3);
    assert_near(stats_of("work").ns_per_frame, 10, 0);
}

static void the_window_can_be_resized(void)
{
    frames_of(200, "work", 1000);
    assert_true(vkp_set_window(1000));
    frames_of(600, "work", 10);
    assert_int_equal(stats_of("work").window_frames, 600);
    frames_of(900, "work", 20);
    assert_near(stats_of("work").ns_per_frame, 19, 0);

    assert_true(vkp_set_window(3));
    frames_of(9, "work", 1);
    frames_of(2, "work", 4);
    assert_near(stats_of("work").ns_per_frame, 3, 0);
    assert_false(vkp_set_window(0));
    assert_false(vkp_set_window(4097));
}

static void repeats_are_summed_in_each_frame_and_so_are_their_extremes(void)
{
    for (int frame = 0; frame < 256; frame++) {
        vkp_frame();
        spend("draw", frame % 2 ? 1 : 9);
        spend("draw", frame % 2 ? 10 : 3);
    }
    vkp_frame();
    vkp_stats draw = stats_of("draw");
    assert_near(draw.calls_per_frame, 2, 0);
    assert_near(draw.ns_per_frame, 11.5, 0);
    assert_int_equal(draw.frame_min_ns, 11);
    assert_int_equal(draw.frame_max_ns, 12);
}

static void a_name_with_two_paths_has_no_made_up_extremes_in_the_flat_view(void)
{
    for (int frame = 0; frame < 3; frame++) {
        vkp_frame_begin();
        spend("copy", 10);
        vkp_begin("upload");
        spend("copy", 20);
        vkp_end();
        vkp_frame_end();
    }
    vkp_snapshot *snapshot = vkp_snapshot_take(VKP_ALL_THREADS);
    const vkp_stats *copy = &vkp_snapshot_find(snapshot, VKP_FLAT, "copy")->cpu;
    assert_near(copy->ns_per_frame, 30, 0);
    assert_int_equal(copy->frame_min_ns + copy->frame_max_ns, 0);
    assert_int_equal(vkp_snapshot_find(snapshot, VKP_FLAT, "upload")->cpu.frame_max_ns, 20);
    vkp_snapshot_free(snapshot);
}

static void a_section_in_every_tenth_frame_disturbs_nothing(void)
{
    vkp_set_window(100);
    for (int frame = 0; frame < 999; frame++) {
        vkp_frame_begin();
        if (frame % 10 == 0)
            spend("stream", 50);
        spend("draw", 7);
        vkp_frame_end();
    }
    assert_near(stats_of("draw").ns_per_frame, 7, 0);
    assert_int_equal(stats_of("draw").calls, 999);
    assert_near(stats_of("stream").average_ns, 50, 0);
    assert_near(stats_of("stream").calls_per_frame, 0.1, 1e-12);
}

static void a_split_keeps_two_runs_apart_until_the_frame_ends(void)
{
    VKP_SCOPE("main");
    for (int frame = 0; frame < 200; frame++) {
        vkp_frame();
        spend("blur", 1);
        spend("blur", 2);
        vkp_split();
        VKP_BEGIN("blur");
        spend("inner", 40);
        VKP_END();
    }
    vkp_frame();
    assert_near(stats_of("main/blur").ns_per_frame, 3, 0);
    assert_near(stats_of("main/blur (split 2)").ns_per_frame, 40, 0);
    assert_int_equal(stats_of("main/blur (split 2)/inner").calls, 200);

    vkp_snapshot *snapshot = vkp_snapshot_take(VKP_ALL_THREADS);
    assert_int_equal(vkp_snapshot_find(snapshot, VKP_FLAT, "blur")->cpu.calls, 600);
    vkp_snapshot_free(snapshot);
}

static void a_split_ends_with_its_parent(void)
{
    for (int i = 0; i < 200; i++) {
        VKP_SCOPE("request");
        spend("query", 1);
        vkp_split();
        spend("query", 2);
    }
    assert_int_equal(stats_of("request/query").total_ns, 200);
    assert_int_equal(stats_of("request/query (split 2)").total_ns, 400);
}

static void a_section_that_stops_leaves_the_window_and_keeps_its_last_result(void)
{
    frames_of(1, "load", 700);
    frames_of(127, "play", 1);
    assert_int_equal(stats_of("load").window_calls, 1);
    frames_of(1, "play", 1);
    assert_int_equal(stats_of("load").window_calls, 0);
    assert_int_equal(stats_of("load").last_ns, 700);
}

static void without_frames_the_window_is_the_last_ten_seconds(void)
{
    for (int i = 0; i < 3000; i++)
        spend("request", 10 * MS);
    pass_ns(SECOND / 2);
    for (int i = 0; i < 10000; i++)
        spend("request", 1 * MS);
    assert_int_equal(stats_of("request").window_frames, 0);
    assert_near(stats_of("request").average_ns, 1 * MS, 0);
    assert_int_equal(stats_of("request").window_calls, 9501);
    pass_ns(10 * SECOND);
    assert_int_equal(stats_of("request").window_calls, 0);
    assert_int_equal(stats_of("request").calls, 13000);
}

static void when_frames_cease_the_window_becomes_recent_time(void)
{
    frames_of(10, "work", 1);
    vkp_frame_begin();
    pass_ns(11 * SECOND);
    spend("work", 500);
    assert_int_equal(stats_of("work").window_frames, 0);
    assert_near(stats_of("work").average_ns, 500, 0);
}

static void single_shots_resolve_without_frames_and_do_not_pile_up(void)
{
    for (int i = 1; i <= 1000; i++) {
        spend("load", i);
        assert_int_equal(stats_of("load").last_ns, i);
    }
    vkp_snapshot *snapshot = vkp_snapshot_take(VKP_ALL_THREADS);
    assert_int_equal(vkp_snapshot_count(snapshot, VKP_TREE), 1);
    vkp_snapshot_free(snapshot);
}

static void begin_and_end_leave_out_the_time_between_frames(void)
{
    for (int i = 0; i < 5; i++) {
        frames_of(1, "work", 4 * MS);
        spend("between", 12 * MS);
    }
    vkp_stats frames;
    assert_true(vkp_lookup_frame(&frames));
    assert_int_equal(frames.calls, 5);
    assert_near(frames.average_ns, 4 * MS, 0);
    assert_int_equal(stats_of("between").window_frames, 0);
    assert_near(stats_of("between").average_ns, 12 * MS, 0);
}

static void presents_are_frames_until_the_program_marks_its_own(void)
{
    vkp_swapchain window = {0};
    vkp_frames_present(&window, vkp_now_ns());
    for (int i = 0; i < 4; i++) {
        spend("work", 16 * MS);
        vkp_frames_present(&window, vkp_now_ns());
    }
    assert_near(stats_of("work").ns_per_frame, 16 * MS, 0);
    for (int i = 0; i < 3; i++) {
        vkp_frame();
        pass_ns(16 * MS);
        vkp_frames_present(&window, vkp_now_ns());
    }
    assert_int_equal(exported(NULL).calls, 4 + 2);
}

static void a_long_frame_keeps_eight_digits(void)
{
    frames_of(300, "work", 3 * SECOND + 12345);
    assert_near(stats_of("work").ns_per_frame, 3 * SECOND + 12345, 32);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED_TEST(the_window_is_the_last_128_frames),
        ISOLATED_TEST(a_young_window_averages_the_frames_that_it_has),
        ISOLATED_TEST(the_window_can_be_resized),
        ISOLATED_TEST(repeats_are_summed_in_each_frame_and_so_are_their_extremes),
        ISOLATED_TEST(a_name_with_two_paths_has_no_made_up_extremes_in_the_flat_view),
        ISOLATED_TEST(a_section_in_every_tenth_frame_disturbs_nothing),
        ISOLATED_TEST(a_split_keeps_two_runs_apart_until_the_frame_ends),
        ISOLATED_TEST(a_split_ends_with_its_parent),
        ISOLATED_TEST(a_section_that_stops_leaves_the_window_and_keeps_its_last_result),
        ISOLATED_TEST(without_frames_the_window_is_the_last_ten_seconds),
        ISOLATED_TEST(when_frames_cease_the_window_becomes_recent_time),
        ISOLATED_TEST(single_shots_resolve_without_frames_and_do_not_pile_up),
        ISOLATED_TEST(begin_and_end_leave_out_the_time_between_frames),
        ISOLATED_TEST(presents_are_frames_until_the_program_marks_its_own),
        ISOLATED_TEST(a_long_frame_keeps_eight_digits),
    };
    return RUN_ON_BOTH_CLOCKS(tests);
}
