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

static void the_choice_has_no_period(void)
{
    uint64_t state = 1;
    int chosen[64] = {0};
    for (int i = 0; i < 64 * 16000; i++)
        chosen[i % 64] += vkp_budget_draw(&state, VKP_SHARE_ALL / 16);
    for (int place = 0; place < 64; place++)
        assert_in_range(chosen[place], 850, 1150); /* five standard deviations */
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

static void past_the_budget_sums_stay_exact(void)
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
    assert_near((double)estimate_ns("frame/node") / (double)busy_ns(), 1, 1e-3);
}

/* The first frame overdraws any budget, and so does each one after it. */
static void start_overdrawn(void)
{
    setenv("VKPULSE_STAMP_BUDGET", "1", 1);
    start();
    VkCommandBuffer commands = primary(ONE_TIME);
    for (int i = 0; i < 1100; i++)
        labelled_dispatch(commands, "overdraft", 1);
    run(commands);
}

static void dispatch_with(VkCommandBuffer commands, VkPipeline kernel, uint32_t ticks)
{
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, kernel);
    vkCmdDispatch(commands, ticks, 1, 1);
}

static uint64_t pipeline_estimate_ns(const char *path)
{
    uint64_t timed_ns = node_at(VKP_FAMILY_GPU_PIPELINE, path)->timing->total_ns;
    return timed_ns + value_at(VKP_FAMILY_GPU_PIPELINE, path, VKP_GPU_SECTION_UNTIMED_NS);
}

static void run_two_kernels(uint64_t rounds)
{
    setenv("VKPULSE_STAMP_BUDGET", "1", 1);
    start();
    VkPipeline light = named_pipeline("light"), heavy = named_pipeline("heavy");
    VkCommandBuffer commands = primary(ONE_TIME);
    for (uint64_t i = 0; i < rounds; i++) {
        dispatch_with(commands, light, 1000);
        dispatch_with(commands, heavy, 3000);
        if (i % 10 == 9) {
            run(commands);
            again(commands, ONE_TIME);
        }
    }
}

static void the_remainder_is_shared_in_proportion_to_the_timed_executions(void)
{
    run_two_kernels(10000);
    assert_true(pipeline("light").calls < 1000);
    assert_near((double)pipeline_estimate_ns("*/light"), 1000 * 10000, 1000);
    assert_near((double)pipeline_estimate_ns("*/heavy"), 3000 * 10000, 1000);
    assert_int_equal(estimate_ns("heavy"), pipeline_estimate_ns("*/heavy"));
}

static void estimates_add_up_to_the_busy_time_though_a_stamp_slows_what_it_times(void)
{
    fake.stamp_ticks = 2000;
    run_two_kernels(10000);
    uint64_t sum_ns = pipeline_estimate_ns("*/light") + pipeline_estimate_ns("*/heavy");
    assert_in_range(sum_ns, busy_ns() - busy_ns() / 1000, busy_ns());
}

static void a_section_that_was_never_timed_takes_nothing_from_the_known_ones(void)
{
    start_overdrawn();
    VkCommandBuffer commands = primary(ONE_TIME);
    labelled_dispatch(commands, "overdraft", 1);
    labelled_dispatch(commands, "stranger", 5000);
    labelled_dispatch(commands, "overdraft", 1);
    run(commands);
    assert_int_equal(estimate_ns("overdraft"), 1102);
    uint64_t shown_ns = estimate_ns("stranger");
    assert_int_equal(shown_ns, section("stranger").calls ? 5000 : 0);

    labelled_dispatch(again(commands, ONE_TIME), "stranger", 7000);
    run(commands);
    assert_int_equal(estimate_ns("stranger"), 12000);
}

static void a_long_section_is_always_timed_among_short_ones(void)
{
    const uint32_t long_ns = 3000000000; /* at a stamp a second, over two */
    start_overdrawn();
    VkCommandBuffer commands = primary(ONE_TIME);
    labelled_dispatch(commands, "long", long_ns);
    run(commands);
    for (int frame = 0; frame < 100; frame++) {
        again(commands, ONE_TIME);
        for (int i = 0; i < 41; i++)
            labelled_dispatch(commands, i == 20 ? "long" : "short", i == 20 ? long_ns : 10);
        run(commands);
    }
    assert_section("long", 101, 101 * (uint64_t)long_ns);
    assert_true(section("short").calls < 1000);
}

