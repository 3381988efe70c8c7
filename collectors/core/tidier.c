#include "collectors/core/tidier.h"

#include "collectors/core/background.h"
#include "collectors/core/process.h"
#include "profile/descriptors.h"

#include <sched.h>
#include <semaphore.h>
#include <unistd.h>

enum {
    /* An exit from a signal handler may hold a lock of the C library that the thread needs. */
    PATIENCE_MS = 10000
};

static struct {
    sem_t has_descriptor;
    bool has_own_descriptors;
    bool is_busy;
} tidier;

static void forget(void)
{
    tidier.is_busy = false;
}

__attribute__((constructor(101))) static void on_load(void)
{
    vkp_process_at_fork(forget);
}

static void *do_chores(void *user)
{
    vkp_chores *chores = user;
    tidier.has_own_descriptors = vkp_descriptors_set_apart(chores->app_folder);
    sem_post(&tidier.has_descriptor);
    pthread_setname_np(pthread_self(), "vkpulse-tidy");
    /* Else the scheduler may let this thread run on, and the program's wait. */
    sched_yield();
    vkp_chores_finish(chores);
    VKP_STORE(tidier.is_busy, false);
    return NULL;
}

void vkp_tidier_start(vkp_chores *chores)
{
    int descriptor = chores->app_folder;
    sem_init(&tidier.has_descriptor, 0, 0);
    VKP_STORE(tidier.is_busy, true);
    if (vkp_thread_start(do_chores, chores)) {
        vkp_chores_finish(chores);
        VKP_STORE(tidier.is_busy, false);
        return;
    }
    TEMP_FAILURE_RETRY(sem_wait(&tidier.has_descriptor));
    if (tidier.has_own_descriptors)
        close(descriptor);
}

__attribute__((destructor)) void vkp_tidier_await(void)
{
    int saved_errno = errno, cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    for (int ms = 0; VKP_LOAD(tidier.is_busy) && ms < PATIENCE_MS; ms++)
        usleep(1000);
    pthread_setcancelstate(cancel_state, NULL);
    errno = saved_errno;
}
