/* What becomes a section, and what time it gets. */
#include "tests/unit/gpu/program.h"

#include <stdio.h>

static void neighbours_share_stamps_and_partition_their_parent(void)
{
    start();
    VkCommandBuffer commands = primary(0);
    begin_label(commands, "frame");
    labelled_dispatch(commands, "one", 100);
    labelled_dispatch(commands, "two", 200);
    labelled_dispatch(commands, "four", 400);
    vkCmdEndDebugUtilsLabelEXT(commands);
    run(commands);
    assert_section("frame", 1, 700);
    assert_int_equal(section("frame").self_ns, 0);
    assert_section("frame/one", 1, 100);
    assert_section("frame/two", 1, 200);
    assert_section("frame/four/dispatch", 1, 400);
    assert_int_equal(section_value("frame", VKP_GPU_SECTION_DISPATCHES), 3);
    assert_int_equal(busy_ns(), 700);
    assert_int_equal(fake.stamps, 4);
    assert_int_equal(fake.waits + all_dropped(), 0);
}

static void a_program_without_labels_gets_a_time_for_each_pipeline(void)
{
    start();
    VkPipeline blur = named_pipeline("blur"), scale = named_pipeline("scale");
    VkCommandBuffer commands = primary(0);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, blur);
    vkCmdDispatch(commands, 10, 1, 1);
    vkCmdPipelineBarrier(commands, 0, 0, 0, 0, NULL, 0, NULL, 0, NULL);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, blur);
    vkCmdDispatch(commands, 20, 1, 1);
    vkCmdFillBuffer(commands, NULL, 0, 7, 0);
    vkCmdDispatch(commands, 1, 1, 1);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, scale);
    vkCmdDispatch(commands, 50, 1, 1);
    vkDestroyPipeline(program.device, blur, NULL);
    run(commands);
    assert_section("blur", 2, 31);
    assert_section("transfer", 1, 7);
    assert_int_equal(pipeline("blur").total_ns, 31);
    assert_int_equal(pipeline("scale").total_ns, 50);
    assert_int_equal(submitted("dispatch"), 4);
    assert_int_equal(submitted("barrier"), 1);
}

static void a_label_across_submits_sums_its_pieces_and_not_the_gaps(void)
{
    start();
    VkCommandBuffer first = primary(0), middle = primary(0), last = primary(0);
    vkCmdDispatch(first, 1000, 1, 1);
    begin_label(first, "long");
    vkCmdDispatch(first, 1, 1, 1);
    vkCmdDispatch(middle, 20, 1, 1);
    vkCmdDispatch(last, 300, 1, 1);
    vkCmdEndDebugUtilsLabelEXT(last);
    SUBMIT(ended(first), ended(middle));
    assert_int_equal(section("long").calls, 0);
    run(last);
    assert_section("long", 1, 321);
    assert_int_equal(busy_ns(), 1321);
}

static void queue_labels_enclose_submits_and_may_overlap_other_labels(void)
{
    start();
    fake.holds_work = true;
    VkCommandBuffer opens = primary(0), closes = primary(0);
    begin_label(opens, "inner");
    vkCmdDispatch(opens, 5, 1, 1);
    vkCmdDispatch(closes, 60, 1, 1);
    vkCmdEndDebugUtilsLabelEXT(closes);
    begin_queue_label("outer");
    run(opens);
    vkQueueEndDebugUtilsLabelEXT(program.queue);
    run(closes);
    vkQueueWaitIdle(program.queue);
    assert_section("outer", 1, 5);
    assert_section("outer/inner", 1, 65);
}

static void a_queue_label_that_is_never_ended_gives_way_to_its_namesake(void)
{
    start();
    VkCommandBuffer commands = primary(0);
    labelled_dispatch(commands, "node", 3);
    ended(commands);
    begin_queue_label("outer");
    for (int i = 0; i < 300; i++) {
        begin_queue_label("token");
        SUBMIT(commands);
    }
    for (int i = 0; i < 300; i++)
        vkQueueEndDebugUtilsLabelEXT(program.queue);
    assert_section("outer/token", 300, 900);
    assert_section("outer/token/node", 300, 900);
    assert_int_equal(section("outer").calls + all_dropped(), 0);
    vkQueueEndDebugUtilsLabelEXT(program.queue);
    assert_section("outer", 1, 900);
}

