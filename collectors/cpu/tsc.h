/*
 * The time-stamp counter as a clock: CLOCK_MONOTONIC for the price of one `rdtsc`.
 *
 * Ticks become nanoseconds as they are read, so no stored number depends on a later calibration.
 * The rate comes from two readings of both clocks, taken while the program ran anyway: nothing
 * sleeps for it, and until it is known, threads read the system's clock.
 */
#ifndef VKP_COLLECTORS_CPU_TSC_H
#define VKP_COLLECTORS_CPU_TSC_H

#include <stdbool.h>
#include <stdint.h>

typedef struct vkp_tsc_scale {
    uint64_t multiplier; /* nanoseconds a tick, times 2^64; zero if the counter is not in use */
    uint64_t offset_ns;
} vkp_tsc_scale;

static inline uint64_t vkp_tsc_ticks(void)
{
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#else
    return 0;
#endif
}

static inline uint64_t vkp_tsc_to_ns(const vkp_tsc_scale *scale, uint64_t ticks)
{
#ifdef __x86_64__
    return (uint64_t)((unsigned __int128)ticks * scale->multiplier >> 64) + scale->offset_ns;
#else
    return scale->offset_ns + ticks;
#endif
}

/*
 * The best scale for now, which agrees with CLOCK_MONOTONIC at this moment. Its multiplier is zero
 * if the kernel does not trust the counter, or if too little time has passed since the first call.
 */
vkp_tsc_scale vkp_tsc_calibrate(void);

#endif
