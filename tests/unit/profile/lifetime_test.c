/* Segments in their folder: archives, runs, expiry, and a folder or file that fails us. */
#include "collectors/core/process.h"
#include "collectors/core/tidier.h"
#include "profile/archive.h"
#include "profile/publish.h"
#include "tests/unit/cpu/fake_clock.h"

#include <glob.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define HOUR ((int64_t)(3600 * SECOND))

/* By default it sleeps for a second whenever a process ends beside another of its threads. */
__attribute__((visibility("default"))) const char *
tsan_options(void) __asm__("__tsan_default_options");
const char *tsan_options(void)
{
    return "atexit_sleep_ms=0";
}

static void work(void)
{
    vkp_begin("outer");
    spend("work", 1000);
    vkp_end();
}

static void work_and_tidy(void)
{
    work();
    vkp_tidier_await();
}

static void work_and_stay(void)
{
    work_and_tidy();
    raise(SIGSTOP);
}

static void run_processes(int count)
{
    while (count--)
        test_join(test_fork(work_and_tidy));
}

static size_t count_files(const char *pattern)
{
    glob_t found;
    glob(test_path(pattern), 0, NULL, &found);
    size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

static vkp_profile *read_folder(vkp_read_options options)
{
    const char *folder = getenv("VKPULSE_DIR");
    return vkp_read_folders(&folder, 1, &options);
}

static void assert_no_app(void)
{
    vkp_profile *profile = read_folder((vkp_read_options){0});
    assert_null(profile->apps);
    vkp_profile_destroy(profile);
}

static void dead_segments_are_folded_and_every_number_stays(void)
{
    for (int i = 1; i <= 50; i++) {
        run_processes(1);
        vkp_stats stats = exported("outer/work");
        assert_int_equal(stats.calls, i);
        assert_int_equal(stats.total_ns, 1000 * i);
        assert_near(stats.p50_ns, 1000, 0);
        assert_int_equal(exported("outer").self_ns, 0);
        assert_in_range(count_files("segments/*/*/*"), 1, VKP_FOLD_SEGMENTS + 1);
    }
}

static uint64_t calls_of_run(uint64_t run_id)
{
    vkp_profile *profile = read_folder((vkp_read_options){.run_id = run_id, .final_gauges = true});
    const vkp_timing *outer =
        profile->apps->tree->roots[VKP_FAMILY_CPU_SECTION].first_child->timing;
    uint64_t calls = outer->calls;
    assert_int_equal(outer->total_ns, 1000 * calls);
    assert_near(vkp_timing_average_ns(outer), 1000, 0);
    vkp_profile_destroy(profile);
    return calls;
}

static void runs_of_any_length_report_their_own_processes_from_a_bounded_number_of_files(void)
{
    vkp_folder folder;
    uint64_t outer, inner;
    char tags[3][64] = {""};
    assert_true(vkp_folder_open(&folder));
    int outer_hold = vkp_folder_begin_run(&folder, &outer);
    int inner_hold = vkp_folder_begin_run(&folder, &inner);
    snprintf(tags[1], sizeof tags[1], "abc,%" PRIx64, outer);
    snprintf(tags[2], sizeof tags[2], "%" PRIx64 ",%" PRIx64, outer, inner);
    const size_t most_files = 2 * VKP_RUN_KEEPS_SEGMENTS + 2 * VKP_FOLD_SEGMENTS;
    for (uint64_t round = 1; round <= 45; round++) {
        for (int i = 0; i < 3; i++) {
            setenv(VKP_RUNS_VARIABLE, tags[i], 1);
            run_processes(1);
        }
        assert_int_equal(calls_of_run(inner), round);
        assert_int_equal(calls_of_run(outer), 2 * round);
        assert_int_equal(exported("outer").calls, 3 * round);
        assert_in_range(count_files("segments/*/*/*"), 3, most_files);
    }

    vkp_folder_end_run(&folder, inner, inner_hold);
    run_processes(20);
    assert_int_equal(calls_of_run(outer), 110);
    vkp_folder_end_run(&folder, outer, outer_hold);
    unsetenv(VKP_RUNS_VARIABLE);
    pass_ns(HOUR);
    run_processes(1);
    assert_int_equal(count_files("segments/*/*/*.segment"), 1);
    assert_int_equal(exported("outer").calls, 156);
}

static void a_run_keeps_the_processes_that_ended_last_whole(void)
{
    vkp_folder folder;
    uint64_t run_id;
    assert_true(vkp_folder_open(&folder));
    vkp_folder_begin_run(&folder, &run_id);
    setenv(VKP_RUNS_VARIABLE, vkp_file_name_of(run_id, "").text, 1);
    pid_t started[60];
    for (int i = 0; i < 60; i++) {
        pass_ns(HOUR / 60);
        test_join(started[i] = test_fork(work_and_tidy));
    }
    vkp_profile *profile = read_folder((vkp_read_options){.run_id = run_id});
    pid_t listed[60];
    int count = 0;
    for (const vkp_profile_process *at = profile->apps->processes; at; at = at->next)
        listed[count++] = (pid_t)at->pid;
    assert_in_range(count, VKP_RUN_KEEPS_SEGMENTS, VKP_RUN_KEEPS_SEGMENTS + VKP_FOLD_SEGMENTS);
    assert_memory_equal(listed, started + 60 - count, count * sizeof *listed);
    vkp_profile_destroy(profile);
}

static void an_archive_that_points_to_no_part_is_counted_as_bad(void)
{
    run_processes(VKP_FOLD_SEGMENTS + 1);
    glob_t found;
    assert_int_equal(glob(test_path("segments/*/*/archive"), 0, NULL, &found), 0);
    int archive = open(found.gl_pathv[0], O_WRONLY);
    globfree(&found);
    static const uint32_t cases[][2] = {{8, VKP_REJECTED_CORRUPT},
                                        {0xffff0000, VKP_REJECTED_TRUNCATED}};
    for (int i = 0; i < 2; i++) {
        assert_int_equal(pwrite(archive, cases[i], 4, offsetof(vkp_segment_header, next_part)), 4);
        vkp_profile *profile = read_folder((vkp_read_options){0});
        assert_int_equal(profile->rejected[cases[i][1]], 1);
        assert_non_null(profile->apps);
        vkp_profile_destroy(profile);
    }
}

static void make_many_names(void)
{
    for (int i = 0; i < 10000; i++) {
        char name[16];
        snprintf(name, sizeof name, "%d", i);
        spend(name, 1);
    }
    work();
}

static void programs_that_die_before_their_chores_are_done_leave_no_pile(void)
{
    test_join(test_fork(make_many_names));
    for (int i = 0; i < 40; i++) {
        test_join(test_fork(work));
        assert_in_range(count_files("segments/*/*/*.segment"), 1,
                        VKP_FOLD_SEGMENTS + VKP_CHORES_TRIES);
    }
    assert_int_equal(exported("outer").calls, 41);
}

#ifndef __SANITIZE_THREAD__ /* under which the thread shares the program's descriptors */
static void work_and_take_every_descriptor(void)
{
    work();
    closefrom(3);
    int own[8];
    for (int i = 0; i < 8; i++)
        own[i] = open("/dev/null", O_RDONLY);
    vkp_tidier_await();
    for (int i = 0; i < 8; i++)
        assert_int_equal(close(own[i]), 0);
}

static void chores_leave_the_programs_descriptors_alone(void)
{
    test_join(test_fork(make_many_names));
    test_join(test_fork(work_and_take_every_descriptor));
    assert_int_equal(count_files("segments/*/*/*"), 2);
    assert_int_equal(count_files("segments/*/*/archive"), 1);
}
#endif

static void a_large_app_expires_as_a_small_one_does(void)
{
    test_join(test_fork(make_many_names));
    pass_ns(25 * HOUR);
    run_processes(1);
    assert_int_equal(exported("outer").calls, 1);
}

/* Takes the waiting events. */
static size_t count_openings(int watcher)
{
    _Alignas(struct inotify_event) char events[4096];
    size_t count = 0;
    for (ssize_t bytes; (bytes = read(watcher, events, sizeof events)) > 0;) {
        for (const char *at = events; at < events + bytes; count++)
            at += sizeof(struct inotify_event) + ((const struct inotify_event *)at)->len;
    }
    return count;
}

static void start_and_stop(pid_t *processes, int count)
{
    for (int i = 0; i < count; i++) {
        processes[i] = test_fork(work_and_stay);
        assert_int_equal(waitpid(processes[i], NULL, WUNTRACED), processes[i]);
    }
}

static void a_start_does_not_cost_more_for_each_process_before_it(void)
{
    pid_t living[256 + 32];
    start_and_stop(living, 256);

    glob_t app;
    assert_int_equal(glob(test_path("segments/*/*/"), 0, NULL, &app), 0);
    int watcher = inotify_init1(IN_NONBLOCK);
    assert_true(inotify_add_watch(watcher, app.gl_pathv[0], IN_OPEN) >= 0);
    start_and_stop(living + 256, 32);
    assert_in_range(count_openings(watcher) / 32, 1, 40);
    globfree(&app);

    /* After a pause, the first start tidies whether or not it is its turn. */
    for (int i = 0; i < 256 + 32; i++) {
        kill(living[i], SIGCONT);
        test_join(living[i]);
    }
    pass_ns(HOUR);
    run_processes(1);
    assert_int_equal(count_files("segments/*/*/*.segment"), 1);
    assert_int_equal(exported("outer").calls, 289);
}

static void an_app_expires_a_day_after_its_last_process(void)
{
    run_processes(10);
    pass_ns(23 * HOUR);
    assert_int_equal(exported("outer").calls, 10);
    pass_ns(2 * HOUR);
    assert_no_app();

    run_processes(1);
    assert_int_equal(exported("outer").calls, 1);
    pass_ns(25 * HOUR);
    setenv("VKPULSE_APP", "another", 1);
    run_processes(1);
    assert_int_equal(count_files("segments/*/*"), 1);
}

static void one_users_part_of_an_app_stays_while_another_user_runs_it(void)
{
    pid_t other_user;
    start_and_stop(&other_user, 1);
    glob_t own;
    assert_int_equal(glob(test_path("segments/*"), 0, NULL, &own), 0);
    assert_int_equal(rename(own.gl_pathv[0], test_path("segments/987654321")), 0);
    globfree(&own);

    run_processes(3);
    pass_ns(25 * HOUR);
    uint64_t calls_when_idle = exported("outer").calls;
    setenv("VKPULSE_APP", "~ listed last", 1);
    run_processes(1);
    uint64_t calls_when_tidied = exported("outer").calls;
    size_t segments_when_tidied = count_files("segments/*/*/*.segment");
    unsetenv("VKPULSE_APP");
    run_processes(1);
    kill(other_user, SIGCONT);
    test_join(other_user);
    assert_int_equal(calls_when_idle, 4);
    assert_int_equal(calls_when_tidied, 4);
    assert_int_equal(segments_when_tidied, 2);
    assert_int_equal(exported("outer").calls, 5);

    pass_ns(25 * HOUR);
    assert_no_app();
}

static void a_running_process_keeps_its_app_however_idle(void)
{
    work();
    run_processes(10);
    pass_ns(100 * HOUR);
    run_processes(1);
    assert_int_equal(exported("outer").calls, 12);
}

/* To a process, a suspend or a step of the clock makes its start seem that much longer ago. */
static void sleep_through(int64_t ns)
{
    vkp_process_segment()->header->started_unix_ns -= (uint64_t)ns;
}

static void work_after_a_weekend(void)
{
    sleep_through(60 * HOUR);
    work();
}

static void an_app_that_ran_through_a_suspend_has_a_whole_day_after_its_end(void)
{
    test_join(test_fork(work_after_a_weekend));
    pass_ns(23 * HOUR);
    assert_int_equal(exported("outer").calls, 1);
    test_join(test_fork(work_after_a_weekend));
    assert_int_equal(exported("outer").calls, 2);
    pass_ns(25 * HOUR);
    assert_no_app();
}

static void a_process_that_ran_through_a_suspend_takes_no_earlier_names_room(void)
{
    test_join(test_fork(work));
    pass_ns(HOUR);
    sleep_through(8 * HOUR);
    spend("later", 1);

    vkp_profile *profile = read_folder((vkp_read_options){0});
    const uint32_t limits[VKP_FAMILY_COUNT] = {[VKP_FAMILY_CPU_SECTION] = 1};
    vkp_tree *limited = vkp_tree_limit(profile->apps->tree, limits, NULL);
    assert_string_equal(limited->roots[VKP_FAMILY_CPU_SECTION].first_child->name, "outer");
    vkp_tree_destroy(limited);
    vkp_profile_destroy(profile);
}

static void work_in_an_earlier_boot(void)
{
    work_after_a_weekend();
    vkp_process_segment()->header->boot_id++;
}

static void a_folder_that_outlives_a_reboot_expires_by_the_date(void)
{
    test_join(test_fork(work_in_an_earlier_boot));
    run_processes(1);
    assert_int_equal(exported("outer").calls, 1);
}

static void ever_new_labels_leave_a_bounded_number_of_apps(void)
{
    for (int i = 0; i < VKP_APPS_PER_OWNER + 20; i++) {
        char labels[32];
        snprintf(labels, sizeof labels, "build=%d", i);
        setenv("VKPULSE_LABELS", labels, 1);
        run_processes(1);
    }
    assert_int_equal(count_files("segments/*/*"), VKP_APPS_PER_OWNER);
}

static void a_process_that_closes_every_descriptor_is_still_running_and_measured(void)
{
    work();
    int descriptor = vkp_process_segment()->descriptor;
    closefrom(3);
    int own = open(test_path("the program's own"), O_CREAT | O_RDWR, 0600);
    assert_int_equal(dup2(own, descriptor), descriptor);
    for (int i = 0; i < 500; i++)
        spend((char[]){(char)('a' + i % 26), (char)('a' + i / 26), 0}, 1);

    struct stat status;
    fstat(own, &status);
    assert_int_equal(status.st_size, 0);
    vkp_profile *profile = read_folder((vkp_read_options){0});
    assert_int_equal(profile->apps->running_count, 1);
    assert_int_equal(profile->apps->tree->family_sizes[VKP_FAMILY_CPU_SECTION], 2 + 500);
    assert_int_equal(count_of("no_space"), 0);
    vkp_profile_destroy(profile);
}

static void a_segment_that_cannot_grow_drops_and_counts(void)
{
    /* The limit would also cut our warning off from the test's log. */
    dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){128 << 10, 128 << 10});
    uint64_t seed = 5, recorded = 0;
    for (int i = 0; i < 20000; i++) {
        char name[16];
        snprintf(name, sizeof name, "%" PRIu64, test_random(&seed, 300));
        spend(name, (int64_t)1 << test_random(&seed, 30));
    }
    vkp_snapshot *snapshot = vkp_snapshot_take(VKP_ALL_THREADS);
    for (size_t i = 0; i < vkp_snapshot_count(snapshot, VKP_TREE); i++)
        recorded += vkp_snapshot_at(snapshot, VKP_TREE, i)->cpu.calls;
    vkp_snapshot_free(snapshot);
    assert_in_range(recorded, 100, 19000);
    assert_int_equal(recorded + count_of("no_space"), 20000);
}

