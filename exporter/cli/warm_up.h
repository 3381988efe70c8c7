/* --warmup: a reading that a thread takes when the time is up, and that the reports leave out. */
#ifndef VKP_EXPORTER_CLI_WARM_UP_H
#define VKP_EXPORTER_CLI_WARM_UP_H

#include "exporter/registry/registry.h"

#include <pthread.h>
#include <semaphore.h>

/* Zeroed, it stands for no warm-up. */
typedef struct vkp_warm_up {
    vkp_registry *registry;
    struct timespec end;
    sem_t stopping;
    pthread_t thread;
    bool has_thread;
    bool was_cut_short;
    vkp_profile *baseline; /* the caller's to destroy, after stopping */
} vkp_warm_up;

void vkp_warm_up_start(vkp_warm_up *warm_up, vkp_registry *registry, uint64_t duration_ns);

/* If the time is not up yet, all that has happened so far is warm-up. */
void vkp_warm_up_stop(vkp_warm_up *warm_up);

/* After stopping, takes the warm-up out of a profile. False if it could not be read. */
bool vkp_warm_up_leave_out(const vkp_warm_up *warm_up, vkp_profile *profile);

#endif
