#include "collectors/core/process.h"
#include "tests/unit/cpu/fake_clock.h"

#include <stdio.h>
#include <stdlib.h>

static void assert_back_at_the_root(void)
{
    spend("afterwards", 3);
    assert_int_equal(stats_of("afterwards").total_ns, 3);
}

static void an_end_without_a_begin_is_counted(void)
{
    vkp_end();
    VKP_END();
    vkp_end_named("nothing");
    vkp_frame_end();
    VKP_NEXT("next");
    VKP_END();
    assert_int_equal(count_of("unmatched_end"), 5);
    assert_int_equal(stats_of("next").calls, 1);
    assert_back_at_the_root();
}

static void a_misspelt_end_costs_only_its_own_sample(void)
{
    vkp_begin("outer");
    for (int i = 0; i < 3; i++) {
        vkp_begin("physics");
        pass_ns(10);
        vkp_end_named("phisics");
    }
    spend("render", 1);
    vkp_end_named("outer");
    assert_int_equal(count_of("mismatched_end"), 3);
    assert_int_equal(stats_of("outer/physics").calls, 0);
    assert_int_equal(stats_of("outer/render").total_ns, 1);
    assert_int_equal(stats_of("outer").self_ns, 30);
    assert_back_at_the_root();
}

static void crossed_and_stray_ends_do_not_close_the_parent(void)
{
    vkp_begin("outer");
    vkp_begin("a");
    vkp_begin("b");
    pass_ns(1);
    vkp_end_named("a");
    vkp_end_named("b");
    vkp_begin("c");
    vkp_end_named("stray");
    vkp_end_named("c");
    pass_ns(2);
    vkp_end_named("outer");
    assert_int_equal(stats_of("outer/a").total_ns, 1);
    assert_int_equal(stats_of("outer").total_ns, 3);
    assert_int_equal(count_of("mismatched_end"), 4);
    assert_back_at_the_root();
}

static void an_earlier_mismatch_does_not_make_a_later_end_pass_for_a_stray(void)
{
    vkp_begin("load");
    vkp_begin("parse");
    vkp_end_named("load");
    vkp_begin("parse");
    vkp_begin("forgotten");
    pass_ns(5);
    vkp_end_named("parse");
    assert_int_equal(stats_of("parse").total_ns, 5);
    assert_back_at_the_root();
}

static void a_frame_that_began_while_stopped_ends_without_an_error(void)
{
    vkp_stop();
    vkp_frame_begin();
    vkp_start();
    vkp_frame_end();
    assert_int_equal(count_of("unmatched_end"), 0);
    vkp_frame_end();
    assert_int_equal(count_of("unmatched_end"), 1);
}

static void a_scope_mends_what_was_left_open_or_ended_twice_in_it(void)
{
    {
        VKP_SCOPE("outer");
        {
            VKP_SCOPE("forgets");
            VKP_BEGIN("never ended");
            pass_ns(1);
        }
        {
            VKP_SCOPE("ends twice");
            VKP_END();
        }
        pass_ns(2);
    }
    assert_int_equal(stats_of("outer/forgets").total_ns, 1);
    assert_int_equal(stats_of("outer").total_ns, 3);
    assert_int_equal(count_of("unended_section"), 1);
    assert_int_equal(count_of("unmatched_end"), 1);
    assert_back_at_the_root();
}

static void odd_names_are_spelled_out_and_stay_different(void)
{
    static const char *const names[][2] = {
        {NULL, "(unnamed)"},      {"a/b", "a\\/b"},
        {"a\\/b", "a\\\\\\/b"},   {"caf\xe9", "caf\\xe9"},
        {"caf\xe8", "caf\\xe8"},  {"\033[2J\n", "\\x1b[2J\\x0a"},
        {"(other)", "\\(other)"}, {"x (split 2)", "x \\(split 2)"},
    };
    const size_t count = sizeof names / sizeof *names;
    vkp_begin("a");
    spend("b", 100);
    vkp_end();
    for (size_t i = 0; i < count; i++)
        spend(names[i][0], (int64_t)i + 1);
    for (size_t i = 0; i < count; i++)
        assert_int_equal(stats_of(names[i][1]).total_ns, i + 1);
    assert_int_equal(stats_of("a/b").total_ns, 100);
    assert_int_equal(count_of("bad_name"), count);

    spend("", 1);
    spend("caf\xc3\xa9", 1);
    assert_int_equal(stats_of("(unnamed)").calls, 2);
    assert_int_equal(stats_of("caf\xc3\xa9").calls, 1);
}

