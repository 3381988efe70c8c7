#include "exporter/cli/warm_up.h"

#include "exporter/cli/commands.h"
#include "exporter/compare/subtract.h"
#include "profile/clock.h"

#include <errno.h>
#include <unistd.h>

static void *await_and_read(void *user)
{
    vkp_warm_up *warm_up = user;
    warm_up->was_cut_short =
        !TEMP_FAILURE_RETRY(sem_clockwait(&warm_up->stopping, CLOCK_MONOTONIC, &warm_up->end));
    warm_up->baseline = vkp_registry_read(warm_up->registry, VKP_NEEDS_THREADS, NULL);
    return NULL;
}

void vkp_warm_up_start(vkp_warm_up *warm_up, vkp_registry *registry, uint64_t duration_ns)
{
    *warm_up = (vkp_warm_up){
        .registry = registry,
        .end = vkp_timespec_of(vkp_monotonic_ns() + duration_ns),
    };
    sem_init(&warm_up->stopping, 0, 0);
    warm_up->has_thread = !pthread_create(&warm_up->thread, NULL, await_and_read, warm_up);
}

void vkp_warm_up_stop(vkp_warm_up *warm_up)
{
    if (!warm_up->has_thread)
        return;
    sem_post(&warm_up->stopping);
    pthread_join(warm_up->thread, NULL);
}

bool vkp_warm_up_leave_out(const vkp_warm_up *warm_up, vkp_profile *profile)
{
    if (warm_up->was_cut_short)
        vkp_complain("the program ended within its --warmup, so no time is reported");
    if (warm_up->baseline)
        vkp_profile_subtract(profile, warm_up->baseline);
    return warm_up->baseline || !warm_up->registry;
}