static void record_two_pipelines_in_a_pass(void)
{
    start();
    VkCommandBuffer commands = primary(0);
    begin_pass(commands, 0, 0);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, named_pipeline("sky"));
    vkCmdDraw(commands, 10, 1, 0, 0);
    vkCmdDraw(commands, 10, 1, 0, 0);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, named_pipeline("trees"));
    labelled_draw(commands, "forest", 70);
    vkCmdEndRendering(commands);
    run(commands);
    assert_int_equal(busy_ns(), 100);
    assert_int_equal(submitted("draw"), 3);
    assert_int_equal(all_dropped(), 0);
}

static void submit_detail_times_only_batches(void)
{
    setenv("VKPULSE_DETAIL", "submit", 1);
    record_two_pipelines_in_a_pass();
    assert_section("submit", 1, 100);
    assert_int_equal(value_at(VKP_FAMILY_DETAIL_MODE, "submit", 0), 1);
    assert_null(node_at(VKP_FAMILY_GPU_SECTION, "*/submit/*"));
    assert_int_equal(fake.stamps, 2);
}

static void pass_detail_times_passes_and_labels(void)
{
    record_two_pipelines_in_a_pass();
    assert_section(PASS, 1, 100);
    assert_section(PASS "/forest", 1, 70);
    assert_int_equal(section_value(PASS, VKP_GPU_SECTION_DRAWS), 3);
    assert_null(node_at(VKP_FAMILY_GPU_PIPELINE, "*/*"));
}

static void draw_detail_attributes_draws_to_pipelines(void)
{
    setenv("VKPULSE_DETAIL", "draw", 1);
    record_two_pipelines_in_a_pass();
    assert_section(PASS "/sky", 1, 20);
    assert_int_equal(pipeline("trees").total_ns, 70);
    assert_int_equal(section(PASS).self_ns, 2 * FAKE_PASS_TICKS);
}

static void a_tiled_gpu_gets_no_time_inside_a_pass(void)
{
    setenv("VKPULSE_DETAIL", "draw", 1);
    fake.vendor = FAKE_VENDOR_TILED;
    record_two_pipelines_in_a_pass();
    assert_section(PASS, 1, 100);
    assert_section(PASS "/(untimed)", 1, 100);
    assert_untimed(PASS "/forest", 1);
    assert_int_equal(section_value(PASS "/forest", VKP_GPU_SECTION_UNTIMED_NS), 0);
    assert_int_equal(pipeline("(untimed)").total_ns, 100);
    assert_int_equal(untimed("inside_pass"), 3);
}

static void a_multiview_pass_is_timed_from_outside(void)
{
    start();
    VkCommandBuffer commands = primary(0);
    begin_pass(commands, 0, 3);
    labelled_draw(commands, "eyes", 30);
    vkCmdEndRendering(commands);
    run(commands);
    assert_section(PASS, 1, 40);
    assert_untimed(PASS "/eyes", 1);
    assert_int_equal(untimed("multiview"), 1);
}

static void a_suspended_pass_is_one_sample_with_nothing_before_its_resumption(void)
{
    start();
    VkCommandBuffer first = primary(SIMULTANEOUS), empty = primary(0), last = primary(SIMULTANEOUS);
    begin_pass(first, VK_RENDERING_SUSPENDING_BIT, 0);
    labelled_draw(first, "near", 100);
    vkCmdEndRendering(first);
    begin_label(first, "between");
    vkCmdEndDebugUtilsLabelEXT(last);
    begin_pass(last, VK_RENDERING_RESUMING_BIT, 0);
    vkCmdDraw(last, 200, 1, 0, 0);
    vkCmdEndRendering(last);
    SUBMIT(ended(first), ended(empty), ended(last), first, last);
    assert_section(PASS, 2, 2 * (300 + 4 * FAKE_PASS_TICKS));
    assert_section(PASS "/near", 2, 200);
    assert_int_equal(submitted("render_pass"), 2);
}

