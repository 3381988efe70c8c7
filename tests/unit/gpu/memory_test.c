/*
 * Memory stays flat however long a program runs. The sanitisers' heaps do not say what they hold.
 */
#include "tests/unit/gpu/program.h"

#include <malloc.h>

static size_t bytes_in_use(void)
{
    return mallinfo2().uordblks + mallinfo2().hblkhd + vkp_process_segment()->header->used_bytes;
}

/* A tenth of a byte for each step would show. */
static void assert_flat(void (*step)(void), size_t steps)
{
    start();
    size_t early = 0;
    for (size_t i = 0; i < steps; i++) {
        step();
        early = i == steps / 2 ? bytes_in_use() : early;
    }
    assert_true(early > vkp_process_segment()->header->used_bytes);
    assert_in_range(bytes_in_use(), 0, early + steps / 20);
    assert_int_equal(submitted("dispatch"), steps);
    assert_int_equal(all_dropped(), 0);
}

static void record_and_submit(void)
{
    static VkCommandBuffer commands;
    commands = commands ? again(commands, 0) : primary(0);
    labelled_dispatch(commands, "work", 1);
    run(commands);
}

static void make_use_and_destroy(void)
{
    VkPipeline made = named_pipeline("passing");
    VkCommandBuffer commands = primary(0);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, made);
    labelled_dispatch(commands, "work", 1);
    run(commands);
    vkDestroyPipeline(program.device, made, NULL);
    vkDestroyCommandPool(program.device, program.pool, NULL);
    use_queue(FAKE_GRAPHICS_FAMILY, 0, 0);
}

static void over_a_million_submits(void)
{
    assert_flat(record_and_submit, 1000000);
}

static void over_100_000_command_buffers_and_pipelines(void)
{
    assert_flat(make_use_and_destroy, 100000);
}

static void destroyed_samples_leave_little_behind(void)
{
    start();
    size_t before = bytes_in_use();
    for (uint64_t id = 0; id < VKP_SAMPLES_MAX; id++)
        assert_int_equal(vkp_sample_create(program.device, id, "sample"), VKP_OK);
    for (uint64_t id = 0; id < VKP_SAMPLES_MAX; id++)
        vkp_sample_destroy(program.device, id);
    assert_in_range(bytes_in_use() - before, 0, 512 * VKP_SAMPLES_MAX);
}

static void over_5000_devices(void)
{
    size_t early = 0;
    for (int i = 0; i < 5000; i++) {
        start();
        VkCommandBuffer commands = primary(0);
        labelled_dispatch(commands, "work", 1);
        run(commands);
        stop();
        early = i == 2500 ? bytes_in_use() : early;
    }
    assert_in_range(bytes_in_use(), 0, early + 2500);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED_TEST(over_a_million_submits),
        ISOLATED_TEST(destroyed_samples_leave_little_behind),
        ISOLATED_TEST(over_5000_devices),
        ISOLATED_TEST(over_100_000_command_buffers_and_pipelines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
