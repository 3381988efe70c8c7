/*
 * The process's one background thread, which runs periodic jobs. It starts when a job is first
 * woken, has every signal blocked, and sleeps for as long as no job has work. A forked child has
 * neither the thread nor any awake job. A job must not call Vulkan or wait for the program.
 */
#ifndef VKP_COLLECTORS_CORE_BACKGROUND_H
#define VKP_COLLECTORS_CORE_BACKGROUND_H

#include <stdbool.h>
#include <stdint.h>

/* It has static storage, and its owner sets the first two fields. */
typedef struct vkp_job {
    bool (*run)(void); /* returns whether to run again after another period */
    uint64_t period_ns;

    bool awake;
    uint32_t listed_in; /* one more than the process's generation */
    uint64_t due_ns;
    struct vkp_job *next;
} vkp_job;

/*
 * Has the job run within a period from now, and see what the caller did before. While the job is
 * awake this takes no lock.
 */
void vkp_job_wake(vkp_job *job);

/* Starts a detached thread that takes none of the program's signals. Returns zero or an errno. */
int vkp_thread_start(void *(*function)(void *), void *argument);

#endif