static void secondaries_count_once_for_each_execution(void)
{
    start();
    VkCommandBuffer once = secondary(0), often = secondary(SIMULTANEOUS), commands = primary(0);
    labelled_dispatch(once, "a", 1);
    labelled_dispatch(once, "b", 2);
    labelled_dispatch(often, "often", 40);
    vkCmdExecuteCommands(commands, 4, (VkCommandBuffer[]){ended(often), ended(once), often, often});
    vkCmdPipelineBarrier(commands, 0, 0, 0, 0, NULL, 0, NULL, 0, NULL);
    run(commands);
    SUBMIT(commands);
    assert_section("a", 2, 2);
    assert_section("b", 2, 4);
    assert_section("often", 6, 240);
    assert_int_equal(submitted("dispatch"), 10);
}

static void a_secondary_that_repeats_in_a_pass_is_timed_from_outside(void)
{
    start();
    VkCommandBuffer once = secondary(CONTINUES_PASS),
                    often = secondary(CONTINUES_PASS | SIMULTANEOUS);
    labelled_draw(once, "once", 7);
    labelled_draw(often, "often", 40);
    VkCommandBuffer commands = primary(0);
    begin_pass(commands, VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT, 0);
    vkCmdExecuteCommands(commands, 3, (VkCommandBuffer[]){ended(once), ended(often), often});
    vkCmdEndRendering(commands);
    run(commands);
    assert_section(PASS, 1, 97);
    assert_section(PASS "/once", 1, 7);
    assert_untimed(PASS "/often", 2);
    assert_section(PASS "/(untimed)", 1, 80 + FAKE_PASS_TICKS);
    assert_int_equal(untimed("simultaneous_use"), 2);
}

static void a_render_pass_goes_by_its_debug_name_and_its_subpasses_keep_their_rules(void)
{
    start();
    VkRenderPassCreateInfo info = {.subpassCount = 1, .pSubpasses = &(VkSubpassDescription){0}};
    VkRenderPassBeginInfo begin = {0};
    vkCreateRenderPass(program.device, &info, NULL, &begin.renderPass);
    name_object(VK_OBJECT_TYPE_RENDER_PASS, begin.renderPass, "shadows");
    VkCommandBuffer commands = primary(0);
    vkCmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
    labelled_draw(commands, "inline", 3);
    vkCmdNextSubpass(commands, VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS);
    begin_label(commands, "no stamp here");
    vkCmdEndDebugUtilsLabelEXT(commands);
    vkCmdEndRenderPass(commands);
    run(commands);
    assert_section("shadows", 1, 13);
    assert_section("shadows/inline", 1, 3);
    assert_untimed("shadows/no stamp here", 1);
}

static void stray_and_endless_labels_harm_nothing_else(void)
{
    start();
    VkCommandBuffer commands = primary(0);
    vkCmdEndDebugUtilsLabelEXT(commands);
    for (int i = 0; i < 200; i++)
        begin_label(commands, "deep");
    vkCmdFillBuffer(commands, NULL, 0, 9, 0);
    for (int i = 0; i < 200; i++)
        vkCmdEndDebugUtilsLabelEXT(commands);
    labelled_dispatch(commands, NULL, 4);
    run(commands);
    assert_int_equal(value_at(VKP_FAMILY_TIMING_ERROR, "unmatched_end", 0), 1);
    assert_int_equal(dropped("too_deep"), 200 - (VKP_DEPTH_MAX - 3));
    assert_section("deep", 1, 9);
    assert_section("(unnamed)", 1, 4);
}

static void pipelines_are_timed_under_labels_that_never_end(void)
{
    setenv("VKPULSE_DETAIL", "draw", 1);
    setenv("VKPULSE_STAMP_BUDGET", "unlimited", 1);
    start();
    VkPipeline blur = named_pipeline("blur"), sky = named_pipeline("sky");
    for (int frame = 0; frame < 200; frame++) {
        VkCommandBuffer commands = primary(0);
        begin_label(commands, "frame");
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, blur);
        vkCmdDispatch(commands, 7, 1, 1);
        begin_pass(commands, 0, 0);
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, sky);
        labelled_draw(commands, "inside", 3);
        vkCmdEndRendering(commands);
        run(commands);
    }
    assert_int_equal(pipeline("blur").total_ns, 200 * 7);
    assert_int_equal(pipeline("sky").total_ns, 200 * 3);
}

