/* Several windows or threads with frames, of which one series is the process's. */
#include "collectors/core/frames.h"
#include "collectors/core/tidier.h"
#include "exporter/formats/causes.h"
#include "profile/archive.h"
#include "tests/unit/cpu/fake_clock.h"

#include <semaphore.h>
#include <stdlib.h>

#define TICK (10 * MS)

static vkp_swapchain first, second;

static vkp_stats secondary(void)
{
    vkp_profile *profile = vkp_process_read(&(vkp_read_options){0});
    const vkp_timing *timing = profile->apps->tree->roots[VKP_FAMILY_SECONDARY_FRAME].timing;
    vkp_stats stats = {.calls = timing ? timing->calls : 0, .max_ns = timing ? timing->max_ns : 0};
    vkp_profile_destroy(profile);
    return stats;
}

/* Each window presents at every so many ticks, or never for zero. */
static void run_ticks(int count, int first_every, int second_every)
{
    for (int tick = 0; tick < count; tick++) {
        if (first_every && tick % first_every == 0)
            vkp_frames_present(&first, vkp_now_ns());
        if (second_every && tick % second_every == 0)
            vkp_frames_present(&second, vkp_now_ns());
        spend("tick", TICK);
    }
}

static uint64_t orders;

static void present_in_those_orders(void)
{
    for (int tick = 0; tick <= 1000; tick++) {
        bool swapped = tick < 6 ? orders >> tick & 1 : test_random(&orders, 2);
        vkp_frames_present(swapped ? &second : &first, vkp_now_ns());
        vkp_frames_present(swapped ? &first : &second, vkp_now_ns());
        pass_ns(TICK);
    }
    vkp_stats frames;
    assert_true(vkp_lookup_frame(&frames));
    assert_int_equal(frames.calls, 1000);
    assert_int_equal(frames.total_ns, 1000 * TICK);
    assert_int_equal(secondary().calls, 1000);
}

/* The lead can change in the first, short rounds, so every start is tried. */
static void two_windows_in_any_order_make_one_frame_a_tick(void)
{
    for (orders = 64; orders < 128; orders++)
        test_join(test_fork(present_in_those_orders));
}

static void the_faster_window_leads_though_it_comes_second(void)
{
    run_ticks(601, 6, 1);
    assert_int_equal(exported(NULL).calls, 600);
    assert_int_equal(exported(NULL).max_ns, TICK);
    assert_int_equal(secondary().calls, 100);
    assert_near(stats_of("tick").ns_per_frame, TICK, 0);
}

static void a_leaders_hitch_stays_its_own(void)
{
    run_ticks(500, 1, 1);
    for (int i = 0; i < 20; i++) {
        run_ticks(19 + 4 * i, 0, 1);
        run_ticks(107, 1, 1);
    }
    assert_int_equal(exported(NULL).max_ns, 96 * TICK);
    assert_int_equal(secondary().max_ns, TICK);
}

static void a_slow_window_lends_no_frame_to_a_leader_that_is_made_anew(void)
{
    run_ticks(600, 1, 20);
    vkp_frames_forget(&first);
    first = (vkp_swapchain){0};
    run_ticks(1, 0, 1);
    run_ticks(19, 1, 0);
    run_ticks(600, 1, 20);
    assert_int_equal(exported(NULL).max_ns, TICK);
    assert_int_equal(secondary().max_ns, 20 * TICK);
}

static void a_swapchain_that_replaces_its_window_s_last_makes_no_secondary_frame(void)
{
    run_ticks(101, 1, 0);
    run_ticks(101, 0, 1);
    assert_int_equal(exported(NULL).calls, 200);
    assert_int_equal(secondary().calls, 0);
}

static void check_replaced_within_two_seconds(int leader_every)
{
    run_ticks(500, 1, 1);
    run_ticks(200, leader_every, 1);
    uint64_t before = exported(NULL).calls;
    run_ticks(100, leader_every, 1);
    assert_int_equal(exported(NULL).calls - before, 100);
}

static void a_leader_that_slows_down_is_replaced(void)
{
    check_replaced_within_two_seconds(2);
}

static void a_leader_that_falls_silent_is_replaced_within_two_seconds(void)
{
    check_replaced_within_two_seconds(0);
}

static void a_leader_that_is_destroyed_is_replaced_at_once(void)
{
    run_ticks(501, 1, 1);
    vkp_frames_forget(&first);
    run_ticks(10, 0, 1);
    assert_int_equal(exported(NULL).calls, 510);
}

