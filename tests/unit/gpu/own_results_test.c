/* Command buffers that time themselves, and those that start to and cannot. */
#include "tests/unit/gpu/program.h"

static VkCommandBuffer labels(int count, uint32_t ticks)
{
    VkCommandBuffer commands = primary(0);
    while (count--)
        labelled_dispatch(commands, "work", ticks);
    return ended(commands);
}

static void a_lone_primary_needs_no_command_buffer_and_no_fence_of_ours(void)
{
    start();
    VkCommandBuffer commands = labels(2, 10);
    for (int i = 0; i < 1000; i++)
        SUBMIT(commands);
    assert_section("work", 2000, 20000);
    assert_int_equal(busy_ns(), 20000);
    assert_int_equal(fake.added_buffers + fake.fences, 0);
    stop();
    assert_int_equal(fake.objects, 0);
}

static void nor_does_it_when_only_submits_are_timed(void)
{
    setenv("VKPULSE_DETAIL", "submit", 1);
    start();
    SUBMIT(labels(2, 10));
    assert_section("submit", 1, 20);
    assert_int_equal(fake.added_buffers, 0);
}

static void past_4096_primaries_the_batch_copies_the_results(void)
{
    start();
    fake.holds_work = true;
    for (uint32_t i = 0; i < 4100; i++) {
        VkCommandBuffer commands = labels(1, i + 1);
        SUBMIT(commands);
        if (i % 1000 == 999)
            vkQueueWaitIdle(program.queue);
    }
    vkQueueWaitIdle(program.queue);
    assert_int_equal(busy_ns(), 4100 * 4101 / 2);
    assert_int_equal(fake.added_buffers, 4);
    stop();
    assert_int_equal(fake.objects, 0);
}

static void an_execution_that_nobody_waited_for_is_collected_before_the_next(void)
{
    start_with(2, NULL);
    fake.holds_work = true;
    VkCommandBuffer commands = labels(1, 10);
    for (uint32_t i = 0; i < 10; i++) {
        use_queue(FAKE_GRAPHICS_FAMILY, i % 2, 0);
        SUBMIT(commands);
        assert_int_equal(section("work").calls, i);
        fake_run(program.queue);
    }
    assert_int_equal(fake.added_buffers + all_dropped(), 0);
}

static void one_that_is_submitted_while_pending_loses_a_sample_and_gives_no_wrong_one(void)
{
    start();
    fake.holds_work = true;
    VkCommandBuffer commands = labels(1, 10);
    for (int i = 0; i < 3; i++)
        SUBMIT(commands);
    vkQueueWaitIdle(program.queue);
    assert_section("work", 2, 20);
    assert_int_equal(dropped("no_result"), 1);
}

static void one_with_many_stamps_is_timed_from_outside(void)
{
    setenv("VKPULSE_STAMP_BUDGET", "unlimited", 1);
    start();
    SUBMIT(labels(15, 10));
    assert_int_equal(fake.added_buffers, 0);
    SUBMIT(labels(16, 10));
    assert_int_equal(fake.added_buffers, 2);
    assert_section("work", 31, 310);
}

static void in_company_it_reads_the_same_and_later_ones_do_not_try(void)
{
    start();
    VkCommandBuffer first = labels(1, 10), second = labels(1, 30);
    SUBMIT(first, second);
    SUBMIT(first);
    assert_section("work", 3, 50);
    assert_int_equal(fake.added_buffers, 2);
    SUBMIT(labels(1, 10));
    assert_int_equal(fake.added_buffers, 4);
    for (int i = 0; i < 64; i++)
        SUBMIT(first);
    SUBMIT(labels(1, 10));
    assert_int_equal(fake.added_buffers, 4);
    assert_int_equal(busy_ns(), 50 + 66 * 10);
}

static void a_simultaneous_one_leaves_only_the_copy_to_its_batch(void)
{
    start();
    fake.holds_work = true;
    VkCommandBuffer commands = primary(SIMULTANEOUS);
    labelled_dispatch(commands, "work", 10);
    ended(commands);
    for (int i = 0; i < 3; i++)
        SUBMIT(commands);
    assert_int_equal(fake.added_buffers, 3);
    SUBMIT(commands, commands);
    vkQueueWaitIdle(program.queue);
    assert_section("work", 5, 50);
    assert_int_equal(busy_ns(), 50);
    assert_int_equal(all_dropped(), 0);
}

static void a_batch_without_work_gets_nothing_and_is_no_company(void)
{
    start();
    VkCommandBuffer opens = primary(0), closes = primary(0);
    begin_label(opens, "around");
    vkCmdEndDebugUtilsLabelEXT(closes);
    SUBMIT(ended(opens), ended(primary(0)));
    SUBMIT(labels(1, 10));
    SUBMIT(ended(closes));
    assert_section("around", 1, 10);
    assert_int_equal(fake.stamps, 2);
    assert_int_equal(fake.added_buffers + all_dropped(), 0);
}

static void batches_without_work_do_not_pile_up_behind_one_that_awaits_a_fence(void)
{
    start();
    VkCommandBuffer first = labels(1, 10), second = labels(1, 10), idle = ended(primary(0));
    SUBMIT(first, second);
    for (int i = 0; i < 2000; i++)
        SUBMIT(idle);
    SUBMIT(first, second);
    assert_section("work", 4, 40);
    assert_int_equal(all_dropped(), 0);
    assert_in_range(fake.fences, 1, 3);
}

static void measuring_goes_on_after_any_number_of_stopped_batches(void)
{
    start();
    VkCommandBuffer first = labels(1, 10), second = labels(1, 10);
    SUBMIT(first, second);
    vkp_stop();
    for (int i = 0; i < 2000; i++)
        SUBMIT(first, second);
    vkp_start();
    SUBMIT(first, second);
    assert_section("work", 4, 40);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED_TEST(a_lone_primary_needs_no_command_buffer_and_no_fence_of_ours),
        ISOLATED_TEST(past_4096_primaries_the_batch_copies_the_results),
        ISOLATED_TEST(nor_does_it_when_only_submits_are_timed),
        ISOLATED_TEST(an_execution_that_nobody_waited_for_is_collected_before_the_next),
        ISOLATED_TEST(one_that_is_submitted_while_pending_loses_a_sample_and_gives_no_wrong_one),
        ISOLATED_TEST(one_with_many_stamps_is_timed_from_outside),
        ISOLATED_TEST(in_company_it_reads_the_same_and_later_ones_do_not_try),
        ISOLATED_TEST(a_simultaneous_one_leaves_only_the_copy_to_its_batch),
        ISOLATED_TEST(a_batch_without_work_gets_nothing_and_is_no_company),
        ISOLATED_TEST(batches_without_work_do_not_pile_up_behind_one_that_awaits_a_fence),
        ISOLATED_TEST(measuring_goes_on_after_any_number_of_stopped_batches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
