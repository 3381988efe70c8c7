/* Pipelines' names, memory, identity, frames and waits. */
#include "collectors/core/frames.h"
#include "tests/unit/gpu/program.h"

/* A header; OpCapability Shader or Matrix, and Linkage; OpMemoryModel Logical GLSL450. */
static const uint32_t code[2][12] = {
    {0x07230203, 0x10000, 0, 1, 0, 0x20011, 1, 0x20011, 5, 0x3000e, 0, 1},
    {0x07230203, 0x10000, 0, 1, 0, 0x20011, 0, 0x20011, 5, 0x3000e, 0, 1}};

static const VkShaderModuleCreateInfo modules[] = {
    {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = sizeof *code, .pCode = code[0]},
    {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = sizeof *code, .pCode = code[1]}};

static uint32_t children_of(vkp_family family, const char *path)
{
    const vkp_node *parent = node_at(family, path);
    uint32_t count = 0;
    VKP_FOR_EACH_CHILD (child, parent)
        count++;
    return count;
}

static void dispatch_chained(const void *chain, VkPipelineShaderStageCreateInfo stage)
{
    stage.stage = VK_SHADER_STAGE_COMPUTE_BIT;
    VkPipeline made;
    vkCreateComputePipelines(program.device, NULL, 1,
                             &(VkComputePipelineCreateInfo){.pNext = chain, .stage = stage}, NULL,
                             &made);
    VkCommandBuffer commands = primary(0);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, made);
    vkCmdDispatch(commands, 1, 1, 1);
    run(commands);
}

static void dispatch_stage(VkPipelineShaderStageCreateInfo stage)
{
    dispatch_chained(NULL, stage);
}

static void bind_shader_object(VkCommandBuffer commands, VkShaderStageFlagBits stage, int module,
                               const char *name)
{
    VkShaderCreateInfoEXT info = {.stage = stage,
                                  .codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT,
                                  .codeSize = sizeof *code,
                                  .pCode = code[module],
                                  .pName = "main"};
    VkShaderEXT shader;
    ((PFN_vkCreateShadersEXT)vkGetDeviceProcAddr(program.device, "vkCreateShadersEXT"))(
        program.device, 1, &info, NULL, &shader);
    name_object(VK_OBJECT_TYPE_SHADER_EXT, shader, name);
    ((PFN_vkCmdBindShadersEXT)vkGetDeviceProcAddr(program.device, "vkCmdBindShadersEXT"))(
        commands, 1, &stage, &shader);
}

static void one_shader_has_one_name_however_it_reaches_the_driver(void)
{
    start();
    VkShaderModule module;
    vkCreateShaderModule(program.device, &modules[0], NULL, &module);
    dispatch_stage((VkPipelineShaderStageCreateInfo){.module = module, .pName = "main"});
    dispatch_stage((VkPipelineShaderStageCreateInfo){.pNext = &modules[0], .pName = "main"});
    VkCommandBuffer commands = primary(0);
    bind_shader_object(commands, VK_SHADER_STAGE_COMPUTE_BIT, 0, NULL);
    vkCmdDispatch(commands, 1, 1, 1);
    run(commands);
    assert_int_equal(pipeline("*").calls, 3);
    assert_int_equal(children_of(VKP_FAMILY_SHADER, ""), 1);
    assert_int_equal(node_at(VKP_FAMILY_PIPELINE_COMPILE, "")->timing->calls, 3);
    assert_true(vkp_register_shader(code[1], sizeof *code, "by hand"));
    assert_int_equal(children_of(VKP_FAMILY_SHADER, ""), 2);
}

static void code_entry_point_and_constants_each_change_the_name_and_padding_does_not(void)
{
    start();
    dispatch_stage((VkPipelineShaderStageCreateInfo){.pNext = &modules[0], .pName = "main"});
    dispatch_stage((VkPipelineShaderStageCreateInfo){.pNext = &modules[1], .pName = "main"});
    dispatch_stage((VkPipelineShaderStageCreateInfo){.pNext = &modules[0], .pName = "other"});
    const uint32_t data[][2] = {{1, 0}, {2, 0}, {2, 99}};
    for (int i = 0; i < 3; i++) {
        VkSpecializationInfo constants = {1, &(VkSpecializationMapEntry){0, 0, 4}, 8, data[i]};
        dispatch_stage((VkPipelineShaderStageCreateInfo){
            .pNext = &modules[0], .pName = "main", .pSpecializationInfo = &constants});
    }
    assert_int_equal(children_of(VKP_FAMILY_GPU_PIPELINE, "*"), 5);
}

static VkPipeline graphics_pipeline(const void *chain, uint32_t count,
                                    const VkPipelineShaderStageCreateInfo *stages)
{
    VkPipeline made;
    VkGraphicsPipelineCreateInfo info = {.pNext = chain, .stageCount = count, .pStages = stages};
    vkCreateGraphicsPipelines(program.device, NULL, 1, &info, NULL, &made);
    return made;
}