static void record_passes(VkCommandBuffer commands, int count)
{
    for (int i = 0; i < count; i++) {
        begin_pass(commands, 0, 0);
        vkCmdDraw(commands, 90, 1, 0, 0);
        vkCmdEndRendering(commands);
    }
}

static void passes_share_the_budget_unless_their_command_buffer_may_run_again(void)
{
    start_overdrawn();
    VkCommandBuffer commands = primary(0);
    record_passes(commands, 100);
    run(commands);
    assert_section(PASS, 100, 10000);
    record_passes(again(commands, ONE_TIME), 100);
    run(commands);
    assert_true(section(PASS).calls < 150);
    assert_int_equal(estimate_ns(PASS), 20000);
}

static void an_untimed_pass_is_no_part_of_the_untimed_pipeline(void)
{
    fake.vendor = FAKE_VENDOR_TILED;
    setenv("VKPULSE_STAMP_BUDGET", "1", 1);
    start();
    VkPipeline kernel = named_pipeline("kernel");
    VkCommandBuffer commands = primary(ONE_TIME);
    for (int frame = 0; frame < 2000; frame++) {
        dispatch_with(commands, kernel, 30);
        begin_pass(commands, 0, 0);
        begin_label(commands, "inside");
        vkCmdDraw(commands, 90, 1, 0, 0);
        vkCmdEndDebugUtilsLabelEXT(commands);
        vkCmdEndRendering(commands);
        run(commands);
        again(commands, ONE_TIME);
    }
    assert_true(pipeline("kernel").calls < 1500);
    assert_int_equal(busy_ns(), 2000 * (30 + 100));
    assert_near((double)sum_of_self_ns(VKP_FAMILY_GPU_PIPELINE), 2000 * 30, 2000);
}

static void a_batch_of_many_command_buffers_stamps_between_them_only_where_needed(void)
{
    start_overdrawn();
    VkCommandBuffer buffers[100];
    for (int i = 0; i < 100; i++) {
        vkCmdDispatch(buffers[i] = primary(0), 1, 1, 1);
        ended(buffers[i]);
    }
    SUBMIT(buffers[0], buffers[1]); /* so that none of them expects to be alone in its batch */
    for (int i = 0; i < 100; i++) {
        if (i == 50)
            record_passes(again(buffers[i], 0), 1);
        else
            labelled_dispatch(again(buffers[i], ONE_TIME), "overdraft", 1);
        ended(buffers[i]);
    }
    uint64_t stamps_before = fake.stamps;
    assert_int_equal(submit_chained(NULL, 100, buffers), VK_SUCCESS);
    assert_true(fake.stamps - stamps_before < 30);
    assert_section(PASS, 1, 100);
    assert_int_equal(estimate_ns("overdraft"), 1100 + 99);
}

static void secondaries_share_the_budget(void)
{
    start_overdrawn();
    VkCommandBuffer shared = secondary(SIMULTANEOUS), commands = primary(ONE_TIME);
    labelled_dispatch(shared, "overdraft", 1);
    ended(shared);
    uint64_t stamps_before = fake.stamps;
    for (int i = 0; i < 100; i++) {
        VkCommandBuffer own = secondary(ONE_TIME);
        labelled_dispatch(own, "overdraft", 1);
        vkCmdExecuteCommands(commands, 2, (VkCommandBuffer[]){shared, ended(own)});
    }
    run(commands);
    assert_true(fake.stamps - stamps_before < 30);
    assert_int_equal(estimate_ns("overdraft"), 1300);
}

static void a_software_device_has_the_smaller_budget(void)
{
    fake.is_software = true;
    start();
    VkCommandBuffer commands = primary(ONE_TIME);
    for (int i = 0; i < 4000; i++) /* within a hardware device's burst */
        labelled_dispatch(commands, "node", 10);
    run(commands);
    assert_in_range(fake.stamps, 1024, 2500);
    assert_int_equal(estimate_ns("node"), 40000);
}

