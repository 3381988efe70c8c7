#include "collectors/core/frames.h"
#include "collectors/core/track.h"
#include "collectors/cpu/spans.h"
#include "tests/unit/cpu/fake_clock.h"

#include <unistd.h>

static vkp_profile *profile;

static const vkp_profile_process *read_process(void)
{
    vkp_profile_destroy(profile);
    profile = vkp_process_read(&(vkp_read_options){.with_threads = true, .with_trace = true});
    return profile->apps->processes;
}

/* Zeroes if the frame has no such node. */
static vkp_timing timing_in(const vkp_slow_frame *frame, vkp_family family, const char *first,
                            const char *second)
{
    const vkp_node *node =
        vkp_tree_find(frame->tree, &frame->tree->roots[family], first, strlen(first));
    if (node && second)
        node = vkp_tree_find(frame->tree, node, second, strlen(second));
    return node && node->timing ? *node->timing : (vkp_timing){0};
}

static void frames_of(int count, int64_t ns)
{
    for (int i = 0; i < count; i++) {
        vkp_frame_begin();
        spend("work", ns);
        vkp_frame_end();
    }
}

static void *load(void *unused)
{
    spend("load", 2 * MS);
    return unused;
}

static void one_stall_in_ten_thousand_frames_is_found_and_blamed(void)
{
    uint64_t seed = 1;
    for (int frame = 0; frame < 10000; frame++) {
        vkp_frame();
        VKP_SCOPE("update");
        spend("physics", (int64_t)(4 * MS + test_random(&seed, frame == 3210 ? 1 : 8 * MS)));
        spend("audio", frame == 3210 ? 50 * MS : MS);
        if (frame == 3210)
            run_thread(load, NULL);
    }
    const vkp_slow_frame *slowest = read_process()->slow_frames;
    assert_int_equal(slowest->number, 3210);
    assert_int_equal(slowest->duration_ns, 56 * MS);
    assert_true(slowest->complete);
    assert_int_equal(timing_in(slowest, VKP_FAMILY_CPU_SECTION, "update", "audio").self_ns,
                     50 * MS);
    assert_int_equal(timing_in(slowest, VKP_FAMILY_CPU_SECTION, "update", NULL).total_ns, 56 * MS);
    assert_int_equal(timing_in(slowest, VKP_FAMILY_CPU_SECTION, "load", NULL).calls, 1);
    assert_in_range(slowest->next->duration_ns, 12 * MS, 13 * MS);
}

static void a_slow_frame_has_its_waits_its_late_gpu_work_and_the_section_around_its_end(void)
{
    vkp_track *queue = vkp_track_acquire();
    vkp_ref pass =
        vkp_ref_child(vkp_ref_child(vkp_ref_root(VKP_FAMILY_GPU_SECTION), "gpu"), "pass");
    vkp_ref fence = vkp_ref_child(vkp_ref_root(VKP_FAMILY_WAIT), "fence");
    vkp_swapchain window = {0};
    vkp_frames_present(&window, vkp_now_ns());
    for (uint64_t frame = 0; frame < 100; frame++) {
        VKP_SCOPE("render");
        uint64_t start_ns = vkp_now_ns(), duration_ns = frame == 50 ? 80 * MS : 10 * MS;
        pass_ns((int64_t)duration_ns);
        vkp_span_record(fence, start_ns + duration_ns / 2, start_ns + duration_ns);
        if (frame >= 2) /* the result of two frames ago */
            vkp_track_add(queue, pass, &(vkp_timed){vkp_frame_epoch() - 4, start_ns, frame - 2, 0});
        vkp_frames_present(&window, vkp_now_ns());
    }
    const vkp_slow_frame *slowest = read_process()->slow_frames;
    assert_int_equal(timing_in(slowest, VKP_FAMILY_CPU_SECTION, "render", NULL).total_ns, 80 * MS);
    assert_int_equal(timing_in(slowest, VKP_FAMILY_WAIT, "fence", NULL).total_ns, 40 * MS);
    assert_int_equal(timing_in(slowest, VKP_FAMILY_GPU_SECTION, "gpu", "pass").total_ns, 50);
}