static void with_no_usable_folder_the_programs_own_reports_work(void)
{
    setenv("VKPULSE_DIR", "/dev/null/segments", 1);
    errno = EDOM;
    work();
    assert_int_equal(errno, EDOM);
    assert_int_equal(stats_of("outer/work").total_ns, 1000);
}

static void a_closed_standard_stream_never_becomes_the_segment(void)
{
    close(STDIN_FILENO);
    setenv("VKPULSE_DIR", "/dev/null/segments", 1);
    work();
    assert_int_equal(fcntl(STDIN_FILENO, F_GETFD), -1);
}

static void only_the_owner_can_read_a_segment(void)
{
    umask(0);
    work();
    glob_t found;
    struct stat status;
    assert_int_equal(glob(test_path("segments/{*,*/*,*/*/*}"), GLOB_BRACE, NULL, &found), 0);
    assert_int_equal(found.gl_pathc, 3);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        stat(found.gl_pathv[i], &status);
        assert_int_equal(status.st_mode & 077, 0);
    }
    globfree(&found);
}

static void a_typical_section_takes_two_kilobytes(void)
{
    /* Once a frame for half a minute, within a factor of four. */
    uint64_t seed = 6;
    for (int frame = 0; frame < 200; frame++) { /* what a thread costs in any case */
        vkp_frame();
        spend("first", 20 * MS);
    }
    uint32_t before = vkp_process_segment()->header->used_bytes;
    for (int frame = 0; frame < 1800; frame++) {
        for (int i = 1; i <= 100; i++)
            spend((char[]){'s', (char)('0' + i / 10), (char)('0' + i % 10), 0},
                  i * (500 + (int64_t)test_random(&seed, 1500)));
        pass_ns(10 * MS);
        vkp_frame();
    }
    assert_in_range((vkp_process_segment()->header->used_bytes - before) / 100, 1024, 2048);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED_TEST(dead_segments_are_folded_and_every_number_stays),
        ISOLATED_TEST(runs_of_any_length_report_their_own_processes_from_a_bounded_number_of_files),
        ISOLATED_TEST(a_run_keeps_the_processes_that_ended_last_whole),
        ISOLATED_TEST(an_archive_that_points_to_no_part_is_counted_as_bad),
        ISOLATED_TEST(programs_that_die_before_their_chores_are_done_leave_no_pile),
#ifndef __SANITIZE_THREAD__
        ISOLATED_TEST(chores_leave_the_programs_descriptors_alone),
#endif
        ISOLATED_TEST(a_large_app_expires_as_a_small_one_does),
        ISOLATED_TEST(a_start_does_not_cost_more_for_each_process_before_it),
        ISOLATED_TEST(an_app_expires_a_day_after_its_last_process),
        ISOLATED_TEST(one_users_part_of_an_app_stays_while_another_user_runs_it),
        ISOLATED_TEST(a_running_process_keeps_its_app_however_idle),
        ISOLATED_TEST(an_app_that_ran_through_a_suspend_has_a_whole_day_after_its_end),
        ISOLATED_TEST(a_process_that_ran_through_a_suspend_takes_no_earlier_names_room),
        ISOLATED_TEST(a_folder_that_outlives_a_reboot_expires_by_the_date),
        ISOLATED_TEST(ever_new_labels_leave_a_bounded_number_of_apps),
        ISOLATED_TEST(a_process_that_closes_every_descriptor_is_still_running_and_measured),
        ISOLATED_TEST(a_segment_that_cannot_grow_drops_and_counts),
        ISOLATED_TEST(with_no_usable_folder_the_programs_own_reports_work),
        ISOLATED_TEST(a_closed_standard_stream_never_becomes_the_segment),
        ISOLATED_TEST(only_the_owner_can_read_a_segment),
        ISOLATED_TEST(a_typical_section_takes_two_kilobytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
