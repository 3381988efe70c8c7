#include "collectors/core/process.h"
#include "tests/unit/cpu/fake_clock.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void *job(void *ns)
{
    spend("job", (int64_t)(intptr_t)ns);
    return NULL;
}

static vkp_stats own_stats(const char *path)
{
    vkp_snapshot *snapshot = vkp_snapshot_take(VKP_THIS_THREAD);
    const vkp_section *section = vkp_snapshot_find(snapshot, VKP_TREE, path);
    vkp_stats stats = section ? section->cpu : (vkp_stats){0};
    vkp_snapshot_free(snapshot);
    return stats;
}

static void threads_are_merged_and_each_can_see_its_own(void)
{
    spend("job", 1);
    run_thread(job, (void *)10);
    assert_int_equal(stats_of("job").calls, 2);
    assert_int_equal(stats_of("job").total_ns, 11);
    assert_int_equal(stats_of("job").last_ns, 10);
    assert_int_equal(own_stats("job").total_ns, 1);

    vkp_clear_thread();
    assert_int_equal(own_stats("job").calls, 0);
    assert_int_equal(stats_of("job").total_ns, 10);
}

static void a_threads_own_table_and_report_hold_its_names_in_first_seen_order(void)
{
    spend("parse", 1500);
    run_thread(job, (void *)10);
    spend("emit", 7);
    spend("parse", 1);
    vkp_snapshot *own = vkp_snapshot_take(VKP_THIS_THREAD);
    assert_int_equal(vkp_snapshot_count(own, VKP_FLAT), 2);
    const vkp_section *first = vkp_snapshot_at(own, VKP_FLAT, 0);
    assert_string_equal(first->name, "parse");
    assert_int_equal(first->cpu.calls, 2);
    assert_int_equal(first->cpu.total_ns, 1501);
    assert_string_equal(vkp_snapshot_at(own, VKP_FLAT, 1)->name, "emit");

    char *text = vkp_report_string(own, VKP_REPORT_TEXT);
    assert_non_null(strstr(text, "  2   1.50 us"));
    assert_null(strstr(text, " job\n"));
    free(text);
    vkp_snapshot_free(own);
}

static void *successor(void *unused)
{
    assert_int_equal(own_stats("job").calls, 0);
    for (int i = 0; i < 200; i++)
        spend("job", 5);
    vkp_stats own = own_stats("job");
    assert_int_equal(own.total_ns, 1000);
    assert_int_equal(own.max_ns, 5);
    assert_near(own.p99_ns, 5, 0);
    assert_near(own.average_ns, 5, 0);
    return unused;
}

static void a_new_thread_does_not_see_the_numbers_that_it_inherits(void)
{
    for (int i = 0; i < 20; i++)
        run_thread(job, (void *)9000);
    run_thread(successor, NULL);
    assert_int_equal(stats_of("job").total_ns, 181000);
    assert_int_equal(stats_of("job").max_ns, 9000);
    assert_int_equal(stats_of("job").window_calls, 220);
}

static void short_threads_take_no_more_space_than_the_first_few(void)
{
    for (int i = 0; i < 300; i++)
        run_thread(job, (void *)1);
    uint32_t used_bytes = vkp_process_segment()->header->used_bytes;
    for (int i = 0; i < 2000; i++)
        run_thread(job, (void *)1);
    assert_int_equal(vkp_process_segment()->header->used_bytes, used_bytes);
    assert_int_equal(exported("job").calls, 2300);
}

static void a_released_thread_frees_its_space_and_may_go_on(void)
{
    spend("job", 1);
    vkp_release_thread();
    run_thread(job, (void *)2);
    spend("job", 4);
    assert_int_equal(vkp_process_segment()->track_count, 1);
    assert_int_equal(own_stats("job").total_ns, 4);
    assert_int_equal(stats_of("job").total_ns, 7);
}

static void *named_late(void *unused)
{
    spend("job", 1);
    pthread_setname_np(pthread_self(), "audio");
    vkp_begin("left open");
    return unused;
}