static void a_slow_frame_is_incomplete_until_its_gpu_work_is_in_however_late(void)
{
    vkp_track *queue = vkp_track_acquire();
    vkp_ref pass =
        vkp_ref_child(vkp_ref_child(vkp_ref_root(VKP_FAMILY_GPU_SECTION), "gpu"), "pass");
    frames_of(20, 10 * MS);
    vkp_frame_begin();
    uint64_t epoch = vkp_frame_epoch();
    vkp_track_set_pending(queue, epoch);
    spend("work", 80 * MS);
    vkp_frame_end();
    frames_of(8, 10 * MS);
    assert_false(read_process()->slow_frames->complete);

    vkp_track_add(queue, pass, &(vkp_timed){epoch, vkp_now_ns(), 70 * MS, 70 * MS});
    vkp_track_set_pending(queue, epoch + 2);
    frames_of(1, 10 * MS);
    const vkp_slow_frame *slowest = read_process()->slow_frames;
    assert_true(slowest->complete);
    assert_int_equal(timing_in(slowest, VKP_FAMILY_GPU_SECTION, "gpu", "pass").total_ns, 70 * MS);
}

static void gpu_work_is_added_to_a_slow_frame_before_a_busy_ring_has_lost_the_rest(void)
{
    vkp_track *queue = vkp_track_acquire();
    vkp_ref pass =
        vkp_ref_child(vkp_ref_child(vkp_ref_root(VKP_FAMILY_GPU_SECTION), "gpu"), "pass");
    for (int frame = 0; frame < 10; frame++) {
        vkp_frame();
        if (frame)
            vkp_track_add(queue, pass, &(vkp_timed){vkp_frame_epoch() - 2, vkp_now_ns(), MS, MS});
        vkp_track_set_pending(queue, vkp_frame_epoch());
        for (int i = 0; i < 3000; i++)
            spend("tiny", frame == 2 ? 5 : 1);
    }
    const vkp_slow_frame *slowest = read_process()->slow_frames;
    assert_true(slowest->complete);
    assert_int_equal(timing_in(slowest, VKP_FAMILY_CPU_SECTION, "tiny", NULL).calls, 3000);
    assert_int_equal(timing_in(slowest, VKP_FAMILY_GPU_SECTION, "gpu", "pass").total_ns, MS);
}

static void a_frame_ends_where_its_present_begins_however_long_that_takes(void)
{
    vkp_ref present = vkp_ref_child(vkp_ref_root(VKP_FAMILY_WAIT), "present");
    vkp_swapchain window = {0};
    for (uint64_t frame = 0; frame < 20; frame++) {
        spend("update", frame == 10 ? 50 * MS : 2 * MS);
        uint64_t start_ns = vkp_now_ns();
        pass_ns(frame == 10 ? 15 * MS : 1 * MS);
        vkp_span_record(present, start_ns, vkp_now_ns());
        vkp_frames_present(&window, start_ns);
    }
    const vkp_slow_frame *slowest = read_process()->slow_frames;
    assert_int_equal(slowest->duration_ns, 51 * MS);
    assert_int_equal(timing_in(slowest, VKP_FAMILY_CPU_SECTION, "update", NULL).total_ns, 50 * MS);
    assert_int_equal(timing_in(slowest, VKP_FAMILY_WAIT, "present", NULL).total_ns, 1 * MS);
}

