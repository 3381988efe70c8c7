#include "tests/unit/cpu/fake_clock.h"

static vkp_summary summary(void)
{
    vkp_snapshot *snapshot = vkp_snapshot_take(VKP_ALL_THREADS);
    vkp_summary result = *vkp_snapshot_summary(snapshot);
    vkp_snapshot_free(snapshot);
    return result;
}

static void nothing_is_measured_while_stopped(void)
{
    spend("work", 1);
    assert_true(vkp_is_active());
    vkp_stop();
    assert_false(vkp_is_active());
    for (int i = 0; i < 3; i++) {
        vkp_frame();
        VKP_SCOPE("work");
        spend("inner", 100);
    }
    vkp_start();
    spend("work", 2);
    assert_int_equal(stats_of("work").total_ns, 3);
    assert_false(vkp_lookup("work/inner", NULL, NULL));
    assert_false(vkp_lookup_frame(NULL));
    assert_int_equal(summary().profiled_ns, 3);
    assert_int_equal(summary().timing_errors, 0);
}

static void starting_inside_open_sections_gives_the_right_paths(void)
{
    vkp_stop();
    {
        VKP_SCOPE("main");
        vkp_begin("level");
        VKP_BEGIN("first");
        VKP_NEXT("second");
        vkp_start();
        spend("work", 5);
        VKP_END();
        vkp_end_named("level");
    }
    spend("after", 1);
    assert_int_equal(stats_of("main/level/second/work").total_ns, 5);
    assert_int_equal(stats_of("main").calls, 0);
    assert_int_equal(stats_of("after").calls, 1);
    assert_int_equal(summary().timing_errors, 0);
}

static void a_section_that_began_before_the_stop_is_recorded(void)
{
    VKP_BEGIN("outer");
    pass_ns(1);
    vkp_stop();
    spend("inner", 2);
    VKP_NEXT("sibling");
    pass_ns(4);
    VKP_END();
    assert_int_equal(stats_of("outer").total_ns, 3);
    assert_false(vkp_lookup("sibling", NULL, NULL));
}

static void a_reset_starts_reports_afresh_and_no_counter_falls(void)
{
    for (int i = 0; i < 200; i++)
        spend("work", 1000);
    spend("load", 77);
    vkp_reset(0);
    assert_int_equal(stats_of("work").calls, 0);
    assert_int_equal(exported("work").window_calls, 0);
    for (int i = 0; i < 300; i++)
        spend("work", 10 + i % 2);

    vkp_stats work = stats_of("work");
    assert_int_equal(work.calls, 300);
    assert_int_equal(work.total_ns, 3150);
    assert_int_equal(work.max_ns, 11);
    assert_near(work.p99_ns, 11, 0.55);
    assert_near(work.average_ns, 10.5, 0);
    assert_int_equal(stats_of("load").last_ns, 77);

    vkp_stats lifetime = exported("work");
    assert_int_equal(lifetime.calls, 500);
    assert_int_equal(lifetime.total_ns, 203150);
    assert_int_equal(lifetime.max_ns, 1000);
    assert_near(lifetime.average_ns, 10.5, 0);
}

static void a_reset_discards_its_warm_up_frames(void)
{
    vkp_reset(8);
    for (int frame = 0; frame < 8 + 200; frame++) {
        vkp_frame_begin();
        spend("work", frame < 8 ? 1000 : 10);
        if (frame == 7) {
            assert_int_equal(stats_of("work").calls, 0);
            assert_int_equal(summary().warm_up_frames, 1);
        }
        vkp_frame_end();
    }
    assert_int_equal(stats_of("work").total_ns, 2000);
    assert_int_equal(stats_of("work").frame_max_ns, 10);
    assert_int_equal(summary().frames.calls, 200);
    assert_int_equal(summary().profiled_ns, 2000);
    assert_int_equal(exported("work").total_ns, 10000);
}

static void clearing_wipes_sections_single_shots_and_frames(void)
{
    spend("load", 9);
    for (int i = 0; i < 3; i++) {
        vkp_frame_begin();
        spend("work", 5);
        vkp_frame_end();
    }
    vkp_clear();
    vkp_snapshot *snapshot = vkp_snapshot_take(VKP_ALL_THREADS);
    assert_int_equal(vkp_snapshot_count(snapshot, VKP_TREE), 0);
    assert_int_equal(vkp_snapshot_summary(snapshot)->frames.calls, 0);
    assert_int_equal(vkp_snapshot_summary(snapshot)->profiled_ns, 0);
    vkp_snapshot_free(snapshot);
}

static void clearing_inside_an_open_scope_is_safe(void)
{
    spend("load", 9);
    {
        VKP_SCOPE("outer");
        spend("inner", 1);
        vkp_clear();
        vkp_clear_thread();
        vkp_release_thread();
        spend("inner", 2);
    }
    assert_false(vkp_lookup("load", NULL, NULL));
    assert_int_equal(stats_of("outer/inner").total_ns, 2);
    assert_int_equal(stats_of("outer").total_ns, 3);
    assert_int_equal(exported("load").total_ns, 9);
    assert_int_equal(summary().timing_errors, 0);
}

static void *reset_from_afar(void *unused)
{
    vkp_reset(0);
    return unused;
}

static void another_thread_may_reset_while_a_section_is_open(void)
{
    spend("work", 100);
    vkp_begin("work");
    run_thread(reset_from_afar, NULL);
    pass_ns(1);
    vkp_end();
    assert_int_equal(stats_of("work").total_ns, 1);
}

static void a_reset_forgets_timing_errors_only_in_reports(void)
{
    vkp_end();
    assert_int_equal(summary().timing_errors, 1);
    vkp_reset(0);
    assert_int_equal(summary().timing_errors, 0);
    assert_int_equal(count_of("unmatched_end"), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED_TEST(nothing_is_measured_while_stopped),
        ISOLATED_TEST(starting_inside_open_sections_gives_the_right_paths),
        ISOLATED_TEST(a_section_that_began_before_the_stop_is_recorded),
        ISOLATED_TEST(a_reset_starts_reports_afresh_and_no_counter_falls),
        ISOLATED_TEST(a_reset_discards_its_warm_up_frames),
        ISOLATED_TEST(clearing_wipes_sections_single_shots_and_frames),
        ISOLATED_TEST(clearing_inside_an_open_scope_is_safe),
        ISOLATED_TEST(another_thread_may_reset_while_a_section_is_open),
        ISOLATED_TEST(a_reset_forgets_timing_errors_only_in_reports),
    };
    return RUN_ON_BOTH_CLOCKS(tests);
}
