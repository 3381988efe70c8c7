/*
 * A writer can be stopped or killed anywhere. These tests stop one after each of its instructions,
 * or each of its system calls, and read what it has left.
 */
#include "collectors/core/nodes.h"
#include "profile/archive.h"
#include "profile/ring.h"
#include "tests/unit/cpu/fake_clock.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

static void wait_for_tracer(void)
{
    assert_int_equal(ptrace(PTRACE_TRACEME, 0, NULL, NULL), 0);
    raise(SIGSTOP);
}

/* Returns how many times the child stopped before it ended. */
static int check_at_every_stop(void (*child_function)(void), int request, void (*check)(void))
{
    pid_t child = test_fork(child_function);
    int status, stops = 0;
    while (waitpid(child, &status, 0) == child && WIFSTOPPED(status)) {
        check();
        stops++;
        assert_int_equal(ptrace(request, child, NULL, NULL), 0);
    }
    assert_int_equal(status, 0);
    return stops;
}

/* Call N, from 1, takes N microseconds. Each frame has ten, and the window four frames. */
static void fold_a_batch_of_frames(void)
{
    vkp_set_window(4);
    for (int call = 1; call <= 2 * VKP_BATCH_SAMPLES; call++) {
        if (call % 10 == 1)
            vkp_frame();
        if (call == 150)
            vkp_reset(0);
        if (call == 231)
            wait_for_tracer();
        spend("work", call * 1000);
        if (call == 233) /* with the 23 frames, that was the second batch's last sample */
            return;
    }
}

static void check_batch(void)
{
    static uint64_t calls_before;
    vkp_stats work = exported("work");
    assert_in_range(work.calls, calls_before, 233);
    assert_int_equal(work.total_ns, work.calls * (work.calls + 1) / 2 * 1000);
    assert_int_equal(work.self_ns, work.total_ns);
    assert_int_equal(work.max_ns, work.calls * 1000);
    assert_int_equal(work.last_ns, work.calls * 1000);
    calls_before = work.calls;

    /* Calls 191 to 230; and since the reset, the frames from call 151. */
    assert_int_equal(work.window_calls, 40);
    assert_near(work.average_ns, 210500, 0);
    assert_int_equal(work.frame_min_ns, 1555000);
    assert_int_equal(work.frame_max_ns, 2255000);
}

static void totals_and_windows_are_right_after_every_instruction_of_a_fold(void)
{
    assert_true(check_at_every_stop(fold_a_batch_of_frames, PTRACE_SINGLESTEP, check_batch) > 5000);
    assert_int_equal(exported("work").calls, 233);
}

static void work(void)
{
    spend("work", 1);
}

static void start_and_fold(void)
{
    wait_for_tracer();
    vkp_frame();
}

static void check_archive(void)
{
    assert_int_equal(exported("work").calls, 2 * VKP_FOLD_SEGMENTS);
}

static void totals_are_right_after_every_system_call_of_the_archiver(void)
{
    for (int i = 0; i < 2 * VKP_FOLD_SEGMENTS; i++)
        test_join(test_fork(work));
    assert_true(check_at_every_stop(start_and_fold, PTRACE_SYSCALL, check_archive) > 200);
}

/* Two pages of a history, in the reader's mapping. One of them is always barred. */
static char *history_pages[2];

static void fold_under_the_reader(int number, siginfo_t *info, void *context)
{
    (void)number, (void)context;
    bool is_second = (char *)info->si_addr >= history_pages[1];
    mprotect(history_pages[is_second], 1, PROT_READ);
    mprotect(history_pages[!is_second], 1, PROT_NONE);
    for (int i = 0; i < VKP_BATCH_SAMPLES; i++)
        work();
}

static void a_section_that_is_too_busy_for_its_long_window_is_still_read(void)
{
    vkp_set_window(VKP_WINDOW_FRAMES_MAX);
    for (int i = 0; i < VKP_WINDOW_FRAMES_MAX + VKP_BATCH_SAMPLES; i++) {
        vkp_frame();
        work();
    }
    const vkp_segment *segment = vkp_process_segment();
    const vkp_node_record *node =
        vkp_segment_at(segment, vkp_ref_child(vkp_ref_root(VKP_FAMILY_CPU_SECTION), "work"));
    const vkp_cell *cell = vkp_segment_at(segment, node->first_cell);
    char *mapping =
        mmap(NULL, VKP_SEGMENT_MAX_BYTES, PROT_READ, MAP_SHARED, segment->descriptor, 0);
    size_t page = (size_t)getpagesize();
    history_pages[0] = mapping + ((uint32_t)cell->frames.history / page + 1) * page;
    history_pages[1] = history_pages[0] + page;
    sigaction(SIGSEGV,
              &(struct sigaction){.sa_sigaction = fold_under_the_reader, .sa_flags = SA_SIGINFO},
              NULL);
    assert_int_equal(mprotect(history_pages[0], 1, PROT_NONE), 0);

    vkp_profile *profile = vkp_read_memory(mapping, VKP_SEGMENT_MAX_BYTES, &(vkp_read_options){0});
    assert_non_null(profile->apps);
    const vkp_timing *read = profile->apps->tree->roots[VKP_FAMILY_CPU_SECTION].first_child->timing;
    assert_true(read->calls > VKP_WINDOW_FRAMES_MAX + VKP_BATCH_SAMPLES);
    assert_int_equal(read->window.calls, VKP_WINDOW_FRAMES_MAX);
    vkp_profile_destroy(profile);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED_TEST(totals_and_windows_are_right_after_every_instruction_of_a_fold),
        ISOLATED_TEST(totals_are_right_after_every_system_call_of_the_archiver),
        ISOLATED_TEST(a_section_that_is_too_busy_for_its_long_window_is_still_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
