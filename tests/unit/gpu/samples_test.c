/* The sections and samples of <vkpulse/vulkan.h>. */
#include "tests/unit/gpu/program.h"

#include <sys/mman.h>

#define assert_ok(call) assert_int_equal(call, VKP_OK)

static vkp_sample_info info_of(uint64_t id)
{
    vkp_sample_info info;
    assert_ok(vkp_sample_describe(program.device, id, &info));
    return info;
}

static vkp_sample_result result_of(uint64_t id)
{
    vkp_sample_result result;
    assert_ok(vkp_sample_poll(program.device, id, &result));
    return result;
}

static vkp_status poll(uint64_t id)
{
    return vkp_sample_poll(program.device, id, &(vkp_sample_result){0});
}

static void sample_dispatch(VkCommandBuffer commands, uint64_t id, uint32_t ticks)
{
    assert_ok(vkp_sample_create(program.device, id, "sample"));
    assert_ok(vkp_sample_begin(commands, id));
    vkCmdDispatch(commands, ticks, 1, 1);
    assert_ok(vkp_sample_end(commands, id));
}

static void a_sample_goes_through_its_states_and_polling_never_waits(void)
{
    start();
    fake.holds_work = true;
    VkCommandBuffer commands = primary(0);
    assert_ok(vkp_sample_create(program.device, 0, "outer"));
    assert_int_equal(info_of(0).state, VKP_SAMPLE_INITIALISED);
    assert_ok(vkp_sample_begin(commands, 0));
    assert_int_equal(info_of(0).state, VKP_SAMPLE_STARTED);
    assert_ptr_equal(info_of(0).commands, commands);
    assert_false(info_of(0).valid);
    vkCmdDispatch(commands, 5, 1, 1);
    sample_dispatch(commands, UINT64_MAX, 30);
    assert_ok(vkp_sample_end(commands, 0));
    run(commands);
    assert_int_equal(poll(0), VKP_NOT_READY);
    assert_int_equal(info_of(0).state, VKP_SAMPLE_PENDING);
    assert_true(info_of(0).valid && info_of(0).closed && !info_of(0).continued);

    fake_run(program.queue);
    vkp_sample_result outer = result_of(0);
    assert_true(outer.has_time && !outer.has_statistics);
    assert_int_equal(outer.duration_ns, 35);
    assert_int_equal(outer.dispatches, 2);
    assert_int_equal(result_of(UINT64_MAX).duration_ns, 30);
    assert_int_equal(info_of(0).state, VKP_SAMPLE_COLLECTED);
    assert_int_equal(poll(0), VKP_NOT_READY);
    assert_section("outer/sample", 1, 30);
    assert_int_equal(fake.waits, 0);
}

static void a_continued_sample_waits_for_a_late_piece_and_leaves_out_the_gaps(void)
{
    start_with(2, NULL);
    VkQueue first_queue = program.queue;
    VkCommandBuffer first = primary(0), last = primary(0);
    assert_ok(vkp_sample_create(program.device, 1, "pieces"));
    assert_ok(vkp_sample_begin(first, 1));
    vkCmdDispatch(first, 3, 1, 1);
    assert_ok(vkp_sample_pause(first, 1));
    assert_true(info_of(1).valid && !info_of(1).closed);
    vkCmdDispatch(first, 1000, 1, 1);
    assert_ok(vkp_sample_continue(last, 1));
    vkCmdDispatch(last, 40, 1, 1);
    assert_ok(vkp_sample_end(last, 1));

    use_queue(FAKE_GRAPHICS_FAMILY, 1, 0);
    run(last);
    assert_int_equal(poll(1), VKP_NOT_READY);
    program.queue = first_queue;
    run(first);
    assert_int_equal(result_of(1).duration_ns, 43);
    assert_true(info_of(1).continued);
    assert_section("pieces", 1, 43);
}

static void a_sample_in_a_secondary_has_a_result_for_each_execution(void)
{
    start();
    VkCommandBuffer inner = secondary(SIMULTANEOUS), commands = primary(0);
    sample_dispatch(inner, 1, 9);
    vkCmdExecuteCommands(commands, 3, (VkCommandBuffer[]){ended(inner), inner, inner});
    run(commands);
    assert_true(info_of(1).secondary);
    for (uint64_t i = 0; i < 3; i++) {
        vkp_sample_result result = result_of(1);
        assert_int_equal(result.execution, i);
        assert_int_equal(result.duration_ns, 9);
    }
    assert_int_equal(poll(1), VKP_NOT_READY);
}

