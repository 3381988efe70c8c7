/* Submits on every shape of queue and device, and what happens when things go wrong. */
#include "tests/unit/gpu/program.h"

#include <unistd.h>

static VkCommandBuffer two_labels(VkCommandBufferUsageFlags usage)
{
    VkCommandBuffer commands = primary(usage);
    labelled_dispatch(commands, "a", 100);
    labelled_dispatch(commands, "b", 300);
    return ended(commands);
}

static void a_narrow_counter_wraps_and_a_tick_is_not_a_nanosecond(void)
{
    fake.stamp_bits = 36;
    fake.period = 52.5f;
    fake.first_tick = (UINT64_C(1) << 36) - FAKE_GAP_TICKS - 150;
    start();
    SUBMIT(two_labels(0));
    assert_section("a", 1, 5250);
    assert_section("b", 1, 15750);
}

static void overlapping_batches_are_busy_once(void)
{
    fake.gap_ticks = -50;
    start();
    VkCommandBuffer commands = two_labels(0);
    SUBMIT(commands);
    SUBMIT(commands);
    assert_int_equal(busy_ns(), 750);
}

static void each_pending_execution_of_one_buffer_gives_its_own_sample(void)
{
    start();
    fake.holds_work = true;
    VkCommandBuffer commands = two_labels(SIMULTANEOUS);
    for (int i = 0; i < 100; i++)
        SUBMIT(commands, commands, commands);
    assert_int_equal(submitted("dispatch"), 600);
    assert_int_equal(busy_ns(), 0);
    assert_true(value_at(VKP_FAMILY_GPU_PENDING, "*/0.0", 0) > 0);
    vkQueueWaitIdle(program.queue);
    assert_section("a", 300, 30000);
    assert_int_equal(section("b").min_ns, 300);
    assert_int_equal(section("b").max_ns, 300);
    assert_int_equal(value_at(VKP_FAMILY_GPU_PENDING, "*/0.0", 0), 0);
    assert_int_equal(fake.waits, 1);
}

static void a_buffer_that_is_recorded_anew_is_not_given_its_old_results(void)
{
    start();
    VkCommandBuffer commands = primary(0);
    for (uint32_t i = 1; i <= 100; i++) {
        labelled_dispatch(again(commands, 0), "growing", i);
        fake.holds_work = true;
        run(commands);
        assert_int_equal(section("growing").calls, i - 1);
        vkQueueWaitIdle(program.queue);
        assert_int_equal(section("growing").last_ns, i);
    }
}

static void a_buffer_that_may_race_on_two_queues_is_timed_from_outside(void)
{
    start_with(2, NULL);
    VkCommandBuffer two = two_labels(SIMULTANEOUS), one = primary(SIMULTANEOUS);
    labelled_dispatch(one, "whole", 7);
    SUBMIT(ended(one), two, one);
    use_queue(FAKE_GRAPHICS_FAMILY, 1, 0);
    SUBMIT(two);
    assert_section("whole", 2, 14);
    assert_untimed("a", 2);
    assert_section("(untimed)", 2, 800);
    assert_int_equal(value_at(VKP_FAMILY_GPU_BUSY, "*/0.0", 0), 414);
    assert_int_equal(value_at(VKP_FAMILY_GPU_BUSY, "*/0.1", 0), 400);
}

static void both_forms_of_submit_take_many_batches_and_empty_ones(void)
{
    start();
    VkCommandBufferSubmitInfo buffers[] = {{.commandBuffer = two_labels(0)},
                                           {.commandBuffer = two_labels(0)}};
    VkSubmitInfo2 infos[] = {{.commandBufferInfoCount = 2, .pCommandBufferInfos = buffers},
                             {0},
                             {.commandBufferInfoCount = 1, .pCommandBufferInfos = buffers}};
    assert_null(vkQueueSubmit2);
    assert_int_equal(vkQueueSubmit2KHR(program.queue, 3, infos, NULL), VK_SUCCESS);
    assert_int_equal(vkQueueSubmit(program.queue, 0, NULL, NULL), VK_SUCCESS);
    assert_section("b", 3, 900);
    assert_int_equal(submitted("submit"), 2);
}

