/* Pipeline statistics, and turning their feature on. */
#include "tests/unit/gpu/program.h"

static void start_counting(const void *chain)
{
    setenv("VKPULSE_STATISTICS", "1", 1);
    start_with(1, chain);
}

static void each_pass_and_sample_has_its_statistics(void)
{
    start_counting(NULL);
    VkCommandBuffer commands = primary(0), inner = secondary(0);
    vkp_sample_create(program.device, 1, "all");
    vkp_sample_begin(commands, 1);
    begin_pass(commands, 0, 0);
    vkCmdDraw(commands, 3, 1, 0, 0);
    labelled_draw(commands, "label", 30);
    vkCmdEndRendering(commands);
    vkCmdDispatch(inner, 7, 1, 1);
    vkCmdExecuteCommands(commands, 1, (VkCommandBuffer[]){ended(inner)});
    vkp_sample_end(commands, 1);
    run(commands);
    assert_int_equal(section_value("all/" PASS, VKP_GPU_SECTION_VERTICES), 33);
    assert_int_equal(section_value("all/" PASS "/label", VKP_GPU_SECTION_FRAGMENT_INVOCATIONS),
                     5 * 30);
    vkp_sample_result result;
    assert_int_equal(vkp_sample_poll(program.device, 1, &result), VKP_OK);
    assert_true(result.has_statistics);
    assert_int_equal(result.primitives, 2 * 33);
    assert_int_equal(result.compute_invocations, 7);
    assert_int_equal(all_dropped(), 0);
}

static void statistics_give_way_to_the_program_s_own_and_to_mesh_draws(void)
{
    start_counting(NULL);
    VkQueryPool pool;
    VkQueryPoolCreateInfo info = {.queryType = VK_QUERY_TYPE_PIPELINE_STATISTICS, .queryCount = 1};
    vkCreateQueryPool(program.device, &info, NULL, &pool);
    VkCommandBuffer commands = primary(0);
    begin_pass(commands, 0, 0);
    labelled_draw(commands, "before", 1);
    vkCmdDraw(commands, 1, 1, 0, 0);
    vkCmdBeginQuery(commands, pool, 0, 0);
    labelled_draw(commands, "during", 20);
    vkCmdEndQuery(commands, pool, 0);
    labelled_draw(commands, "after", 300);
    vkCmdDraw(commands, 1, 1, 0, 0);
    vkCmdDrawMeshTasksEXT(commands, 1, 1, 1);
    vkCmdEndRendering(commands);
    run(commands);
    assert_int_equal(section_value(PASS "/before", VKP_GPU_SECTION_VERTICES), 1);
    assert_int_equal(section_value(PASS "/after", VKP_GPU_SECTION_VERTICES), 300);
    assert_int_equal(section_value(PASS, VKP_GPU_SECTION_VERTICES), 0);
    assert_int_equal(section_value(PASS, VKP_GPU_SECTION_DRAWS), 6);
    assert_int_equal(dropped("no_statistics"), 2);
}

static const VkPhysicalDeviceFeatures2 no_features = {
    .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};

static void the_feature_is_turned_on_in_a_copy_of_a_read_only_chain(void)
{
    static const VkPhysicalDeviceVulkan12Features first = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .pNext = (void *)&no_features};
    start_counting(&first);
    assert_true(fake.statistics_enabled);
}

static void features_behind_an_unknown_structure_are_left_alone(void)
{
    start_counting(&(VkBaseInStructure){(VkStructureType)1000999000, (const void *)&no_features});
    assert_false(fake.statistics_enabled);
    VkCommandBuffer commands = primary(0);
    labelled_dispatch(commands, "still timed", 4);
    run(commands);
    assert_section("still timed", 1, 4);
}

static void no_feature_is_turned_on_unasked(void)
{
    start();
    assert_false(fake.statistics_enabled);
}

static void video_has_its_own_section_and_no_query_is_active_around_it(void)
{
    setenv("VKPULSE_STATISTICS", "1", 1);
    fake.more_flags = VK_QUEUE_VIDEO_DECODE_BIT_KHR;
    start();
    VkCommandBuffer commands = primary(0);
    vkCmdDispatch(commands, 10, 1, 1);
    vkCmdBeginVideoCodingKHR(commands, NULL);
    vkCmdDecodeVideoKHR(commands, &(VkVideoDecodeInfoKHR){.srcBufferRange = 300});
    run(commands);
    assert_section("dispatch", 1, 10);
    assert_section("video", 1, 300);
    assert_int_equal(submitted("video"), 1);
}

static void with_tile_shading_a_pass_holds_no_query(void)
{
    setenv("VKPULSE_STATISTICS", "1", 1);
    device_extension = "VK_QCOM_tile_shading";
    start();
    VkCommandBuffer commands = primary(0);
    begin_pass(commands, 0, 0);
    ((void (*)(VkCommandBuffer))vkGetDeviceProcAddr(program.device,
                                                    "vkCmdBeginPerTileExecutionQCOM"))(commands);
    labelled_draw(commands, "tile", 30);
    vkCmdEndRendering(commands);
    run(commands);
    assert_section(PASS, 1, 30 + 2 * FAKE_PASS_TICKS);
    assert_untimed(PASS "/tile", 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED_TEST(each_pass_and_sample_has_its_statistics),
        ISOLATED_TEST(statistics_give_way_to_the_program_s_own_and_to_mesh_draws),
        ISOLATED_TEST(the_feature_is_turned_on_in_a_copy_of_a_read_only_chain),
        ISOLATED_TEST(features_behind_an_unknown_structure_are_left_alone),
        ISOLATED_TEST(no_feature_is_turned_on_unasked),
        ISOLATED_TEST(video_has_its_own_section_and_no_query_is_active_around_it),
        ISOLATED_TEST(with_tile_shading_a_pass_holds_no_query),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