static void unpolled_results_give_way_to_newer_ones(void)
{
    start();
    VkCommandBuffer commands = primary(0);
    sample_dispatch(commands, 1, 9);
    ended(commands);
    for (int i = 0; i < 100; i++)
        SUBMIT(commands);
    assert_int_equal(result_of(1).execution, 100 - VKP_SAMPLE_RESULTS_MAX);
    assert_section("sample", 100, 900);
}

static void samples_are_timed_at_submit_detail_too(void)
{
    setenv("VKPULSE_DETAIL", "submit", 1);
    start();
    VkCommandBuffer before = primary(0), commands = primary(0), after = primary(0);
    vkCmdDispatch(before, 100, 1, 1);
    sample_dispatch(commands, 1, 9);
    vkCmdDispatch(after, 100, 1, 1);
    SUBMIT(ended(before), ended(commands), ended(after));
    assert_int_equal(result_of(1).duration_ns, 9);
    assert_section("submit", 1, 209);
}

static void a_sample_that_cannot_be_timed_says_so(void)
{
    start();
    VkCommandBuffer commands = primary(0);
    begin_pass(commands, 0, 3);
    assert_ok(vkp_sample_create(program.device, 1, "eyes"));
    assert_ok(vkp_sample_begin(commands, 1));
    vkCmdDraw(commands, 3, 1, 0, 0);
    assert_ok(vkp_sample_end(commands, 1));
    vkCmdEndRendering(commands);
    run(commands);
    vkp_sample_result result = result_of(1);
    assert_false(result.has_time);
    assert_int_equal(result.draws, 1);
}

static void any_piece_that_is_left_open_or_discarded_makes_a_sample_invalid(void)
{
    start();
    VkCommandBuffer first = primary(0), last = primary(0);
    assert_ok(vkp_sample_create(program.device, 1, "left open"));
    assert_ok(vkp_sample_begin(first, 1));
    assert_ok(vkp_sample_pause(first, 1));
    assert_ok(vkp_sample_continue(last, 1));
    vkCmdDispatch(last, 4, 1, 1);
    SUBMIT(ended(first), ended(last));
    assert_int_equal(poll(1), VKP_ERROR_INVALID);
    assert_false(info_of(1).valid);
    assert_int_equal(section("left open").calls, 0);

    sample_dispatch(again(first, 0), 2, 1);
    again(ended(first), 0);
    assert_int_equal(poll(2), VKP_ERROR_INVALID);
}

static void an_execution_that_never_becomes_whole_is_counted_as_dropped(void)
{
    start();
    VkCommandBuffer first = primary(0), last = primary(0);
    for (uint64_t id = 1; id <= 2; id++) {
        assert_ok(vkp_sample_create(program.device, id, "pieces"));
        assert_ok(vkp_sample_begin(first, id));
        vkCmdDispatch(first, 3, 1, 1);
        assert_ok(vkp_sample_pause(first, id));
    }
    assert_ok(vkp_sample_continue(last, 1));
    assert_ok(vkp_sample_end(last, 1));
    SUBMIT(ended(first), ended(last));
    for (int i = 0; i < VKP_SAMPLE_RESULTS_MAX + 4; i++)
        SUBMIT(first);
    assert_int_equal(poll(1), VKP_ERROR_INVALID);
    assert_section("pieces", 1, 3);
    assert_int_equal(dropped("unfinished"), 20 + 21);

    assert_ok(vkp_sample_create(program.device, 3, "only paused"));
    assert_ok(vkp_sample_begin(again(first, 0), 3));
    assert_ok(vkp_sample_pause(first, 3));
    run(first);
    stop();
    assert_int_equal(dropped("unfinished"), 20 + 21 + 1);
}

static void a_sample_that_is_continued_for_ever_runs_out_of_room(void)
{
    start();
    VkCommandBuffer commands = primary(0);
    assert_ok(vkp_sample_create(program.device, 1, "all frames"));
    for (int piece = 0; piece < VKP_SAMPLE_PIECES_MAX; piece++) {
        assert_ok(piece ? vkp_sample_continue(commands, 1) : vkp_sample_begin(commands, 1));
        assert_ok(vkp_sample_pause(commands, 1));
        run(commands);
        again(commands, 0);
    }
    assert_int_equal(vkp_sample_continue(commands, 1), VKP_ERROR_NO_ROOM);
    assert_int_equal(poll(1), VKP_ERROR_INVALID);
}