static void record_barriers_around_a_dispatch(VkCommandBuffer commands)
{
    vkCmdPipelineBarrier(commands, 1, 1, 0, 0, NULL, 0, NULL, 0, NULL);
    labelled_dispatch(commands, "work", 100);
    vkCmdPipelineBarrier(commands, 1, 1, 0, 0, NULL, 0, NULL, 0, NULL);
}

static void on_lavapipe_a_barrier_takes_no_stamp_but_a_wait_for_events_does(void)
{
    fake.vendor = VK_VENDOR_ID_MESA;
    fake.is_software = true;
    start();
    VkCommandBuffer commands = primary(0);
    vkCmdPipelineBarrier(commands, 1, 1, 0, 0, NULL, 0, NULL, 0, NULL);
    run(commands);
    assert_int_equal(fake.stamps + fake.added_buffers, 0);
    record_barriers_around_a_dispatch(again(commands, 0));
    run(commands);
    assert_int_equal(fake.stamps, 2);
    vkCmdWaitEvents(again(commands, 0), 50, NULL, 1, 1, 0, NULL, 0, NULL, 0, NULL);
    labelled_dispatch(commands, "work", 100);
    run(commands);
    assert_section("work", 2, 200);
    assert_int_equal(busy_ns(), 250);
    assert_int_equal(submitted("barrier"), 4);
    assert_int_equal(all_dropped(), 0);
}

static void on_lavapipe_the_programs_own_first_stamp_is_part_of_the_batch(void)
{
    setenv("VKPULSE_DETAIL", "submit", 1);
    fake.vendor = VK_VENDOR_ID_MESA;
    fake.is_software = true;
    fake.stamp_ticks = 7;
    start();
    VkQueryPoolCreateInfo info = {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                  .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = 1};
    VkQueryPool pool;
    vkCreateQueryPool(program.device, &info, NULL, &pool);
    VkCommandBuffer commands = primary(0);
    vkCmdResetQueryPool(commands, pool, 0, 1);
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool, 0);
    record_barriers_around_a_dispatch(commands);
    run(commands);
    assert_int_equal(fake.stamps, 3);
    assert_int_equal(busy_ns(), 7 + 7 + 100); /* our first stamp, the program's, its work */
}

static void a_gpu_with_mesas_vendor_id_is_not_taken_for_lavapipe(void)
{
    fake.vendor = VK_VENDOR_ID_MESA;
    start();
    VkCommandBuffer commands = primary(0);
    record_barriers_around_a_dispatch(commands);
    run(commands);
    assert_int_equal(fake.stamps, 4);
}

static void one_huge_command_buffer_limits_itself(void)
{
    start();
    VkCommandBuffer commands = primary(0);
    for (int i = 0; i < 100000; i++)
        labelled_dispatch(commands, "node", 10);
    run(commands);
    assert_in_range(fake.stamps, 1250, 5000);
    assert_int_equal(estimate_ns("node"), 1000000);
    assert_int_equal(section("node").total_ns + section("(untimed)").total_ns, 1000000);
}

static void a_section_that_can_hold_no_stamp_gets_no_more_than_the_time_that_there_was(void)
{
    start();
    VkCommandBuffer commands = primary(0), shared = secondary(SIMULTANEOUS);
    labelled_dispatch(commands, "large", 3000);
    labelled_dispatch(commands, "small", 1000);
    labelled_dispatch(shared, "large", 30);
    labelled_dispatch(shared, "small", 10);
    vkCmdExecuteCommands(commands, 1, (VkCommandBuffer[]){ended(shared)});
    run(commands);
    assert_int_equal(untimed("simultaneous_use"), 4);
    assert_near(estimate_ns("large"), 3030, 1);
    assert_near(estimate_ns("small"), 1010, 1);
}

static void the_share_recovers_while_no_stamp_is_wanted(void)
{
    vkp_budget budget;
    vkp_budget_init(&budget, 5000, 0);
    vkp_budget_charge(&budget, 1000000, VKP_SECOND_NS);
    vkp_budget_charge(&budget, 0, 3 * VKP_SECOND_NS);
    assert_int_equal(vkp_budget_share(&budget, 0, false), VKP_SHARE_ALL);
}

