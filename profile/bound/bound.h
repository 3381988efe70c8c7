/*
 * What holds an app back, judged from shares of its processes' lifetimes. Its frames would not do,
 * since work and waits outside them count too. The first case that fits is the verdict:
 *
 *   gpu            its busiest queue had work for 80% of the time
 *   presentation   it presents, and waited for 25%: in acquire and present, or for a fence or
 *                  semaphore beyond that queue's busy time, as with vertical sync
 *   gpu            its queues together had work for 50%, while it waited for them for 40%, so that
 *                  CPU and GPU take turns and the GPU's is the longer
 *   idle           it ran or waited in Vulkan for under 50%, so it sleeps or awaits something else
 *   cpu            anything else
 */
#ifndef VKP_PROFILE_BOUND_BOUND_H
#define VKP_PROFILE_BOUND_BOUND_H

#include "profile/profile.h"

typedef enum vkp_bound_by {
    VKP_BOUND_UNKNOWN, /* no GPU work was timed */
    VKP_BOUND_CPU,
    VKP_BOUND_GPU,
    VKP_BOUND_PRESENTATION,
    VKP_BOUND_IDLE
} vkp_bound_by;

typedef struct vkp_bound {
    vkp_bound_by by;
    uint64_t elapsed_ns;
    uint64_t gpu_busy_ns;     /* of the busiest queue */
    uint64_t gpu_wait_ns;     /* for fences, semaphores, queries and idleness, on all threads */
    uint64_t present_wait_ns; /* in acquire and present */
    uint64_t cpu_ns;          /* of all threads; zero if it is not known */
} vkp_bound;

vkp_bound vkp_bound_of(const vkp_app *app);

/* `unknown`, `cpu`, `gpu`, `presentation` or `idle`. */
const char *vkp_bound_name(vkp_bound_by by);

#endif