static void huge_names_that_differ_at_the_end_stay_different(void)
{
    const size_t bytes = 10 << 20;
    char *name = calloc(bytes + 1, 1);
    memset(name, 'x', bytes);
    spend(name, 1);
    name[bytes - 1] = 'y';
    spend(name, 2);
    free(name);
    vkp_snapshot *snapshot = vkp_snapshot_take(VKP_ALL_THREADS);
    assert_int_equal(vkp_snapshot_count(snapshot, VKP_TREE), 2);
    assert_in_range(strlen(vkp_snapshot_at(snapshot, VKP_TREE, 1)->name), 200, 255);
    assert_int_equal(count_of("bad_name"), 2);
    vkp_snapshot_free(snapshot);
}

static void ten_thousand_levels_keep_the_first_128_right(void)
{
    for (int i = 0; i < 10000; i++) {
        VKP_BEGIN("deep");
        pass_ns(1);
    }
    for (int i = 0; i < 10000; i++)
        VKP_END();
    vkp_snapshot *snapshot = vkp_snapshot_take(VKP_ALL_THREADS);
    assert_int_equal(vkp_snapshot_count(snapshot, VKP_TREE), 128);
    assert_int_equal(vkp_snapshot_at(snapshot, VKP_TREE, 127)->cpu.self_ns, 10000 - 127);
    assert_int_equal(vkp_snapshot_summary(snapshot)->in_sections_ns, 10000);
    assert_int_equal(vkp_snapshot_summary(snapshot)->timing_errors, 0);
    assert_int_equal(count_of("too_deep"), 10000 - 128);
    vkp_snapshot_free(snapshot);
    assert_back_at_the_root();
}

static void a_million_names_are_summed_and_do_not_crowd_out_the_rest(void)
{
    char name[32];
    vkp_begin("requests");
    for (int i = 0; i < 1000000; i++) {
        snprintf(name, sizeof name, "request %d", i);
        spend(name, 2);
    }
    vkp_end();
    vkp_snapshot *snapshot = vkp_snapshot_take(VKP_ALL_THREADS);
    uint64_t named = vkp_snapshot_count(snapshot, VKP_TREE) - 2;
    assert_in_range(named, 10000, 32768);
    assert_int_equal(stats_of("requests/(other)").total_ns, 2 * (1000000 - named));
    assert_int_equal(count_of("name_limit"), 1000000 - named);
    assert_in_range(vkp_process_segment()->reserved_bytes, 0, 16 << 20);
    vkp_snapshot_free(snapshot);
    assert_back_at_the_root();
}

static void a_clock_that_steps_back_spoils_only_the_open_sections(void)
{
    spend("before", 5);
    vkp_begin("outer");
    pass_ns(SECOND);
    spend("inner", -1000);
    spend("sound", 7);
    vkp_end();
    assert_int_equal(count_of("clock_backwards"), 2);
    assert_int_equal(stats_of("outer").calls + stats_of("outer/inner").calls, 0);
    assert_int_equal(stats_of("outer/sound").total_ns, 7);
    assert_int_equal(stats_of("before").total_ns, 5);

    vkp_frame();
    pass_ns(-1);
    vkp_frame();
    assert_int_equal(count_of("clock_backwards"), 3);
    assert_false(vkp_lookup_frame(NULL));
    assert_back_at_the_root();
}

static void windows_recover_when_the_clock_steps_back_by_minutes(void)
{
    for (int i = 0; i < 300; i++)
        spend("work", 1000);
    pass_ns(-300 * (int64_t)SECOND);
    for (int i = 0; i < 300; i++)
        spend("work", 10);
    assert_near(stats_of("work").average_ns, 10, 0);
    assert_int_equal(stats_of("work").total_ns, 303000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED_TEST(an_end_without_a_begin_is_counted),
        ISOLATED_TEST(a_misspelt_end_costs_only_its_own_sample),
        ISOLATED_TEST(crossed_and_stray_ends_do_not_close_the_parent),
        ISOLATED_TEST(an_earlier_mismatch_does_not_make_a_later_end_pass_for_a_stray),
        ISOLATED_TEST(a_frame_that_began_while_stopped_ends_without_an_error),
        ISOLATED_TEST(a_scope_mends_what_was_left_open_or_ended_twice_in_it),
        ISOLATED_TEST(odd_names_are_spelled_out_and_stay_different),
        ISOLATED_TEST(huge_names_that_differ_at_the_end_stay_different),
        ISOLATED_TEST(ten_thousand_levels_keep_the_first_128_right),
        ISOLATED_TEST(a_clock_that_steps_back_spoils_only_the_open_sections),
        ISOLATED_TEST(windows_recover_when_the_clock_steps_back_by_minutes),
    };
    /* Each trapped `rdtsc` takes microseconds, and this one stays on the slow path anyway. */
    const struct CMUnitTest long_tests[] = {
        ISOLATED_TEST(a_million_names_are_summed_and_do_not_crowd_out_the_rest),
    };
    int failed = cmocka_run_group_tests(long_tests, NULL, NULL);
    return failed + RUN_ON_BOTH_CLOCKS(tests);
}
