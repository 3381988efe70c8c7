#include "collectors/core/background.h"

#include "collectors/core/process.h"
#include "profile/lock.h"

#include <signal.h>

static struct {
    pthread_mutex_t lock;
    pthread_cond_t woken;
    bool started;
    vkp_job *jobs;
} background;

static void start_afresh(void)
{
    background =
        (typeof(background)){.lock = PTHREAD_MUTEX_INITIALIZER, .woken = PTHREAD_COND_INITIALIZER};
}

__attribute__((constructor(101))) static void on_load(void)
{
    start_afresh();
    vkp_process_at_fork(start_afresh);
}

/* The caller holds the lock. */
static vkp_job *next_due(void)
{
    vkp_job *first = NULL;
    for (vkp_job *job = background.jobs; job; job = job->next) {
        if (job->due_ns && (!first || job->due_ns < first->due_ns))
            first = job;
    }
    return first;
}

/* The caller holds the lock. */
static void schedule(vkp_job *job)
{
    (void)__atomic_exchange_n(&job->awake, true, __ATOMIC_ACQ_REL);
    if (!job->due_ns)
        job->due_ns = vkp_monotonic_ns() + job->period_ns;
}

/* The caller holds the lock, which the job runs without. */
static void run(vkp_job *job)
{
    job->due_ns = 0;
    (void)__atomic_exchange_n(&job->awake, false, __ATOMIC_ACQ_REL);
    vkp_unlock(&background.lock);
    bool again = job->run();
    vkp_lock(&background.lock);
    if (again)
        schedule(job);
}

static void *work(void *unused)
{
    pthread_setname_np(pthread_self(), "vkpulse");
    vkp_lock(&background.lock);
    for (;;) {
        vkp_job *job = next_due();
        if (!job) {
            pthread_cond_wait(&background.woken, &background.lock);
        } else if (job->due_ns <= vkp_monotonic_ns()) {
            run(job);
        } else {
            struct timespec due = vkp_timespec_of(job->due_ns);
            pthread_cond_clockwait(&background.woken, &background.lock, CLOCK_MONOTONIC, &due);
        }
    }
    return unused;
}

int vkp_thread_start(void *(*function)(void *), void *argument)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    int error = pthread_create(&thread, NULL, function, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!error)
        pthread_detach(thread);
    return error;
}

void vkp_job_wake(vkp_job *job)
{
    uint32_t generation = vkp_process_generation() + 1;
    /* An exchange, so that a job which is just falling asleep either sees our work or is woken. */
    if (__atomic_exchange_n(&job->awake, true, __ATOMIC_ACQ_REL) &&
        VKP_LOAD(job->listed_in) == generation)
        return;

    vkp_lock(&background.lock);
    if (job->listed_in != generation) {
        job->due_ns = 0;
        job->next = background.jobs;
        background.jobs = job;
        VKP_STORE(job->listed_in, generation);
    }
    schedule(job);
    int error = background.started ? 0 : vkp_thread_start(work, NULL);
    if (error)
        VKP_WARN_ONCE("cannot start a thread: %s; results may arrive late", strerror(error));
    background.started = true;
    pthread_cond_signal(&background.woken);
    vkp_unlock(&background.lock);
}
