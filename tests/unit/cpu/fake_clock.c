#include "tests/unit/cpu/fake_clock.h"

#include "collectors/cpu/thread.h"
#include "profile/listing.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <ucontext.h>

static _Atomic uint64_t now_ns = 1000 * SECOND;
static uint64_t unix_offset_ns;
static bool on_counter;

int __real_clock_gettime(clockid_t clock, struct timespec *time);
int __wrap_clock_gettime(clockid_t clock, struct timespec *time);
vkp_tsc_scale __wrap_vkp_tsc_calibrate(void);

__attribute__((constructor)) static void start_from_the_real_date(void)
{
    struct timespec time;
    __real_clock_gettime(CLOCK_REALTIME, &time);
    unix_offset_ns = (uint64_t)time.tv_sec * SECOND - now_ns;
}

int __wrap_clock_gettime(clockid_t clock, struct timespec *time)
{
    uint64_t ns = now_ns + (clock == CLOCK_REALTIME ? unix_offset_ns : 0);
    *time = (struct timespec){(time_t)(ns / SECOND), (long)(ns % SECOND)};
    return 0;
}

/* The fake counter ticks twice a nanosecond, and is a second behind. */
vkp_tsc_scale __wrap_vkp_tsc_calibrate(void)
{
    return (vkp_tsc_scale){on_counter ? UINT64_C(1) << 63 : 0, SECOND};
}

void pass_ns(int64_t ns)
{
    now_ns += (uint64_t)ns;
}

void spend(const char *name, int64_t ns)
{
    vkp_begin(name);
    pass_ns(ns);
    vkp_end();
}

#ifdef __x86_64__
static void emulate_rdtsc(int number, siginfo_t *info, void *context)
{
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    const void *instruction = (const void *)registers[REG_RIP];
    /* A sanitiser's allocator reads the real clock, for which the kernel's code uses `rdtscp`. */
    int bytes = info->si_code != SI_KERNEL                ? 0
                : !memcmp(instruction, "\x0f\x31", 2)     ? 2
                : !memcmp(instruction, "\x0f\x01\xf9", 3) ? 3
                                                          : 0;
    if (!bytes) {
        signal(number, SIG_DFL);
        return;
    }
    uint64_t ticks = 2 * (now_ns - SECOND);
    registers[REG_RAX] = (uint32_t)ticks;
    registers[REG_RDX] = (greg_t)(ticks >> 32);
    registers[REG_RIP] += bytes;
}

/* In each test's own process: a thread takes to the fast paths after its first batch. */
static void enter_fast_paths(void)
{
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = emulate_rdtsc, .sa_flags = SA_SIGINFO},
              NULL);
    assert_int_equal(prctl(PR_SET_TSC, PR_TSC_SIGSEGV), 0);
    on_counter = true;
    for (int i = 0; i < VKP_BATCH_SAMPLES; i++)
        spend("warm", 0);
    assert_non_null(vkp_local.fast_thread);
    vkp_clear();
}
#endif

int run_on_both_clocks(const struct CMUnitTest *tests, size_t count)
{
    int failed = _cmocka_run_group_tests("on the system's clock", tests, count, NULL, NULL);
#ifdef __x86_64__
    test_before_each_isolated(enter_fast_paths);
    failed += _cmocka_run_group_tests("on the counter", tests, count, NULL, NULL);
#endif
    return failed;
}

vkp_stats stats_of(const char *path)
{
    vkp_stats stats;
    vkp_lookup(path, &stats, NULL);
    return stats;
}

static vkp_profile *read_folder(void)
{
    const char *folder = getenv("VKPULSE_DIR");
    vkp_profile *profile = vkp_read_folders(&folder, 1, &(vkp_read_options){0});
    assert_non_null(profile);
    assert_non_null(profile->apps);
    return profile;
}

vkp_stats exported(const char *path)
{
    vkp_profile *profile = read_folder();
    vkp_snapshot *snapshot = vkp_snapshot_create(profile->apps->tree, "");
    const vkp_section *section = vkp_snapshot_find(snapshot, VKP_TREE, path);
    vkp_stats stats = !path ? snapshot->summary.frames : section ? section->cpu : (vkp_stats){0};
    vkp_snapshot_destroy(snapshot);
    vkp_profile_destroy(profile);
    return stats;
}

uint64_t count_of(const char *reason)
{
    vkp_profile *profile = read_folder();
    const vkp_tree *tree = profile->apps->tree;
    size_t length = strlen(reason);
    const vkp_node *node = vkp_tree_find(tree, &tree->roots[VKP_FAMILY_DROPPED], reason, length);
    node = node ? node : vkp_tree_find(tree, &tree->roots[VKP_FAMILY_TIMING_ERROR], reason, length);
    assert_non_null(node);
    uint64_t count = vkp_node_value(node, 0);
    vkp_profile_destroy(profile);
    return count;
}

void run_thread(void *(*function)(void *), void *argument)
{
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, function, argument), 0);
    assert_int_equal(pthread_join(thread, NULL), 0);
}