static void a_sample_may_be_destroyed_while_pending_and_its_id_used_again(void)
{
    start();
    fake.holds_work = true;
    VkCommandBuffer old = primary(0), fresh = primary(0);
    sample_dispatch(old, 1, 5);
    run(old);
    assert_ok(vkp_sample_destroy(program.device, 1));
    sample_dispatch(fresh, 1, 70);
    run(fresh);
    vkQueueWaitIdle(program.queue);
    assert_int_equal(result_of(1).duration_ns, 70);
    stop();
}

static void misuse_returns_an_error_and_records_nothing(void)
{
    start();
    VkCommandBuffer commands = primary(0), other = primary(0);
    assert_ok(vkp_sample_create(program.device, 1, "outer"));
    assert_ok(vkp_sample_create(program.device, 2, NULL));
    assert_int_equal(vkp_sample_create(program.device, 1, "twice"), VKP_ERROR_ID_IN_USE);
    assert_int_equal(vkp_sample_create(NULL, 3, "x"), VKP_ERROR_UNKNOWN_OBJECT);
    assert_int_equal(vkp_sample_begin(NULL, 1), VKP_ERROR_UNKNOWN_OBJECT);
    assert_int_equal(vkp_sample_begin((VkCommandBuffer) & (void *){&other}, 1),
                     VKP_ERROR_UNKNOWN_OBJECT);
    assert_int_equal(vkp_sample_begin(commands, 3), VKP_ERROR_UNKNOWN_ID);
    assert_int_equal(vkp_sample_destroy(program.device, 3), VKP_ERROR_UNKNOWN_ID);
    assert_int_equal(vkp_sample_poll(program.device, 1, NULL), VKP_ERROR_ARGUMENT);
    assert_ok(vkp_sample_begin(commands, 1));
    assert_ok(vkp_sample_begin(commands, 2));
    vkCmdDispatch(commands, 1, 1, 1);
    assert_int_equal(vkp_sample_begin(commands, 1), VKP_ERROR_STATE);
    assert_int_equal(vkp_sample_continue(commands, 1), VKP_ERROR_STATE);
    assert_int_equal(vkp_sample_end(commands, 1), VKP_ERROR_STATE);
    assert_int_equal(vkp_sample_end(other, 2), VKP_ERROR_STATE);
    assert_int_equal(vkp_gpu_begin(commands), VKP_ERROR_STATE);
    assert_int_equal(vkp_gpu_end(commands), VKP_ERROR_STATE);
    vkCmdDispatch(commands, 1, 1, 1);
    assert_ok(vkp_sample_end(commands, 2));
    assert_ok(vkp_sample_end(commands, 1));
    run(commands);
    assert_int_equal(vkp_sample_begin(commands, 1), VKP_ERROR_NOT_RECORDING);
    assert_int_equal(fake.stamps, 2);
    assert_int_equal(result_of(1).duration_ns, 2);
}

static void a_reset_ends_the_recording_so_that_no_stamp_follows_it(void)
{
    start();
    VkCommandBuffer commands = primary(0);
    assert_ok(vkp_sample_create(program.device, 1, "abandoned"));
    assert_ok(vkp_sample_begin(commands, 1));
    vkCmdDispatch(commands, 1, 1, 1);
    vkResetCommandPool(program.device, program.pool, 0);
    assert_int_equal(vkp_sample_end(commands, 1), VKP_ERROR_NOT_RECORDING);
    assert_int_equal(poll(1), VKP_ERROR_INVALID);

    VKP_SCOPE("abandoned");
    assert_ok(vkp_gpu_begin(again(commands, 0)));
    vkCmdDispatch(commands, 1, 1, 1);
    vkResetCommandBuffer(commands, 0);
    assert_int_equal(vkp_gpu_end(commands), VKP_ERROR_NOT_RECORDING);
    sample_dispatch(again(commands, 0), 2, 7);
    run(commands);
    assert_int_equal(result_of(2).duration_ns, 7);
}

