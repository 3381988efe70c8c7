/* Readers beside writers, on the real clocks. */
#include "collectors/core/track.h"
#include "collectors/cpu/tsc.h"
#include "tests/unit/test.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <vkpulse/vkpulse.h>

static atomic_bool finished;
static atomic_ulong sections_run;

static void *run_sections(void *marks_frames)
{
    for (int i = 0; i < 700; i++) {
        if (marks_frames && i % 10 == 0)
            vkp_frame();
        VKP_SCOPE("outer");
        VKP_BEGIN("first");
        VKP_NEXT("second");
        VKP_END();
        sections_run++;
    }
    return NULL;
}

static void *start_threads(void *marks_frames)
{
    while (!finished) {
        pthread_t thread;
        assert_int_equal(pthread_create(&thread, NULL, run_sections, marks_frames), 0);
        pthread_join(thread, NULL);
    }
    return NULL;
}

static vkp_timing read_outer(void)
{
    vkp_profile *profile = vkp_process_read(&(vkp_read_options){.with_threads = true});
    assert_non_null(profile->apps);
    const vkp_node *outer = profile->apps->tree->roots[VKP_FAMILY_CPU_SECTION].first_child;
    vkp_timing timing = outer && outer->timing ? *outer->timing : (vkp_timing){0};
    vkp_profile_destroy(profile);
    return timing;
}

static void no_counter_falls_while_threads_come_and_go_and_are_reset(void)
{
    pthread_t starters[3];
    for (size_t i = 0; i < 3; i++)
        pthread_create(&starters[i], NULL, start_threads, i ? &finished : NULL);
    vkp_timing before = {0};
    for (int i = 0; i < 1000 || sections_run < 50000; i++) {
        uint64_t at_least = sections_run;
        vkp_timing now = read_outer();
        assert_true(now.calls >= before.calls && now.calls + 3 >= at_least);
        assert_true(now.total_ns >= before.total_ns && now.self_ns >= before.self_ns);
        before = now;

        vkp_stats recent;
        vkp_lookup("outer", &recent, NULL);
        assert_true(recent.calls * recent.min_ns <= recent.total_ns);
        assert_true(recent.calls * recent.max_ns >= recent.total_ns);
        if (i % 50 == 0)
            i % 100 ? vkp_clear() : vkp_reset((uint32_t)i % 3);
    }
    finished = true;
    for (size_t i = 0; i < 3; i++)
        pthread_join(starters[i], NULL);
    assert_int_equal(read_outer().calls + vkp_count_total(VKP_FAMILY_TIMING_ERROR), sections_run);
}

static bool kernel_uses_the_counter(void)
{
    char name[32] = "";
    FILE *file = fopen("/sys/devices/system/clocksource/clocksource0/current_clocksource", "r");
    bool uses = file && fgets(name, sizeof name, file) && !strcmp(name, "tsc\n");
    if (file)
        fclose(file);
    return uses;
}

static void a_section_lies_between_two_readings_of_the_system_clock(void)
{
    /* However slow the machine, the rate is known after a few tries, if it will ever be. */
    assert_int_equal(vkp_tsc_calibrate().multiplier, 0);
    for (int i = 0; i < 2000 && kernel_uses_the_counter() && !vkp_local.fast_thread; i++) {
        usleep(1000);
        run_sections(NULL);
    }
    assert_int_equal(vkp_local.fast_thread != NULL, kernel_uses_the_counter());

    uint64_t outer_ns = vkp_now_ns();
    VKP_BEGIN("sleep");
    uint64_t inner_ns = vkp_now_ns();
    usleep(50000);
    run_sections(NULL);
    inner_ns = vkp_now_ns() - inner_ns;
    VKP_END();
    outer_ns = vkp_now_ns() - outer_ns;
    vkp_stats stats;
    vkp_lookup("sleep", &stats, NULL);
    assert_in_range(stats.total_ns, inner_ns - inner_ns / 1000, outer_ns + outer_ns / 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED_TEST(no_counter_falls_while_threads_come_and_go_and_are_reset),
        ISOLATED_TEST(a_section_lies_between_two_readings_of_the_system_clock),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
