#include "collectors/core/background.h"
#include "tests/unit/test.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>

static sem_t ran;
static int runs_left;
static bool saw_a_signal_unblocked;

static bool count_down(void)
{
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    saw_a_signal_unblocked |= !sigismember(&blocked, SIGTERM) || !sigismember(&blocked, SIGALRM);
    bool again = --runs_left > 0;
    sem_post(&ran);
    return again;
}

static bool never_due(void)
{
    return false;
}

static vkp_job quick = {.run = count_down, .period_ns = 1000};
static vkp_job slow = {.run = never_due, .period_ns = UINT64_C(1000000000000000)};

static void run_three_times(void)
{
    runs_left = 3;
    vkp_job_wake(&quick);
    for (int i = 0; i < 3; i++)
        sem_wait(&ran);
    assert_int_equal(runs_left, 0);
}

static void a_job_repeats_until_it_is_done_with_signals_blocked_beside_a_slower_one(void)
{
    sem_init(&ran, 0, 0);
    vkp_job_wake(&slow);
    run_three_times();
    run_three_times();
    assert_false(saw_a_signal_unblocked);
    sigset_t ours;
    pthread_sigmask(SIG_BLOCK, NULL, &ours);
    assert_false(sigismember(&ours, SIGTERM));
}

static void run_in_child(void)
{
    quick.period_ns = 1000;
    run_three_times();
}

static void a_forked_child_starts_its_own_thread_even_for_a_job_that_was_awake(void)
{
#ifndef __SANITIZE_THREAD__ /* which cannot start a thread after a threaded process has forked */
    quick.period_ns = slow.period_ns;
    vkp_job_wake(&quick);
#endif
    sem_init(&ran, 0, 0);
    test_join(test_fork(run_in_child));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED_TEST(a_job_repeats_until_it_is_done_with_signals_blocked_beside_a_slower_one),
        ISOLATED_TEST(a_forked_child_starts_its_own_thread_even_for_a_job_that_was_awake),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