static void windows_that_are_used_by_turns_lose_only_their_pauses(void)
{
    for (int i = 0; i < 3; i++) {
        run_ticks(201, 1, 0);
        run_ticks(201, 0, 1);
    }
    assert_int_equal(exported(NULL).calls, 6 * 200);
    assert_int_equal(exported(NULL).max_ns, TICK);
}

static void frames_of(int count, const char *name, int64_t ns)
{
    for (int i = 0; i < count; i++) {
        vkp_frame_begin();
        spend(name, ns);
        vkp_frame_end();
    }
}

static sem_t has_led, may_end;

static void *lead_for_a_while(void *unused)
{
    frames_of(200, "first", 1000);
    sem_post(&has_led);
    sem_wait(&may_end);
    return unused;
}

static void a_second_thread_sees_its_own_frames_and_leads_once_the_first_has_ended(void)
{
    sem_init(&has_led, 0, 0);
    sem_init(&may_end, 0, 0);
    pthread_t leader;
    pthread_create(&leader, NULL, lead_for_a_while, NULL);
    sem_wait(&has_led);
    frames_of(300, "second", 5);
    vkp_snapshot *own = vkp_snapshot_take(VKP_THIS_THREAD);
    assert_int_equal(vkp_snapshot_summary(own)->frames.calls, 300);
    vkp_snapshot_free(own);
    assert_int_equal(exported(NULL).calls, 200);

    sem_post(&may_end);
    pthread_join(leader, NULL);
    frames_of(10, "second", 7);
    assert_int_equal(exported(NULL).calls, 210);
    assert_int_equal(secondary().calls, 300);
    assert_int_equal(stats_of("second").window_frames, 10);
    assert_near(stats_of("second").ns_per_frame, 7, 0);
}

static int audio_frame_count;

static void *audio_frames(void *unused)
{
    frames_of(audio_frame_count, "mix", MS);
    return unused;
}

static void play(void)
{
    frames_of(99, "update", 8 * MS);
    run_thread(audio_frames, NULL);
    vkp_tidier_await();
}

static void check_what_is_usual(int count, int earlier_processes)
{
    audio_frame_count = count;
    for (int i = 0; i < earlier_processes; i++)
        test_join(test_fork(play));
    play();
    frames_of(1, "update", 48 * MS);

    const char *folder = getenv("VKPULSE_DIR");
    vkp_profile *profile = vkp_read_folders(&folder, 1, &(vkp_read_options){.with_threads = true});
    const vkp_profile_process *process = profile->apps->processes;
    int unarchived = 1;
    for (; !process->running; process = process->next)
        unarchived++;
    assert_true(!earlier_processes || unarchived <= earlier_processes);
    vkp_causes causes = vkp_causes_of(profile->apps, process->slow_frames);
    assert_int_equal(causes.items[0].self_ns, 48 * MS);
    assert_int_equal(causes.items[0].usual_ns, 8 * MS);
    assert_near(causes.median_ns, 8 * MS, 0.4 * MS);
    vkp_profile_destroy(profile);
}

static void a_few_secondary_frames_do_not_change_what_is_usual(void)
{
    check_what_is_usual(3, 0);
}

static void those_of_archived_processes_do_not_change_what_is_usual(void)
{
    check_what_is_usual(297, VKP_FOLD_SEGMENTS + 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED_TEST(two_windows_in_any_order_make_one_frame_a_tick),
        ISOLATED_TEST(the_faster_window_leads_though_it_comes_second),
        ISOLATED_TEST(a_leaders_hitch_stays_its_own),
        ISOLATED_TEST(a_slow_window_lends_no_frame_to_a_leader_that_is_made_anew),
        ISOLATED_TEST(a_swapchain_that_replaces_its_window_s_last_makes_no_secondary_frame),
        ISOLATED_TEST(a_leader_that_slows_down_is_replaced),
        ISOLATED_TEST(a_leader_that_falls_silent_is_replaced_within_two_seconds),
        ISOLATED_TEST(a_leader_that_is_destroyed_is_replaced_at_once),
        ISOLATED_TEST(windows_that_are_used_by_turns_lose_only_their_pauses),
        ISOLATED_TEST(a_second_thread_sees_its_own_frames_and_leads_once_the_first_has_ended),
        ISOLATED_TEST(a_few_secondary_frames_do_not_change_what_is_usual),
        ISOLATED_TEST(those_of_archived_processes_do_not_change_what_is_usual),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