static void only_what_lies_within_a_frame_counts(void)
{
    vkp_begin("loop");
    for (int frame = 0; frame < 10; frame++) {
        vkp_begin("present");
        pass_ns(frame == 5 ? 70 * MS : 1 * MS);
        vkp_frame();
        pass_ns(frame == 4 ? 90 * MS : 2 * MS);
        vkp_end();
        pass_ns(4 * MS);
        if (frame == 5)
            VKP_NEXT("later");
    }
    const vkp_slow_frame *slowest = read_process()->slow_frames;
    assert_int_equal(slowest->duration_ns, 164 * MS);
    assert_int_equal(timing_in(slowest, VKP_FAMILY_CPU_SECTION, "loop", "present").total_ns,
                     160 * MS);
    assert_int_equal(timing_in(slowest, VKP_FAMILY_CPU_SECTION, "loop", NULL).self_ns, 4 * MS);
}

static void a_frame_that_overflows_its_ring_says_so(void)
{
    vkp_frame();
    for (int i = 0; i < 10000; i++)
        spend("tiny", 1);
    vkp_frame();
    assert_false(read_process()->slow_frames->complete);
}

static void old_and_discarded_frames_give_up_their_places(void)
{
    frames_of(40, 400 * MS);
    frames_of(1, 150 * MS);
    assert_int_equal(read_process()->slow_frames->next->duration_ns, 400 * MS);
    pass_ns(1800 * SECOND);
    frames_of(16, 60 * MS);
    assert_int_equal(read_process()->slow_frames->duration_ns, 60 * MS);

    vkp_reset(2);
    frames_of(2, 900 * MS);
    frames_of(1, 1 * MS);
    assert_int_equal(read_process()->slow_frames->duration_ns, 1 * MS);
    assert_null(read_process()->slow_frames->next);
}

static void the_latest_frame_times_are_kept_in_order(void)
{
    for (int i = 1; i <= 3000; i++)
        frames_of(1, i);
    const vkp_profile_process *process = read_process();
    assert_int_equal(process->frame_count, 3000);
    assert_int_equal(process->recent_frame_count, 1023);
    for (uint32_t i = 0; i < 1023; i++)
        assert_int_equal(process->recent_frames_ns[i], 3000 - 1022 + i);
}

static void a_trace_has_each_threads_latest_samples(void)
{
    vkp_set_thread_name("main");
    for (int i = 1; i <= 10000; i++)
        spend("work", i);
    uint64_t end_ns = vkp_now_ns();
    run_thread(load, NULL);
    run_thread(load, NULL);

    const vkp_lane *lane = read_process()->lanes;
    assert_string_equal(lane->name, "main");
    assert_int_equal(lane->thread_id, gettid());
    assert_int_equal(lane->event_count, 8191);
    for (uint32_t i = 0; i < 8191; i++)
        assert_int_equal(lane->events[i].duration_ns, 10000 - 8190 + i);
    assert_int_equal(lane->events[8190].end_ns, end_ns);
    assert_string_equal(lane->next->name, "(ended threads)");
    assert_string_equal(lane->next->next->events[0].node->name, "load");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED_TEST(one_stall_in_ten_thousand_frames_is_found_and_blamed),
        ISOLATED_TEST(a_slow_frame_has_its_waits_its_late_gpu_work_and_the_section_around_its_end),
        ISOLATED_TEST(a_slow_frame_is_incomplete_until_its_gpu_work_is_in_however_late),
        ISOLATED_TEST(gpu_work_is_added_to_a_slow_frame_before_a_busy_ring_has_lost_the_rest),
        ISOLATED_TEST(a_frame_ends_where_its_present_begins_however_long_that_takes),
        ISOLATED_TEST(only_what_lies_within_a_frame_counts),
        ISOLATED_TEST(a_frame_that_overflows_its_ring_says_so),
        ISOLATED_TEST(old_and_discarded_frames_give_up_their_places),
        ISOLATED_TEST(the_latest_frame_times_are_kept_in_order),
        ISOLATED_TEST(a_trace_has_each_threads_latest_samples),
    };
    return RUN_ON_BOTH_CLOCKS(tests);
}