static void threads_have_their_names(void)
{
    vkp_set_thread_name("a main thread with a long\tname");
    spend("main", 2);
    run_thread(named_late, NULL);
    vkp_profile *profile = vkp_process_read(&(vkp_read_options){.with_threads = true});
    const vkp_profile_thread *first = profile->apps->processes->threads, *second = first->next;
    assert_string_equal(first->name, "a main thread with a long\\x09name");
    assert_int_equal(first->id, gettid());
    assert_false(first->ended);
    assert_string_equal(second->name, "audio");
    assert_true(second->ended);
    const vkp_node *only = second->tree->roots[VKP_FAMILY_CPU_SECTION].first_child;
    assert_string_equal(only->name, "job");
    assert_null(only->next_sibling);
    assert_int_equal(count_of("unended_section"), 1);
    vkp_profile_destroy(profile);
}

static void workers_follow_the_frames_of_the_main_thread(void)
{
    for (int frame = 0; frame < 150; frame++) {
        vkp_frame();
        spend("job", 1);
        run_thread(job, (void *)10);
        run_thread(job, (void *)100);
    }
    vkp_frame();
    assert_near(stats_of("job").calls_per_frame, 3, 0);
    assert_near(stats_of("job").ns_per_frame, 111, 0);
}

static void *audio_frames(void *unused)
{
    for (int frame = 0; frame < 300; frame++) {
        vkp_frame_begin();
        spend("mix", frame < 100 ? 99 : 5);
        vkp_frame_end();
    }
    return unused;
}

static void several_threads_may_have_their_own_frames(void)
{
    for (int frame = 0; frame < 10; frame++) {
        vkp_frame_begin();
        spend("render", 1000);
        vkp_frame_end();
    }
    run_thread(audio_frames, NULL);
    assert_int_equal(stats_of("mix").window_frames, 128);
    assert_near(stats_of("mix").ns_per_frame, 5, 0);
    assert_int_equal(stats_of("mix").frame_max_ns, 99);
    assert_int_equal(stats_of("render").window_frames, 10);
    assert_int_equal(exported(NULL).calls, 10);
}

static void nothing_counts_twice_after_a_fork(void)
{
    VKP_BEGIN("outer");
    spend("work", 1);
    pid_t child = fork();
    spend("work", child ? 10 : 100);
    VKP_END();
    if (!child)
        _exit(stats_of("outer/work").total_ns != 100 || stats_of("outer").calls);
    test_join(child);
    assert_int_equal(exported("outer/work").total_ns, 111);
    assert_int_equal(exported("outer").calls, 1);
    assert_int_equal(stats_of("outer/work").total_ns, 11);
    assert_int_equal(count_of("unmatched_end"), 0);
}

static void end_the_frame_and_run_more(void)
{
    vkp_frame_end();
    for (int i = 0; i < 10; i++) {
        vkp_frame();
        spend("work", 1);
    }
    assert_int_equal(stats_of("work").window_frames, 4);
    assert_int_equal(count_of("unmatched_end"), 0);
}

static void a_child_keeps_the_window_size_and_may_end_the_open_frame(void)
{
    vkp_set_window(4);
    vkp_frame_begin();
    test_join(test_fork(end_the_frame_and_run_more));
}

static void work_and_be_killed(void)
{
    for (int i = 0; i < 200; i++)
        spend("work", 3);
    vkp_begin("work");
    raise(SIGKILL);
}

static void every_ended_section_survives_sigkill(void)
{
    int status;
    waitpid(test_fork(work_and_be_killed), &status, 0);
    assert_int_equal(WTERMSIG(status), SIGKILL);
    assert_int_equal(exported("work").total_ns, 600);
    assert_int_equal(exported("work").window_calls, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED_TEST(threads_are_merged_and_each_can_see_its_own),
        ISOLATED_TEST(a_threads_own_table_and_report_hold_its_names_in_first_seen_order),
        ISOLATED_TEST(a_new_thread_does_not_see_the_numbers_that_it_inherits),
        ISOLATED_TEST(short_threads_take_no_more_space_than_the_first_few),
        ISOLATED_TEST(a_released_thread_frees_its_space_and_may_go_on),
        ISOLATED_TEST(threads_have_their_names),
        ISOLATED_TEST(workers_follow_the_frames_of_the_main_thread),
        ISOLATED_TEST(several_threads_may_have_their_own_frames),
        ISOLATED_TEST(nothing_counts_twice_after_a_fork),
        ISOLATED_TEST(a_child_keeps_the_window_size_and_may_end_the_open_frame),
        ISOLATED_TEST(every_ended_section_survives_sigkill),
    };
    return RUN_ON_BOTH_CLOCKS(tests);
}
