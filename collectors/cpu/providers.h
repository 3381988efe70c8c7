/*
 * Device times that other APIs attach to CPU sections. They become GPU sections, with the same
 * path, on a device named after the provider.
 *
 * Each thread has a queue for each provider, of the openings and closings of its attached sections.
 * It is worked off in order as results arrive, which rebuilds the nesting and so gives self times.
 */
#ifndef VKP_COLLECTORS_CPU_PROVIDERS_H
#define VKP_COLLECTORS_CPU_PROVIDERS_H

#include "collectors/cpu/thread.h"

/* A section with these providers, a bit for each, has ended. */
void vkp_providers_close(vkp_thread *thread, uint32_t providers);

/* The thread is ending: what it has not polled is counted as dropped. */
void vkp_providers_abandon(vkp_thread *thread);

#endif
