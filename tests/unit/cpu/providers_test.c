#include "tests/unit/cpu/fake_clock.h"

#include <string.h>

/* A device whose result for token N is N nanoseconds, and which has finished or not. */
static vkp_poll_result answer = VKP_POLL_READY;

static vkp_poll_result poll_device(void *user, uint64_t token, uint64_t *duration_ns)
{
    assert_ptr_equal(user, &answer);
    *duration_ns = token;
    return token ? answer : VKP_POLL_LOST;
}

static vkp_stats gpu_stats(const char *path)
{
    vkp_stats stats;
    vkp_lookup(path, NULL, &stats);
    return stats;
}

static void attached(vkp_provider *provider, const char *name, uint64_t token)
{
    vkp_begin(name);
    assert_true(vkp_provider_attach(provider, token));
    pass_ns(1);
    vkp_end();
}

static void late_times_nest_under_the_sections_paths(void)
{
    vkp_provider *gl = vkp_provider_create("OpenGL", poll_device, &answer);
    answer = VKP_POLL_PENDING;
    vkp_begin("scene");
    vkp_provider_attach(gl, 1000);
    attached(gl, "shadows", 300);
    vkp_begin("unattached");
    attached(gl, "sky", 50);
    vkp_end();
    vkp_end();
    assert_int_equal(gpu_stats("scene").calls, 0);

    answer = VKP_POLL_READY;
    assert_int_equal(gpu_stats("scene").total_ns, 1000);
    assert_int_equal(gpu_stats("scene").self_ns, 650);
    assert_int_equal(gpu_stats("scene/unattached/sky").total_ns, 50);
    vkp_snapshot *snapshot = vkp_snapshot_take(VKP_ALL_THREADS);
    const vkp_section *shadows = vkp_snapshot_find(snapshot, VKP_TREE, "scene/shadows");
    assert_string_equal(shadows->device, "OpenGL");
    assert_int_equal(shadows->cpu.total_ns, 1);
    assert_int_equal(shadows->gpu.total_ns, 300);
    vkp_snapshot_free(snapshot);
}

static void frames_whose_results_are_out_do_not_lower_the_average(void)
{
    vkp_provider *gl = vkp_provider_create("OpenGL", poll_device, &answer);
    for (int frame = 0; frame < 204; frame++) {
        vkp_frame_begin();
        answer = frame < 200 ? VKP_POLL_READY : VKP_POLL_PENDING;
        attached(gl, "draw", 40);
        vkp_frame_end();
    }
    assert_int_equal(gpu_stats("draw").calls, 200);
    assert_near(gpu_stats("draw").ns_per_frame, 40, 0);
}

static void *attach_and_leave(void *provider)
{
    attached(provider, "orphan", 5);
    return NULL;
}

static void lost_results_are_counted_and_the_queue_is_bounded(void)
{
    vkp_provider *cuda = vkp_provider_create("CUDA", poll_device, &answer);
    attached(cuda, "kernel", 0);
    vkp_providers_poll();
    run_thread(attach_and_leave, cuda);
    assert_int_equal(count_of("provider_lost"), 2);

    answer = VKP_POLL_PENDING;
    uint64_t accepted = 0;
    for (int i = 0; i < 10000; i++) {
        VKP_SCOPE("kernel");
        accepted += vkp_provider_attach(cuda, 1);
    }
    answer = VKP_POLL_READY;
    assert_int_equal(accepted, 4096);
    assert_int_equal(gpu_stats("kernel").calls, accepted);
    assert_int_equal(count_of("provider_lost"), 2 + 10000 - accepted);
}

static void attaching_needs_a_measured_section_and_happens_once(void)
{
    vkp_provider *gl = vkp_provider_create("OpenGL", poll_device, &answer);
    assert_null(vkp_provider_create("none", NULL, NULL));
    assert_false(vkp_provider_attach(gl, 1));
    VKP_SCOPE("outer");
    assert_false(vkp_provider_attach(NULL, 1));
    assert_true(vkp_provider_attach(gl, 1));
    assert_false(vkp_provider_attach(gl, 1));
    vkp_stop();
    VKP_SCOPE("stopped");
    assert_false(vkp_provider_attach(gl, 1));
}

static void log_begin(void *log, const char *name)
{
    stpcpy(stpcpy(strchr(log, '\0'), name), "(");
    pass_ns(1000);
}

static void log_end(void *log)
{
    stpcpy(strchr(log, '\0'), ")");
    pass_ns(1000);
}

static void a_mirror_sees_balanced_pairs_and_is_not_timed(void)
{
    char log[64] = "";
    vkp_mirror mirror = {log_begin, log_end, log};
    vkp_begin("before");
    vkp_set_mirror(&mirror);
    VKP_BEGIN("a/b");
    spend("c", 1);
    VKP_NEXT("d");
    vkp_set_mirror(NULL);
    spend("unseen", 2);
    VKP_END();
    vkp_end();
    assert_string_equal(log, "a/b(c())d()");
    assert_int_equal(stats_of("before/a\\/b/c").total_ns, 1);
    assert_int_equal(stats_of("before/d").total_ns, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED_TEST(late_times_nest_under_the_sections_paths),
        ISOLATED_TEST(frames_whose_results_are_out_do_not_lower_the_average),
        ISOLATED_TEST(lost_results_are_counted_and_the_queue_is_bounded),
        ISOLATED_TEST(attaching_needs_a_measured_section_and_happens_once),
        ISOLATED_TEST(a_mirror_sees_balanced_pairs_and_is_not_timed),
    };
    return RUN_ON_BOTH_CLOCKS(tests);
}