static void labels_with_frame_numbers_join_other_and_keep_the_total(void)
{
    setenv("VKPULSE_STAMP_BUDGET", "unlimited", 1);
    start();
    VkCommandBuffer commands = primary(0);
    for (int frame = 0; frame < 40000; frame++) {
        char name[32];
        snprintf(name, sizeof name, "frame %d", frame);
        labelled_dispatch(again(commands, 0), name, 3);
        run(commands);
    }
    const vkp_node *device = node_at(VKP_FAMILY_GPU_SECTION, "*");
    uint64_t total_ns = 0;
    VKP_FOR_EACH_CHILD (child, device)
        total_ns += child->timing->total_ns;
    assert_int_equal(total_ns, 3 * 40000);
    assert_true(section("(other)").calls > 20000);
}

static void stopping_ends_gpu_measuring_and_keeps_labels_paired(void)
{
    start();
    VkCommandBuffer whole = primary(0), opens = primary(0), closes = primary(0);
    labelled_dispatch(whole, "whole", 10);
    begin_label(opens, "cut");
    vkCmdDispatch(opens, 1, 1, 1);
    labelled_dispatch(closes, "inside", 5);
    vkCmdEndDebugUtilsLabelEXT(closes);
    run(whole);
    vkp_stop();
    SUBMIT(whole, ended(opens));
    vkp_start();
    SUBMIT(ended(closes), whole);
    assert_section("whole", 2, 20);
    assert_untimed("cut", 0);
    assert_section("cut/inside", 1, 5);
    assert_int_equal(submitted("dispatch"), 3);
    assert_int_equal(busy_ns(), 25);
    assert_int_equal(all_dropped(), 0);
}

static void a_wait_for_events_is_no_part_of_a_pipelines_time(void)
{
    start();
    VkCommandBuffer commands = primary(0);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, named_pipeline("kernel"));
    vkCmdDispatch(commands, 10, 1, 1);
    vkCmdWaitEvents(commands, 500, NULL, 1, 1, 0, NULL, 0, NULL, 0, NULL);
    vkCmdDispatch(commands, 20, 1, 1);
    run(commands);
    assert_section("kernel", 2, 30);
    assert_int_equal(busy_ns(), 530);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED_TEST(neighbours_share_stamps_and_partition_their_parent),
        ISOLATED_TEST(a_program_without_labels_gets_a_time_for_each_pipeline),
        ISOLATED_TEST(a_label_across_submits_sums_its_pieces_and_not_the_gaps),
        ISOLATED_TEST(queue_labels_enclose_submits_and_may_overlap_other_labels),
        ISOLATED_TEST(a_queue_label_that_is_never_ended_gives_way_to_its_namesake),
        ISOLATED_TEST(submit_detail_times_only_batches),
        ISOLATED_TEST(pass_detail_times_passes_and_labels),
        ISOLATED_TEST(draw_detail_attributes_draws_to_pipelines),
        ISOLATED_TEST(a_tiled_gpu_gets_no_time_inside_a_pass),
        ISOLATED_TEST(a_multiview_pass_is_timed_from_outside),
        ISOLATED_TEST(a_suspended_pass_is_one_sample_with_nothing_before_its_resumption),
        ISOLATED_TEST(secondaries_count_once_for_each_execution),
        ISOLATED_TEST(a_secondary_that_repeats_in_a_pass_is_timed_from_outside),
        ISOLATED_TEST(a_render_pass_goes_by_its_debug_name_and_its_subpasses_keep_their_rules),
        ISOLATED_TEST(stray_and_endless_labels_harm_nothing_else),
        ISOLATED_TEST(pipelines_are_timed_under_labels_that_never_end),
        ISOLATED_TEST(labels_with_frame_numbers_join_other_and_keep_the_total),
        ISOLATED_TEST(stopping_ends_gpu_measuring_and_keeps_labels_paired),
        ISOLATED_TEST(a_wait_for_events_is_no_part_of_a_pipelines_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
