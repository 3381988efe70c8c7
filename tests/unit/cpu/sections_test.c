#include "tests/unit/cpu/fake_clock.h"

#include <stdio.h>
#include <string.h>

static void self_time_is_the_total_without_the_children(void)
{
    for (int i = 0; i < 300; i++) {
        VKP_SCOPE("update");
        pass_ns(100);
        VKP_BEGIN("cull");
        pass_ns(20);
        VKP_NEXT("sort");
        pass_ns(3);
        VKP_END();
    }
    vkp_stats update = stats_of("update");
    assert_int_equal(update.calls, 300);
    assert_int_equal(update.total_ns, 300 * 123);
    assert_int_equal(update.self_ns, 300 * 100);
    assert_int_equal(stats_of("update/cull").total_ns, 300 * 20);
    assert_int_equal(stats_of("update/sort").self_ns, 300 * 3);
    assert_false(vkp_lookup("cull", NULL, NULL));
}

static void extremes_and_the_last_call_are_exact_to_the_nanosecond(void)
{
    for (int i = 0; i < 500; i++)
        spend("work", i == 7 ? 3 : i == 400 ? 5000000001 : 1000 + i);
    vkp_stats work = stats_of("work");
    assert_int_equal(work.min_ns, 3);
    assert_int_equal(work.max_ns, 5 * SECOND + 1);
    assert_int_equal(work.last_ns, 1499);
}

static void percentiles_are_within_five_percent(void)
{
    for (int i = 1; i <= 1000; i++)
        spend("work", i * 1000);
    vkp_stats work = stats_of("work");
    assert_near(work.p50_ns, 500e3, 25e3);
    assert_near(work.p90_ns, 900e3, 45e3);
    assert_near(work.p99_ns, 990e3, 49.5e3);
}

static void children_of_different_parents_stay_apart(void)
{
    vkp_begin("shadows");
    spend("draw", 1);
    vkp_end_named("shadows");
    vkp_begin("scene");
    spend("draw", 10);
    vkp_end_named("scene");
    assert_int_equal(stats_of("shadows/draw").total_ns, 1);
    assert_int_equal(stats_of("scene/draw").total_ns, 10);

    vkp_snapshot *snapshot = vkp_snapshot_take(VKP_ALL_THREADS);
    assert_int_equal(vkp_snapshot_find(snapshot, VKP_FLAT, "draw")->cpu.total_ns, 11);
    assert_int_equal(vkp_snapshot_summary(snapshot)->timing_errors, 0);
    vkp_snapshot_free(snapshot);
}

static void walk(int levels)
{
    VKP_FUNCTION();
    pass_ns(10);
    if (levels > 1)
        walk(levels - 1);
}

static void recursion_counts_once_in_a_functions_total(void)
{
    walk(4);
    vkp_snapshot *snapshot = vkp_snapshot_take(VKP_ALL_THREADS);
    const vkp_stats *flat = &vkp_snapshot_find(snapshot, VKP_FLAT, "walk")->cpu;
    assert_int_equal(flat->calls, 4);
    assert_int_equal(flat->total_ns, 40);
    assert_int_equal(flat->self_ns, 40);
    assert_int_equal(vkp_snapshot_find(snapshot, VKP_TREE, "walk/walk/walk")->cpu.total_ns, 20);
    vkp_snapshot_free(snapshot);
}

static void a_run_time_name_is_copied_and_meets_its_literal(void)
{
    char name[8] = "first";
    vkp_begin(name);
    strcpy(name, "second");
    pass_ns(1);
    vkp_end();
    spend(name, 2);
    VKP_BEGIN("first");
    pass_ns(4);
    VKP_END();
    assert_int_equal(stats_of("first").total_ns, 5);
    assert_int_equal(stats_of("second").total_ns, 2);
}

static void a_snapshot_is_read_by_index_and_never_changes(void)
{
    vkp_begin("b");
    spend("c", 1);
    vkp_end();
    spend("a", 2);
    vkp_begin("b");
    spend("d", 4);
    vkp_end();
    vkp_snapshot *snapshot = vkp_snapshot_take(VKP_ALL_THREADS);
    spend("a", 8);
    vkp_clear();

    static const char *const paths[] = {"b", "b/c", "b/d", "a"}, *const names[] = {"b", "c", "a",
                                                                                   "d"};
    assert_int_equal(vkp_snapshot_count(snapshot, VKP_TREE), 4);
    for (size_t i = 0; i < 4; i++) {
        assert_string_equal(vkp_snapshot_at(snapshot, VKP_TREE, i)->path, paths[i]);
        assert_string_equal(vkp_snapshot_at(snapshot, VKP_FLAT, i)->name, names[i]);
    }
    assert_string_equal(vkp_snapshot_at(snapshot, VKP_TREE, 2)->name, "d");
    assert_int_equal(vkp_snapshot_at(snapshot, VKP_TREE, 2)->depth, 1);
    assert_int_equal(vkp_snapshot_at(snapshot, VKP_TREE, 3)->cpu.total_ns, 2);
    assert_null(vkp_snapshot_at(snapshot, VKP_TREE, 4));
    assert_null(vkp_snapshot_at(snapshot, VKP_FLAT, SIZE_MAX));
    assert_null(vkp_snapshot_at(snapshot, (vkp_listing)7, 0));
    assert_null(vkp_snapshot_at(NULL, VKP_TREE, 0));
    assert_null(vkp_snapshot_find(snapshot, VKP_TREE, "c"));
    vkp_snapshot_free(snapshot);
}

static void the_children_of_a_section_that_never_ends_are_shown(void)
{
    VKP_SCOPE("main");
    spend("step", 5);
    vkp_snapshot *snapshot = vkp_snapshot_take(VKP_ALL_THREADS);
    assert_int_equal(vkp_snapshot_at(snapshot, VKP_TREE, 0)->cpu.calls, 0);
    assert_string_equal(vkp_snapshot_at(snapshot, VKP_TREE, 1)->path, "main/step");
    assert_int_equal(vkp_snapshot_summary(snapshot)->in_sections_ns, 5);
    vkp_snapshot_free(snapshot);
}

static void the_defaults_hold_ten_thousand_sections_under_one_parent(void)
{
    char name[32];
    for (int i = 1; i <= 10000; i++) {
        snprintf(name, sizeof name, "section %d", i);
        spend(name, i);
    }
    assert_int_equal(stats_of("section 10000").total_ns, 10000);
    assert_false(vkp_lookup("(other)", NULL, NULL));
}

static void the_clock_can_be_read_alone(void)
{
    uint64_t before_ns = vkp_now_ns();
    pass_ns(42);
    assert_int_equal(vkp_now_ns() - before_ns, 42);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED_TEST(self_time_is_the_total_without_the_children),
        ISOLATED_TEST(extremes_and_the_last_call_are_exact_to_the_nanosecond),
        ISOLATED_TEST(percentiles_are_within_five_percent),
        ISOLATED_TEST(children_of_different_parents_stay_apart),
        ISOLATED_TEST(recursion_counts_once_in_a_functions_total),
        ISOLATED_TEST(a_run_time_name_is_copied_and_meets_its_literal),
        ISOLATED_TEST(a_snapshot_is_read_by_index_and_never_changes),
        ISOLATED_TEST(the_children_of_a_section_that_never_ends_are_shown),
        ISOLATED_TEST(the_defaults_hold_ten_thousand_sections_under_one_parent),
        ISOLATED_TEST(the_clock_can_be_read_alone),
    };
    return RUN_ON_BOTH_CLOCKS(tests);
}
