/*
 * How a mutex is taken inside a measured program. Programs call exit() in signal handlers, so our
 * exit handlers, and the hooks that the program's handlers reach, have to know whether their thread
 * was interrupted while it held one.
 */
#ifndef VKP_PROFILE_LOCK_H
#define VKP_PROFILE_LOCK_H

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

/* How many the thread holds or is about to. */
extern __thread __attribute__((tls_model("initial-exec"))) volatile sig_atomic_t vkp_held_locks;

/* For code that is otherwise reached with no lock held. */
static inline bool vkp_is_reentered(void)
{
    return vkp_held_locks;
}

static inline void vkp_lock(pthread_mutex_t *mutex)
{
    vkp_held_locks++;
    pthread_mutex_lock(mutex);
}

static inline void vkp_unlock(pthread_mutex_t *mutex)
{
    pthread_mutex_unlock(mutex);
    vkp_held_locks--;
}

#endif