static void work_that_cannot_hold_queries_is_counted_with_its_reason(void)
{
    start();
    use_queue(FAKE_TRANSFER_FAMILY, 0, 0);
    SUBMIT(two_labels(0));
    use_queue(FAKE_STAMPLESS_FAMILY, 0, 0);
    SUBMIT(two_labels(0));
    use_queue(FAKE_GRAPHICS_FAMILY, 0, VK_COMMAND_POOL_CREATE_PROTECTED_BIT);
    VkProtectedSubmitInfo protection = {VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO, NULL, VK_TRUE};
    submit_chained(&protection, 1, (VkCommandBuffer[]){two_labels(0)});
    assert_int_equal(untimed("unsupported_queue"), 2);
    assert_int_equal(untimed("protected"), 1);
    assert_int_equal(all_dropped(), 0);
    assert_untimed("a", 3);
    assert_int_equal(submitted("dispatch"), 6);
    assert_int_equal(fake.stamps + busy_ns(), 0);
}

static void a_performance_query_stays_first_and_last(void)
{
    start();
    VkQueryPool pool;
    VkQueryPoolCreateInfo info = {.queryType = VK_QUERY_TYPE_PERFORMANCE_QUERY_KHR,
                                  .queryCount = 1};
    vkCreateQueryPool(program.device, &info, NULL, &pool);
    VkCommandBuffer commands = primary(0);
    vkCmdBeginQuery(commands, pool, 0, 0);
    vkCmdDispatch(commands, 8, 1, 1);
    vkCmdEndQuery(commands, pool, 0);
    run(commands);
    assert_section("dispatch", 1, 8);
}

static void a_device_group_gets_longer_masks_in_a_copy_of_the_chain(void)
{
    VkDeviceGroupDeviceCreateInfo two = {VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO, NULL, 2,
                                         NULL};
    start_with(1, &two);
    static const uint32_t both[] = {3, 3}, second[] = {2};
    static const VkDeviceGroupSubmitInfo masks = {VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO,
                                                  .commandBufferCount = 2,
                                                  .pCommandBufferDeviceMasks = both};
    static const VkTimelineSemaphoreSubmitInfo read_only = {
        VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO, .pNext = &masks};
    submit_chained(&read_only, 2, (VkCommandBuffer[]){two_labels(0), two_labels(0)});
    assert_int_equal(busy_ns(), 800);
    assert_int_equal(all_dropped(), 0);

    VkDeviceGroupSubmitInfo elsewhere = {masks.sType, .commandBufferCount = 1,
                                         .pCommandBufferDeviceMasks = second};
    submit_chained(&elsewhere, 1, (VkCommandBuffer[]){two_labels(0)});
    assert_int_equal(busy_ns(), 800);
    assert_int_equal(dropped("other_device"), 1);
}

static void masks_behind_an_unknown_structure_are_left_alone(void)
{
    start();
    VkDeviceGroupSubmitInfo masks = {VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO,
                                     .commandBufferCount = 1,
                                     .pCommandBufferDeviceMasks = &(uint32_t){1}};
    VkBaseInStructure newer = {(VkStructureType)1000999000, (const void *)&masks};
    submit_chained(&newer, 1, (VkCommandBuffer[]){two_labels(0)});
    assert_int_equal(dropped("unknown_structure"), 1);
    assert_untimed("a", 1);
}

static void a_lost_device_is_counted_once_and_its_results_pass_through(void)
{
    start();
    VkCommandBuffer commands = two_labels(SIMULTANEOUS);
    SUBMIT(commands);
    fake.holds_work = true;
    SUBMIT(commands);
    fake.result = VK_ERROR_DEVICE_LOST;
    assert_int_equal(vkQueueWaitIdle(program.queue), VK_ERROR_DEVICE_LOST);
    assert_int_equal(submit_chained(NULL, 1, (VkCommandBuffer[]){two_labels(0)}),
                     VK_ERROR_DEVICE_LOST);
    assert_int_equal(value_at(VKP_FAMILY_DEVICE, "*", VKP_DEVICE_LOST), 1);
    assert_int_equal(dropped("device_lost"), 1);
    assert_int_equal(value_at(VKP_FAMILY_GPU_PENDING, "*/0.0", 0), 0);
    assert_section("a", 1, 100);
    stop();
    assert_int_equal(fake.objects, 0);
}

