/* The parts of the C API together, on the fake driver. */
#include "tests/unit/gpu/program.h"
#include "tests/unit/spirv/synthetic.h"

#include <stdio.h>

static void open_label(void *commands, const char *name)
{
    begin_label(commands, name);
}

static void close_label(void *commands)
{
    vkCmdEndDebugUtilsLabelEXT(commands);
}

static void sections_that_are_mirrored_as_debug_labels_get_gpu_times_under_their_paths(void)
{
    start();
    VkCommandBuffer commands = primary(0);
    vkp_mirror labels = {open_label, close_label, commands};
    vkp_set_mirror(&labels);
    VKP_BEGIN("post");
    VKP_BEGIN("blur");
    vkCmdDispatch(commands, 20, 1, 1);
    VKP_NEXT("tone");
    vkCmdDispatch(commands, 3, 1, 1);
    VKP_END();
    VKP_END();
    run(commands);
    vkp_stats cpu, gpu;
    assert_true(vkp_lookup("post/blur", &cpu, &gpu));
    assert_int_equal(cpu.calls, 1);
    assert_int_equal(gpu.total_ns, 20);
    assert_section("post", 1, 23);
}

static void more_queries_are_made_without_disturbing_those_that_are_in_use(void)
{
    start();
    fake.holds_work = true;
    uint64_t count = 0;
    while (fake.query_pools < 3) {
        VkCommandBuffer commands = primary(0);
        for (int i = 0; i < 100; i++) {
            assert_int_equal(vkp_sample_create(program.device, ++count, "sample"), VKP_OK);
            vkp_sample_begin(commands, count);
            vkCmdDispatch(commands, (uint32_t)count, 1, 1);
            vkp_sample_end(commands, count);
        }
        run(commands);
    }
    fake_run(program.queue);
    for (uint64_t id = 1; id <= count; id++) {
        vkp_sample_result result;
        vkp_sample_info info;
        assert_int_equal(vkp_sample_poll(program.device, id, &result), VKP_OK);
        assert_int_equal(result.duration_ns, id);
        assert_int_equal(vkp_sample_describe(program.device, id, &info), VKP_OK);
        assert_int_equal(info.executions, 1);
    }
    assert_int_equal(fake.waits, 0);
}

static void a_periodic_report_has_the_executed_opcodes(void)
{
    vkp_words code = synthetic_module(0, 0, 0);
    assert_true(vkp_spirv_register(7, "empty", code.at, code.count * sizeof *code.at));
    free(code.at);
    assert_true(vkp_spirv_add_opcodes(7, &(vkp_spirv_opcode){SpvOpReturn, 42}, 1));
    assert_true(vkp_report_every(test_path("report"), 3600));

    char text[4096] = "";
    FILE *file = fopen(test_path("report"), "r");
    assert_true(fread(text, 1, sizeof text - 1, file));
    fclose(file);
    assert_non_null(strstr(text, "42  empty\n"));
    assert_non_null(strstr(text, "42    OpReturn\n"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED_TEST(sections_that_are_mirrored_as_debug_labels_get_gpu_times_under_their_paths),
        ISOLATED_TEST(more_queries_are_made_without_disturbing_those_that_are_in_use),
        ISOLATED_TEST(a_periodic_report_has_the_executed_opcodes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
