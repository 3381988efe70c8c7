#include "profile/bound/bound.h"
#include "tests/unit/test.h"

typedef struct shares {
    uint64_t frames, busy, fence, acquire, second_queue, cpu; /* of a lifetime of 100 */
} shares;

static vkp_node *child(vkp_tree *tree, vkp_node *parent, const char *name)
{
    return vkp_tree_child(tree, parent, name, strlen(name), 1);
}

static void add_time(vkp_tree *tree, vkp_node *node, uint64_t total_ns)
{
    vkp_tree_add_timing(tree, node, &(vkp_timing){.calls = 1, .total_ns = total_ns});
}

static vkp_bound bound_of(shares given)
{
    vkp_tree *tree = vkp_tree_create();
    vkp_node *device = child(tree, &tree->roots[VKP_FAMILY_GPU_BUSY], "gpu");
    vkp_tree_add_values(tree, child(tree, device, "0.0"), &given.busy, 1);
    vkp_tree_add_values(tree, child(tree, device, "1.0"), &given.second_queue, 1);
    add_time(tree, &tree->roots[VKP_FAMILY_FRAME], given.frames);
    add_time(tree, child(tree, &tree->roots[VKP_FAMILY_WAIT], "fence"), given.fence);
    add_time(tree, child(tree, &tree->roots[VKP_FAMILY_WAIT], "acquire"), given.acquire);
    vkp_tree_add_values(tree, child(tree, &tree->roots[VKP_FAMILY_CPU_TIME], "user"), &given.cpu,
                        1);
    vkp_bound bound = vkp_bound_of(&(vkp_app){.elapsed_ns = 100, .tree = tree});
    vkp_tree_destroy(tree);
    return bound;
}

#define assert_bound(expected, ...) \
    assert_string_equal(vkp_bound_name(bound_of((shares){__VA_ARGS__}).by), expected)

static void a_full_queue_or_the_longer_turn_means_the_gpu(void)
{
    assert_bound("gpu", .frames = 100, .busy = 95, .acquire = 70);
    assert_bound("gpu", .busy = 60, .fence = 60);
}

static void queues_that_take_turns_add_up_but_those_that_nobody_waits_for_do_not(void)
{
    assert_bound("gpu", .busy = 45, .second_queue = 45, .fence = 95);
    assert_bound("cpu", .busy = 45, .second_queue = 45, .fence = 5);
}

static void work_outside_the_frames_is_not_a_share_of_them(void)
{
    assert_bound("cpu", .frames = 5, .busy = 5, .fence = 5);
    assert_bound("cpu", .frames = 2, .busy = 4, .fence = 4);
    assert_bound("presentation", .frames = 12, .busy = 18, .acquire = 85);
}

static void waiting_with_an_idle_gpu_means_presentation_if_it_presents(void)
{
    assert_bound("presentation", .frames = 100, .busy = 20, .acquire = 70);
    assert_bound("presentation", .frames = 100, .busy = 20, .fence = 70, .acquire = 1);
    assert_bound("presentation", .frames = 100, .busy = 55, .fence = 90, .acquire = 1);
    assert_bound("cpu", .busy = 20, .fence = 70);
    assert_bound("cpu", .frames = 100, .busy = 10, .fence = 4 * 10); /* on four threads */
}

static void otherwise_it_is_the_cpu_and_without_gpu_work_unknown(void)
{
    assert_bound("cpu", .frames = 100, .busy = 60, .acquire = 5);
    assert_bound("cpu", .frames = 100, .busy = 30, .fence = 30);
    assert_bound("unknown", .frames = 100);
}

static void an_app_that_neither_runs_nor_waits_in_vulkan_is_idle(void)
{
    assert_bound("idle", .busy = 5, .fence = 5, .cpu = 2);
    assert_bound("cpu", .busy = 5, .fence = 5, .cpu = 90);
    assert_bound("cpu", .busy = 30, .fence = 30, .cpu = 40);
    assert_bound("gpu", .busy = 95, .cpu = 1);
    assert_bound("unknown", .cpu = 1);
}

static void a_second_window_does_not_halve_the_shares(void)
{
    assert_bound("gpu", .frames = 190, .busy = 90);
}

static void the_numbers_behind_it_are_given(void)
{
    vkp_bound bound = bound_of((shares){90, 40, 7, 3, 20, 11});
    assert_int_equal(bound.elapsed_ns, 100);
    assert_int_equal(bound.gpu_busy_ns, 40);
    assert_int_equal(bound.gpu_wait_ns, 7);
    assert_int_equal(bound.present_wait_ns, 3);
    assert_int_equal(bound.cpu_ns, 11);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED_TEST(a_full_queue_or_the_longer_turn_means_the_gpu),
        ISOLATED_TEST(queues_that_take_turns_add_up_but_those_that_nobody_waits_for_do_not),
        ISOLATED_TEST(work_outside_the_frames_is_not_a_share_of_them),
        ISOLATED_TEST(waiting_with_an_idle_gpu_means_presentation_if_it_presents),
        ISOLATED_TEST(otherwise_it_is_the_cpu_and_without_gpu_work_unknown),
        ISOLATED_TEST(an_app_that_neither_runs_nor_waits_in_vulkan_is_idle),
        ISOLATED_TEST(a_second_window_does_not_halve_the_shares),
        ISOLATED_TEST(the_numbers_behind_it_are_given),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