static void a_failed_submit_counts_nothing_and_can_be_repeated(void)
{
    start();
    VkCommandBuffer commands = two_labels(0);
    fake.result = VK_ERROR_OUT_OF_DEVICE_MEMORY;
    for (int i = 0; i < 50; i++)
        assert_int_equal(submit_chained(NULL, 1, &commands), VK_ERROR_OUT_OF_DEVICE_MEMORY);
    fake.result = VK_SUCCESS;
    SUBMIT(commands);
    assert_section("a", 1, 100);
    assert_int_equal(submitted("submit"), 1);
    assert_int_equal(all_dropped(), 0);
}

static void without_memory_for_queries_the_program_runs_on_and_we_recover(void)
{
    start();
    fake.lacks_query_pools = true;
    SUBMIT(two_labels(0));
    fake.lacks_query_pools = false;
    fake.lacks_memory = true;
    SUBMIT(two_labels(0));
    fake.lacks_memory = false;
    assert_int_equal(dropped("no_queries"), 2);
    assert_int_equal(value_at(VKP_FAMILY_DEVICE, "*", VKP_DEVICE_ALLOCATION_FAILURES), 0);
    SUBMIT(two_labels(0));
    assert_section("a", 1, 100);
}

static void a_device_has_524_288_queries_and_lends_them_again(void)
{
    setenv("VKPULSE_STAMP_BUDGET", "unlimited", 1);
    start();
    for (int i = 0; i < 524288 / 16; i++)
        two_labels(0);
    VkCommandPool full = program.pool;
    use_queue(FAKE_GRAPHICS_FAMILY, 0, 0);
    SUBMIT(two_labels(0));
    assert_int_equal(dropped("no_queries"), 1);
    vkResetCommandPool(program.device, full, VK_COMMAND_POOL_RESET_RELEASE_RESOURCES_BIT);
    SUBMIT(two_labels(0));
    assert_section("a", 1, 100);
    assert_int_equal(fake.query_pools, 512);
    vkDestroyCommandPool(program.device, full, NULL);
    stop();
    assert_int_equal(fake.objects, 0);
}

static void results_that_never_come_are_dropped_and_hold_nothing_up(void)
{
    start();
    VkCommandBuffer commands = two_labels(0);
    fake.loses_copies = true;
    SUBMIT(commands);
    fake.loses_copies = false;
    for (int i = 0; i < 20; i++)
        SUBMIT(commands);
    assert_int_equal(dropped("no_result"), 1);
    assert_section("a", 20, 2000);
}

static void a_queue_that_never_finishes_costs_bounded_memory(void)
{
    start();
    fake.holds_work = true;
    VkCommandBuffer commands = two_labels(SIMULTANEOUS);
    for (int i = 0; i < 2000; i++)
        SUBMIT(commands);
    uint64_t objects = fake.objects;
    for (int i = 0; i < 3000; i++)
        SUBMIT(commands, commands);
    assert_int_equal(fake.objects, objects);
    vkQueueWaitIdle(program.queue);
    assert_int_equal(section("a").calls + dropped("backlog"), 5000);
    assert_int_equal(submitted("dispatch"), 16000);
    fake.holds_work = false;
    uint64_t calls = section("a").calls;
    SUBMIT(commands);
    assert_section("a", calls + 1, (calls + 1) * 100);
}

static void queries_and_command_buffers_are_recycled_and_all_destroyed(void)
{
    start();
    for (int i = 0; i < 3000; i++) {
        SUBMIT(two_labels(0));
        vkDestroyCommandPool(program.device, program.pool, NULL);
        use_queue(FAKE_GRAPHICS_FAMILY, 0, 0);
    }
    assert_int_equal(fake.query_pools, 1);
    assert_true(fake.command_buffers < 3000 + 100);
    stop();
    assert_int_equal(fake.objects, 0);
}

static void *submit_many(void *given)
{
    program = *(struct program *)given;
    VkCommandBuffer commands = primary(0);
    for (int i = 0; i < 500; i++) {
        VkPipeline made = named_pipeline("shared");
        vkCmdBindPipeline(again(commands, 0), VK_PIPELINE_BIND_POINT_COMPUTE, made);
        labelled_dispatch(commands, "work", 10);
        VkCommandBuffer passing = secondary(0);
        vkFreeCommandBuffers(program.device, program.pool, 1, &passing);
        run(commands);
        vkQueueWaitIdle(program.queue);
        vkDestroyPipeline(program.device, made, NULL);
    }
    return NULL;
}