static void whole_linked_and_unlinked_graphics_shaders_share_a_name(void)
{
    setenv("VKPULSE_DETAIL", "draw", 1);
    start();
    const VkPipelineShaderStageCreateInfo stages[] = {
        {.pNext = &modules[0], .stage = VK_SHADER_STAGE_VERTEX_BIT, .pName = "main"},
        {.pNext = &modules[1], .stage = VK_SHADER_STAGE_FRAGMENT_BIT, .pName = "main"}};
    const void *nowhere = (void *)8;
    VkPipeline libraries[3];
    for (uint32_t i = 0; i < 3; i++) {
        VkGraphicsPipelineLibraryCreateInfoEXT part = {
            VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT, NULL, 1u << i};
        libraries[i] = graphics_pipeline(&part, 1, i ? &stages[i - 1] : nowhere);
    }
    VkPipelineLibraryCreateInfoKHR link = {VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR, NULL,
                                           3, libraries};
    VkPipeline pipelines[] = {graphics_pipeline(NULL, 2, stages),
                              graphics_pipeline(&link, 1, nowhere)};
    VkCommandBuffer commands = primary(0);
    begin_pass(commands, 0, 0);
    for (int i = 0; i < 2; i++) {
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipelines[i]);
        vkCmdDraw(commands, 10, 1, 0, 0);
        bind_shader_object(commands, VK_SHADER_STAGE_VERTEX_BIT, 0, NULL);
        bind_shader_object(commands, VK_SHADER_STAGE_FRAGMENT_BIT, 1, i ? "water" : NULL);
        vkCmdDraw(commands, 1, 1, 0, 0);
    }
    vkCmdEndRendering(commands);
    run(commands);
    assert_int_equal(pipeline("*").total_ns, 21);
    assert_int_equal(pipeline("water").total_ns, 1);
}

static void memory_is_followed_by_heap_and_failures_are_counted(void)
{
    start();
    VkDeviceMemory memory[3];
    for (uint32_t i = 0; i < 3; i++)
        vkAllocateMemory(
            program.device,
            &(VkMemoryAllocateInfo){.allocationSize = 100 << i, .memoryTypeIndex = i / 2}, NULL,
            &memory[i]);
    vkFreeMemory(program.device, memory[0], NULL);
    vkFreeMemory(program.device, VK_NULL_HANDLE, NULL);
    fake.lacks_memory = true;
    assert_int_equal(vkAllocateMemory(program.device, &(VkMemoryAllocateInfo){0}, NULL, memory),
                     VK_ERROR_OUT_OF_DEVICE_MEMORY);
    assert_int_equal(value_at(VKP_FAMILY_MEMORY, "*/0 (device)", 0), 200);
    assert_int_equal(value_at(VKP_FAMILY_MEMORY, "*/1 (host)", 0), 400);
    assert_int_equal(value_at(VKP_FAMILY_MEMORY_BUDGET, "*/0 (device)", 0), fake.budget_bytes);
    assert_int_equal(value_at(VKP_FAMILY_MEMORY_BUDGET, "*/1 (host)", 0), 1 << 20);
    assert_int_equal(value_at(VKP_FAMILY_DEVICE, "*", VKP_DEVICE_ALLOCATION_FAILURES), 1);
    stop();
    assert_int_equal(value_at(VKP_FAMILY_MEMORY, "*/1 (host)", 0), 0);
}

static void identical_gpus_are_told_apart_by_their_uuids(void)
{
    start();
    start();
    assert_int_equal(children_of(VKP_FAMILY_DEVICE_INFO, ""), 1);
    assert_int_equal(
        value_at(VKP_FAMILY_DEVICE_INFO, "*/fake/*/ab000000-0000-0000-0000-000000000000", 0), 1);
    fake.uuid_end = 1;
    start();
    assert_int_equal(children_of(VKP_FAMILY_DEVICE_INFO, ""), 2);
}

static void presents_are_frames_and_a_second_window_does_not_double_them(void)
{
    start();
    VkSwapchainKHR swapchains[] = {(VkSwapchainKHR)8, (VkSwapchainKHR)16};
    for (int i = 0; i < 10; i++)
        vkQueuePresentKHR(program.queue,
                          &(VkPresentInfoKHR){.swapchainCount = 2, .pSwapchains = swapchains});
    assert_int_equal(vkp_frame_epoch(), 2 * 10 - 1);
    vkDestroySwapchainKHR(program.device, swapchains[0], NULL);
    vkQueuePresentKHR(program.queue,
                      &(VkPresentInfoKHR){.swapchainCount = 1, .pSwapchains = &swapchains[1]});
    assert_int_equal(vkp_frame_epoch(), 2 * 11 - 1);
    assert_int_equal(submitted("present"), 11);
    assert_int_equal(node_at(VKP_FAMILY_FRAME, "")->timing->calls, 9 + 1);
    assert_int_equal(node_at(VKP_FAMILY_SECONDARY_FRAME, "")->timing->calls, 9);
    assert_int_equal(node_at(VKP_FAMILY_WAIT, "present")->timing->calls, 11);
}

static void submit_work(void)
{
    VkCommandBuffer commands = primary(0);
    labelled_dispatch(commands, "work", 7);
    run(commands);
}

