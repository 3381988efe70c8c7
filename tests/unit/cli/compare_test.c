#include "exporter/compare/comparison.h"
#include "exporter/compare/subtract.h"
#include "tests/unit/cli/made_up.h"

static uint64_t seed = 1;

static double uniform(void)
{
    return (double)test_random(&seed, 1000000) / 1e6;
}

/* Calls within `spread` of `ns`, of which the share `interrupted` lose up to 8 ms to other work. */
static vkp_profile *make_run(double ns, double spread, int calls, double interrupted)
{
    vkp_profile *profile = make_profile();
    vkp_node *node = section_of(profile, "work");
    while (calls--) {
        double lost_ns = uniform() < interrupted ? uniform() * 8e6 : 0;
        add_call(profile->apps->tree, node,
                 (uint64_t)(ns * (1 + spread * (2 * uniform() - 1)) + lost_ns));
    }
    return profile;
}

/* Over many costs, so that they fall everywhere among the buckets. */
static int count_regressions(double factor, double spread, double most_interrupted)
{
    int count = 0;
    for (int pair = 0; pair < 200; pair++) {
        vkp_comparison comparison = {.rules.threshold = 0.05};
        double ns = 20000 * (1 + 9 * uniform());
        for (int side = 0; side < VKP_SIDES; side++) {
            vkp_profile *run = make_run(side ? ns * factor : ns, spread, 1000 + 500 * side,
                                        most_interrupted * uniform());
            vkp_comparison_add(&comparison, side, run);
            vkp_profile_destroy(run);
        }
        assert_true(vkp_comparison_judge(&comparison));
        count += (int)comparison.regression_count;
        vkp_comparison_finish(&comparison);
    }
    return count;
}

static void fifteen_percent_is_caught_on_a_quiet_and_on_a_busy_machine(void **unused)
{
    (void)unused;
    static const double spreads[] = {0.001, 0.02, 0.1, 0.5};
    for (size_t i = 0; i < sizeof spreads / sizeof *spreads; i++) {
        assert_int_equal(count_regressions(1.15, spreads[i], 0), 200);
        assert_in_range(count_regressions(1.15, spreads[i], 0.05), 190, 200);
    }
}

static void a_drift_across_the_edge_of_a_bucket_or_a_busy_machine_is_no_regression(void **unused)
{
    (void)unused;
    static const double spreads[] = {0.001, 0.02, 0.1};
    for (size_t i = 0; i < sizeof spreads / sizeof *spreads; i++) {
        assert_int_equal(count_regressions(1.03, spreads[i], 0), 0);
        assert_int_equal(count_regressions(1.01, spreads[i], 0.05), 0);
    }
}

static void the_typical_cost_is_the_mean_of_the_fastest_four_fifths(void **unused)
{
    (void)unused;
    vkp_profile *profile = make_profile();
    vkp_node *node = section_of(profile, "work");
    for (uint64_t us = 1; us <= 1000; us++)
        add_call(profile->apps->tree, node, us * 1000);
    assert_near(vkp_estimate_typical(node->timing).value, 400500, 2000);
    assert_near(vkp_estimate_mean(node->timing).value, 500500, 0.001);
    /* A uniform distribution's variance is a twelfth of its range's square. */
    assert_near(vkp_estimate_mean(node->timing).variance, 1e12 / 12 / 1000, 2e6);
    vkp_profile_destroy(profile);
}

static void subtracting_leaves_the_later_calls(void **unused)
{
    (void)unused;
    for (int round = 0; round < 300; round++) {
        vkp_profile *earlier = make_profile(), *later = make_profile(), *between = make_profile();
        for (int call = 0, calls = 1 + round % 20, early = round % 7; call < early + calls;
             call++) {
            uint64_t ns = test_random(&seed, UINT64_C(1) << test_random(&seed, 30));
            vkp_profile *part = call < early ? earlier : between;
            add_call(part->apps->tree, section_of(part, "a"), ns);
            add_call(later->apps->tree, section_of(later, "a"), ns);
        }
        vkp_profile_subtract(later, earlier);
        const vkp_timing *got = section_of(later, "a")->timing;
        const vkp_timing *real = section_of(between, "a")->timing;
        assert_memory_equal(got, real, offsetof(vkp_timing, min_ns));
        assert_int_equal(got->histogram.first, real->histogram.first);
        assert_int_equal(got->histogram.length, real->histogram.length);
        assert_memory_equal(got->histogram.counts, real->histogram.counts,
                            real->histogram.length * sizeof(uint64_t));
        assert_in_range(got->min_ns, real->min_ns * 100 / 110, real->min_ns);
        assert_in_range(got->max_ns, real->max_ns, real->max_ns * 110 / 100);
        vkp_profile_destroy(earlier);
        vkp_profile_destroy(later);
        vkp_profile_destroy(between);
    }
}

static vkp_node *set_value(vkp_profile *profile, vkp_family family, uint64_t value)
{
    vkp_tree *tree = profile->apps->tree;
    vkp_node *node = vkp_tree_child(tree, &tree->roots[family], "a", 1, 0);
    vkp_tree_add_values(tree, node, &value, 1);
    return node;
}

static void subtracting_lowers_counters_and_leaves_gauges_and_other_apps(void **unused)
{
    (void)unused;
    vkp_profile *earlier = make_profile(), *later = make_profile();
    set_value(earlier, VKP_FAMILY_COMMAND, 30);
    set_value(earlier, VKP_FAMILY_STATIC_OPCODE, 30);
    const vkp_node *counter = set_value(later, VKP_FAMILY_COMMAND, 100);
    const vkp_node *gauge = set_value(later, VKP_FAMILY_STATIC_OPCODE, 100);
    vkp_profile_subtract(later, earlier);
    earlier->apps->name = "another";
    vkp_profile_subtract(later, earlier);
    assert_int_equal(counter->values[0], 70);
    assert_int_equal(gauge->values[0], 100);
    vkp_profile_destroy(earlier);
    vkp_profile_destroy(later);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fifteen_percent_is_caught_on_a_quiet_and_on_a_busy_machine),
        cmocka_unit_test(a_drift_across_the_edge_of_a_bucket_or_a_busy_machine_is_no_regression),
        cmocka_unit_test(the_typical_cost_is_the_mean_of_the_fastest_four_fifths),
        cmocka_unit_test(subtracting_leaves_the_later_calls),
        cmocka_unit_test(subtracting_lowers_counters_and_leaves_gauges_and_other_apps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