static void threads_queues_devices_and_instances_all_add_up(void)
{
    setenv("VKPULSE_STAMP_BUDGET", "unlimited", 1);
    struct program programs[4];
    pthread_t threads[4];
    for (int i = 0; i < 4; i++) {
        if (i % 2)
            use_queue(FAKE_GRAPHICS_FAMILY, 1, 0);
        else
            start_with(2, NULL);
        programs[i] = program;
    }
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, submit_many, &programs[i]);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    assert_section("work/shared", 2000, 20000);
    assert_int_equal(all_dropped(), 0);
}

static void an_idle_program_s_last_results_arrive_by_themselves(void)
{
    start();
    fake.holds_work = true;
    for (uint64_t round = 1; round <= 2; round++) {
        SUBMIT(two_labels(0));
        fake_run(program.queue);
        while (section("b").calls < round)
            usleep(5000);
    }
    assert_section("b", 2, 600);
}

static void in_forked_child(void)
{
    struct program parent = program;
    two_labels(0);
    vkQueueWaitIdle(program.queue);
    start();
    SUBMIT(two_labels(0));
    assert_section("a", 1, 100);
    program = parent;
    stop();
}

static void a_forked_child_leaves_its_parent_s_device_alone_and_measures_its_own(void)
{
    start();
    VkCommandBuffer commands = two_labels(0);
    SUBMIT(commands, two_labels(0));
    test_join(test_fork(in_forked_child));
    SUBMIT(commands);
    assert_section("a", 3, 300);
}

static void work_still_pending_when_the_device_goes_is_counted(void)
{
    start();
    fake.holds_work = true;
    SUBMIT(two_labels(0));
    stop();
    assert_int_equal(dropped("unfinished"), 1);
}

static void a_sample_ends_between_its_submit_and_its_collection(void)
{
    start();
    for (int i = 0; i < 20; i++) {
        VkCommandBuffer commands = primary(0);
        labelled_dispatch(commands, "short", 1);
        uint64_t before_ns = vkp_now_ns();
        run(commands);
        uint64_t after_ns = vkp_now_ns();
        assert_in_range(section("short").last_end_ns, before_ns, after_ns);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED_TEST(a_narrow_counter_wraps_and_a_tick_is_not_a_nanosecond),
        ISOLATED_TEST(overlapping_batches_are_busy_once),
        ISOLATED_TEST(each_pending_execution_of_one_buffer_gives_its_own_sample),
        ISOLATED_TEST(a_buffer_that_is_recorded_anew_is_not_given_its_old_results),
        ISOLATED_TEST(a_buffer_that_may_race_on_two_queues_is_timed_from_outside),
        ISOLATED_TEST(both_forms_of_submit_take_many_batches_and_empty_ones),
        ISOLATED_TEST(work_that_cannot_hold_queries_is_counted_with_its_reason),
        ISOLATED_TEST(a_performance_query_stays_first_and_last),
        ISOLATED_TEST(a_device_group_gets_longer_masks_in_a_copy_of_the_chain),
        ISOLATED_TEST(masks_behind_an_unknown_structure_are_left_alone),
        ISOLATED_TEST(a_lost_device_is_counted_once_and_its_results_pass_through),
        ISOLATED_TEST(a_failed_submit_counts_nothing_and_can_be_repeated),
        ISOLATED_TEST(without_memory_for_queries_the_program_runs_on_and_we_recover),
        ISOLATED_TEST(a_device_has_524_288_queries_and_lends_them_again),
        ISOLATED_TEST(results_that_never_come_are_dropped_and_hold_nothing_up),
        ISOLATED_TEST(a_queue_that_never_finishes_costs_bounded_memory),
        ISOLATED_TEST(queries_and_command_buffers_are_recycled_and_all_destroyed),
        ISOLATED_TEST(threads_queues_devices_and_instances_all_add_up),
        ISOLATED_TEST(an_idle_program_s_last_results_arrive_by_themselves),
        ISOLATED_TEST(a_forked_child_leaves_its_parent_s_device_alone_and_measures_its_own),
        ISOLATED_TEST(work_still_pending_when_the_device_goes_is_counted),
        ISOLATED_TEST(a_sample_ends_between_its_submit_and_its_collection),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