static void deep_labels_and_secondaries_without_sections_share_the_budget(void)
{
    start_overdrawn();
    VkCommandBuffer commands = primary(ONE_TIME), waits = secondary(SIMULTANEOUS);
    vkCmdWaitEvents(waits, 1, NULL, 1, 1, 0, NULL, 0, NULL, 0, NULL);
    ended(waits);
    for (int i = 0; i < 100; i++)
        begin_label(commands, "deep");
    uint64_t stamps_before = fake.stamps;
    for (int i = 0; i < 200; i++) {
        labelled_dispatch(commands, "short", 1);
        vkCmdExecuteCommands(commands, 1, &waits);
    }
    run(commands);
    assert_true(fake.stamps - stamps_before < 100);
}

static void many_command_buffers_that_are_recorded_once_limit_themselves_together(void)
{
    fake.is_software = true;
    start();
    VkCommandBuffer buffers[200];
    for (int i = 0; i < 200; i++) {
        buffers[i] = primary(0);
        for (int j = 0; j < 50; j++)
            labelled_dispatch(buffers[i], "node", 10);
        ended(buffers[i]);
    }
    assert_int_equal(submit_chained(NULL, 200, buffers), VK_SUCCESS);
    assert_in_range(fake.stamps, 256, 2 * 200 + 1024);
    assert_int_equal(estimate_ns("node"), 200 * 50 * 10);
}

static void a_submit_ends_what_was_recorded_ahead_of_it(void)
{
    vkp_budget budget;
    vkp_budget_init(&budget, 5000, 0);
    vkp_budget_note_recording(&budget, 2000);
    assert_true(vkp_budget_share(&budget, 0, true) < VKP_SHARE_ALL);
    assert_int_equal(vkp_budget_share(&budget, 0, false), VKP_SHARE_ALL);
    vkp_budget_charge(&budget, 2000, 1);
    assert_int_equal(vkp_budget_share(&budget, 0, true), VKP_SHARE_ALL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED_TEST(the_share_is_the_budget_over_the_demand),
        ISOLATED_TEST(the_share_recovers_when_the_demand_falls),
        ISOLATED_TEST(the_choice_has_no_period),
        ISOLATED_TEST(past_the_budget_sums_stay_exact),
        ISOLATED_TEST(the_remainder_is_shared_in_proportion_to_the_timed_executions),
        ISOLATED_TEST(estimates_add_up_to_the_busy_time_though_a_stamp_slows_what_it_times),
        ISOLATED_TEST(a_section_that_was_never_timed_takes_nothing_from_the_known_ones),
        ISOLATED_TEST(a_long_section_is_always_timed_among_short_ones),
        ISOLATED_TEST(passes_share_the_budget_unless_their_command_buffer_may_run_again),
        ISOLATED_TEST(an_untimed_pass_is_no_part_of_the_untimed_pipeline),
        ISOLATED_TEST(a_batch_of_many_command_buffers_stamps_between_them_only_where_needed),
        ISOLATED_TEST(secondaries_share_the_budget),
        ISOLATED_TEST(a_software_device_has_the_smaller_budget),
        ISOLATED_TEST(on_lavapipe_a_barrier_takes_no_stamp_but_a_wait_for_events_does),
        ISOLATED_TEST(on_lavapipe_the_programs_own_first_stamp_is_part_of_the_batch),
        ISOLATED_TEST(a_gpu_with_mesas_vendor_id_is_not_taken_for_lavapipe),
        ISOLATED_TEST(one_huge_command_buffer_limits_itself),
        ISOLATED_TEST(a_section_that_can_hold_no_stamp_gets_no_more_than_the_time_that_there_was),
        ISOLATED_TEST(the_share_recovers_while_no_stamp_is_wanted),
        ISOLATED_TEST(deep_labels_and_secondaries_without_sections_share_the_budget),
        ISOLATED_TEST(many_command_buffers_that_are_recorded_once_limit_themselves_together),
        ISOLATED_TEST(a_submit_ends_what_was_recorded_ahead_of_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