static bool first_frame_is_complete(void)
{
    vkp_profile *profile = vkp_process_read(&(vkp_read_options){.with_threads = true});
    const vkp_slow_frame *frame = profile->apps->processes->slow_frames;
    while (frame->number)
        frame = frame->next;
    bool complete = frame->complete;
    vkp_profile_destroy(profile);
    return complete;
}

static void a_frame_is_incomplete_while_its_queue_has_yet_to_give_any_result(void)
{
    start();
    fake.holds_work = true;
    present();
    submit_work();
    present();
    assert_false(first_frame_is_complete());
    vkQueueWaitIdle(program.queue);
    present();
    assert_true(first_frame_is_complete());
}

static void a_frame_is_incomplete_behind_work_from_before_the_first_frame(void)
{
    start();
    submit_work();
    fake.holds_work = true;
    submit_work();
    present();
    submit_work();
    present();
    assert_false(first_frame_is_complete());
}

static void a_function_that_the_driver_lacks_stays_null(void)
{
    start();
    assert_null(vkGetDeviceProcAddr(program.device, "vkCmdTraceRaysKHR"));
    assert_null(vkGetInstanceProcAddr(program.instance, "vkCmdTraceRaysKHR"));
    assert_ptr_equal(vkGetDeviceProcAddr(program.device, "vkMapMemory"),
                     fake_proc_addr(NULL, "vkMapMemory"));
}

static void dispatch_binary(uintptr_t key, const VkShaderModuleCreateInfo *module)
{
    VkPipelineBinaryKHR binary = (VkPipelineBinaryKHR)key;
    dispatch_chained(
        &(VkPipelineBinaryInfoKHR){VK_STRUCTURE_TYPE_PIPELINE_BINARY_INFO_KHR, NULL, 1, &binary},
        (VkPipelineShaderStageCreateInfo){.pNext = module, .pName = "main"});
}

static void a_pipeline_from_binaries_goes_by_their_keys_unless_its_code_is_given(void)
{
    start();
    dispatch_binary(1, NULL);
    dispatch_binary(2, NULL);
    dispatch_binary(1, NULL);
    assert_int_equal(children_of(VKP_FAMILY_GPU_PIPELINE, "*"), 2);
    assert_int_equal(pipeline("*").calls, 2);
    dispatch_binary(3, &modules[0]);
    dispatch_stage((VkPipelineShaderStageCreateInfo){.pNext = &modules[0], .pName = "main"});
    assert_int_equal(children_of(VKP_FAMILY_GPU_PIPELINE, "*"), 3);
}

static void code_that_cannot_be_read_still_tells_pipelines_apart(void)
{
    start();
    for (uint32_t word = 1; word <= 3; word++) {
        VkShaderModuleCreateInfo info = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                         .codeSize = sizeof word, .pCode = &word};
        VkShaderModule module;
        vkCreateShaderModule(program.device, &info, NULL, &module);
        dispatch_stage((VkPipelineShaderStageCreateInfo){.module = module, .pName = "main"});
        dispatch_stage((VkPipelineShaderStageCreateInfo){.pNext = &info, .pName = "main"});
    }
    assert_int_equal(children_of(VKP_FAMILY_GPU_PIPELINE, "*"), 3);
}

static void binding_a_shader_group_binds_its_pipeline(void)
{
    setenv("VKPULSE_DETAIL", "draw", 1);
    start();
    VkCommandBuffer commands = primary(0);
    begin_pass(commands, 0, 0);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, named_pipeline("plain"));
    vkCmdDraw(commands, 10, 1, 0, 0);
    vkCmdBindPipelineShaderGroupNV(commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                                   named_pipeline("grouped"), 1);
    vkCmdDraw(commands, 20, 1, 0, 0);
    vkCmdEndRendering(commands);
    run(commands);
    assert_int_equal(pipeline("plain").total_ns, 10);
    assert_int_equal(pipeline("grouped").total_ns, 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED_TEST(one_shader_has_one_name_however_it_reaches_the_driver),
        ISOLATED_TEST(code_entry_point_and_constants_each_change_the_name_and_padding_does_not),
        ISOLATED_TEST(whole_linked_and_unlinked_graphics_shaders_share_a_name),
        ISOLATED_TEST(memory_is_followed_by_heap_and_failures_are_counted),
        ISOLATED_TEST(identical_gpus_are_told_apart_by_their_uuids),
        ISOLATED_TEST(presents_are_frames_and_a_second_window_does_not_double_them),
        ISOLATED_TEST(a_frame_is_incomplete_while_its_queue_has_yet_to_give_any_result),
        ISOLATED_TEST(a_frame_is_incomplete_behind_work_from_before_the_first_frame),
        ISOLATED_TEST(a_function_that_the_driver_lacks_stays_null),
        ISOLATED_TEST(a_pipeline_from_binaries_goes_by_their_keys_unless_its_code_is_given),
        ISOLATED_TEST(code_that_cannot_be_read_still_tells_pipelines_apart),
        ISOLATED_TEST(binding_a_shader_group_binds_its_pipeline),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