static void a_reset_invalidates_the_samples_that_had_not_run_and_no_others(void)
{
    start();
    fake.holds_work = true;
    VkCommandBuffer submitted = primary(0), abandoned = primary(0), inner = secondary(0);
    sample_dispatch(submitted, 1, 7);
    sample_dispatch(abandoned, 2, 1);
    sample_dispatch(inner, 3, 1);
    vkCmdExecuteCommands(abandoned, 1, (VkCommandBuffer[]){ended(inner)});
    ended(abandoned);
    run(submitted);
    fake_run(program.queue);
    vkResetCommandPool(program.device, program.pool, 0);
    assert_int_equal(result_of(1).duration_ns, 7);
    assert_int_equal(info_of(1).state, VKP_SAMPLE_COLLECTED);
    assert_int_equal(poll(2), VKP_ERROR_INVALID);
    assert_int_equal(poll(3), VKP_ERROR_INVALID);
}

/* A queue's results are taken in order, and our copy may run after the program's semaphore. */
static void a_reset_spares_a_sample_whose_results_are_late(void)
{
    start();
    VkCommandBuffer earlier = primary(0), commands = primary(0), inner = secondary(0);
    vkCmdDispatch(earlier, 1, 1, 1);
    fake.loses_copies = true;
    run(earlier);
    fake.loses_copies = false;
    sample_dispatch(commands, 1, 7);
    sample_dispatch(inner, 2, 9);
    vkCmdExecuteCommands(commands, 1, (VkCommandBuffer[]){ended(inner)});
    run(commands);
    vkResetCommandPool(program.device, program.pool, 0);
    assert_int_equal(poll(1), VKP_NOT_READY);
    for (int i = 0; i < 10; i++) {
        vkCmdDispatch(again(earlier, 0), 1, 1, 1);
        run(earlier);
    }
    assert_int_equal(result_of(1).duration_ns, 7);
    assert_int_equal(result_of(2).duration_ns, 9);
}

static void a_secondary_that_goes_before_its_primary_has_run_invalidates_its_samples(void)
{
    start();
    VkCommandBuffer inner[] = {secondary(0), secondary(0)}, commands = primary(0);
    for (uint64_t id = 0; id < 2; id++) {
        sample_dispatch(inner[id], id, 1);
        ended(inner[id]);
    }
    vkCmdExecuteCommands(commands, 2, inner);
    vkFreeCommandBuffers(program.device, program.pool, 1, &inner[0]);
    assert_int_equal(poll(0), VKP_ERROR_INVALID);
    again(inner[1], 0);
    assert_int_equal(poll(1), VKP_ERROR_INVALID);
}

static void the_memory_of_a_destroyed_command_buffer_or_device_is_not_read(void)
{
    start();
    void *unmapped = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_int_equal(vkp_gpu_end(unmapped), VKP_ERROR_UNKNOWN_OBJECT);
    assert_int_equal(vkp_sample_destroy(unmapped, 1), VKP_ERROR_UNKNOWN_OBJECT);

    VkCommandBuffer commands = primary(0);
    sample_dispatch(commands, 1, 1);
    run(commands);
    stop();
    assert_int_equal(vkp_gpu_end(commands), VKP_ERROR_UNKNOWN_OBJECT);
    assert_int_equal(vkp_sample_destroy(program.device, 1), VKP_ERROR_UNKNOWN_OBJECT);
}

static void a_scope_that_is_recorded_while_stopped_is_timed_once_measuring_starts(void)
{
    start();
    vkp_stop();
    VkCommandBuffer commands = primary(0);
    {
        VKP_SCOPE("load");
        VKP_GPU_SCOPE(commands, "blur");
        vkCmdDispatch(commands, 20, 1, 1);
    }
    run(commands);
    vkp_start();
    SUBMIT(commands);
    assert_section("load/blur", 1, 20);
    vkp_stats cpu, gpu;
    assert_true(vkp_lookup("load/blur", &cpu, &gpu));
    assert_int_equal(cpu.calls, 0);
    assert_int_equal(total_at(VKP_FAMILY_TIMING_ERROR, ""), 0);
}

