/* Timing a share of the sections, and what stays exact meanwhile. */
#include "collectors/gpu/budget.h"
#include "tests/unit/gpu/program.h"

static double share_at_rate(uint64_t stamps_per_second)
{
    vkp_budget budget;
    vkp_budget_init(&budget, 5000, 0);
    for (uint64_t ms = 1; ms <= 3000; ms++)
        vkp_budget_charge(&budget, stamps_per_second / 1000, ms * 1000000);
    return (double)vkp_budget_share(&budget, 0, false) / VKP_SHARE_ALL;
}

static void the_share_is_the_budget_over_the_demand(void)
{
    assert_near(share_at_rate(4000), 1, 0);
    assert_near(share_at_rate(50000), 0.1, 1e-6);
    assert_near(share_at_rate(1000000), 0.005, 1e-6);
}

static void the_share_recovers_when_the_demand_falls(void)
{
    vkp_budget budget;
    vkp_budget_init(&budget, 5000, 0);
    vkp_budget_charge(&budget, 1000000, VKP_SECOND_NS);
    assert_true(vkp_budget_share(&budget, 0, false) < VKP_SHARE_ALL / 100);
    vkp_budget_charge(&budget, 10, 2 * VKP_SECOND_NS);
    assert_int_equal(vkp_budget_share(&budget, 0, false), VKP_SHARE_ALL);
}

static uint64_t estimate_ns(const char *path)
{
    return section(path).total_ns + section_value(path, VKP_GPU_SECTION_UNTIMED_NS);
}

static uint64_t sum_of_self_ns(vkp_family family)
{
    const vkp_node *root = node_at(family, "");
    uint64_t sum = 0;
    VKP_FOR_EACH_NODE (node, root)
        sum += node->timing ? node->timing->self_ns : 0;
    return sum;
}

static void past_the_budget_sums_stay_exact_and_a_period_cannot_fool_the_estimate(void)
{
    /* A stamp a second is overdrawn on any machine, so the share is the least that there is. */
    setenv("VKPULSE_STAMP_BUDGET", "1", 1);
    start();
    VkPipeline kernel = named_pipeline("kernel");
    VkCommandBuffer commands = primary(0);
    const uint64_t frames = 2000, nodes = 512, frame_ns = nodes / 4 * (10 + 10 + 10 + 50);
    for (uint64_t frame = 0; frame < frames; frame++) {
        begin_label(again(commands, 0), "frame");
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, kernel);
        for (uint32_t i = 0; i < nodes; i++)
            labelled_dispatch(commands, "node", i % 4 == 3 ? 50 : 10);
        vkCmdEndDebugUtilsLabelEXT(commands);
        run(commands);
    }
    assert_true(fake.stamps < frames * nodes / 50);
    assert_section("frame", frames, frames * frame_ns);
    assert_int_equal(busy_ns(), frames * frame_ns);
    assert_int_equal(sum_of_self_ns(VKP_FAMILY_GPU_SECTION), busy_ns());
    assert_int_equal(sum_of_self_ns(VKP_FAMILY_GPU_PIPELINE), busy_ns());
    uint64_t untimed_nodes = section_value("frame/node", VKP_GPU_SECTION_UNTIMED);
    assert_int_equal(section("frame/node").calls + untimed_nodes, frames * nodes);
    assert_int_equal(untimed("budget"), 2 * untimed_nodes);
    assert_int_equal(all_dropped(), 0);
    /* A period would give 0.5 or 2.5. From 250 samples, the standard error is 0.08. */
    assert_near((double)estimate_ns("frame/node") / (double)busy_ns(), 1, 0.48);
}

static void one_huge_command_buffer_limits_itself(void)
{
    start();
    VkCommandBuffer commands = primary(0);
    for (int i = 0; i < 100000; i++)
        labelled_dispatch(commands, "node", 10);
    run(commands);
    assert_in_range(fake.stamps, 2000, 10000);
    assert_int_equal(estimate_ns("node"), 1000000);
    assert_int_equal(section("node").total_ns + section("(untimed)").total_ns, 1000000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED_TEST(the_share_is_the_budget_over_the_demand),
        ISOLATED_TEST(the_share_recovers_when_the_demand_falls),
        ISOLATED_TEST(past_the_budget_sums_stay_exact_and_a_period_cannot_fool_the_estimate),
        ISOLATED_TEST(one_huge_command_buffer_limits_itself),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