static void a_piece_that_is_lost_in_a_backlog_invalidates_its_sample(void)
{
    start();
    fake.holds_work = true;
    VkCommandBuffer filler = primary(SIMULTANEOUS), first = primary(0), last = primary(0);
    vkCmdDispatch(filler, 1, 1, 1);
    ended(filler);
    assert_ok(vkp_sample_create(program.device, 1, "pieces"));
    assert_ok(vkp_sample_begin(first, 1));
    vkCmdDispatch(first, 3, 1, 1);
    assert_ok(vkp_sample_pause(first, 1));
    assert_ok(vkp_sample_continue(last, 1));
    vkCmdDispatch(last, 40, 1, 1);
    assert_ok(vkp_sample_end(last, 1));
    assert_ok(vkp_sample_create(program.device, 2, "whole"));
    assert_ok(vkp_sample_begin(last, 2));
    assert_ok(vkp_sample_end(last, 2));
    run(first);
    for (int i = 0; i < 1023; i++)
        SUBMIT(filler);
    run(last);
    vkQueueWaitIdle(program.queue);
    assert_int_equal(dropped("backlog"), 1);
    assert_int_equal(poll(1), VKP_ERROR_INVALID);
    assert_int_equal(poll(2), VKP_ERROR_INVALID);
}

static void a_scope_has_one_path_with_both_times(void)
{
    start();
    VkCommandBuffer commands = primary(0);
    {
        VKP_SCOPE("record");
        begin_label(commands, "a label is not in the path");
        VKP_GPU_SCOPE(commands, "blur");
        vkCmdDispatch(commands, 20, 1, 1);
        {
            VKP_GPU_SCOPE(commands, "rows");
            vkCmdDispatch(commands, 3, 1, 1);
        }
    }
    vkCmdEndDebugUtilsLabelEXT(commands);
    run(commands);
    vkp_stats cpu, gpu;
    assert_true(vkp_lookup("record/blur", &cpu, &gpu));
    assert_int_equal(cpu.calls, 1);
    assert_int_equal(gpu.total_ns, 23);
    assert_section("record/blur/rows", 1, 3);
}

static void a_command_buffer_from_behind_our_back_is_passed_on_and_timed_from_outside(void)
{
    start();
    VkCommandBufferAllocateInfo info = {.commandPool = program.pool, .commandBufferCount = 1};
    VkCommandBuffer commands;
    ((PFN_vkAllocateCommandBuffers)fake_proc_addr(NULL, "vkAllocateCommandBuffers"))(
        program.device, &info, &commands);
    labelled_dispatch(again(commands, 0), "unseen", 6);
    assert_int_equal(vkp_gpu_end(commands), VKP_ERROR_UNKNOWN_OBJECT);
    run(commands);
    assert_int_equal(busy_ns(), 6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED_TEST(a_sample_goes_through_its_states_and_polling_never_waits),
        ISOLATED_TEST(a_continued_sample_waits_for_a_late_piece_and_leaves_out_the_gaps),
        ISOLATED_TEST(a_sample_in_a_secondary_has_a_result_for_each_execution),
        ISOLATED_TEST(unpolled_results_give_way_to_newer_ones),
        ISOLATED_TEST(samples_are_timed_at_submit_detail_too),
        ISOLATED_TEST(a_sample_that_cannot_be_timed_says_so),
        ISOLATED_TEST(any_piece_that_is_left_open_or_discarded_makes_a_sample_invalid),
        ISOLATED_TEST(an_execution_that_never_becomes_whole_is_counted_as_dropped),
        ISOLATED_TEST(a_sample_that_is_continued_for_ever_runs_out_of_room),
        ISOLATED_TEST(a_sample_may_be_destroyed_while_pending_and_its_id_used_again),
        ISOLATED_TEST(misuse_returns_an_error_and_records_nothing),
        ISOLATED_TEST(a_reset_ends_the_recording_so_that_no_stamp_follows_it),
        ISOLATED_TEST(a_reset_invalidates_the_samples_that_had_not_run_and_no_others),
        ISOLATED_TEST(a_reset_spares_a_sample_whose_results_are_late),
        ISOLATED_TEST(a_secondary_that_goes_before_its_primary_has_run_invalidates_its_samples),
        ISOLATED_TEST(the_memory_of_a_destroyed_command_buffer_or_device_is_not_read),
        ISOLATED_TEST(a_scope_that_is_recorded_while_stopped_is_timed_once_measuring_starts),
        ISOLATED_TEST(a_piece_that_is_lost_in_a_backlog_invalidates_its_sample),
        ISOLATED_TEST(a_scope_has_one_path_with_both_times),
        ISOLATED_TEST(a_command_buffer_from_behind_our_back_is_passed_on_and_timed_from_outside),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
