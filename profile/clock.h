/* The two system clocks, in nanoseconds. Every duration and window is on the monotonic one. */
#ifndef VKP_PROFILE_CLOCK_H
#define VKP_PROFILE_CLOCK_H

#include <stdint.h>
#include <time.h>

#define VKP_SECOND_NS UINT64_C(1000000000)

static inline uint64_t vkp_clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * VKP_SECOND_NS + (uint64_t)now.tv_nsec;
}

static inline uint64_t vkp_monotonic_ns(void)
{
    return vkp_clock_ns(CLOCK_MONOTONIC);
}

static inline uint64_t vkp_unix_ns(void)
{
    return vkp_clock_ns(CLOCK_REALTIME);
}

/* Tells this boot's monotonic clock from another's. Zero if the kernel does not say. */
uint64_t vkp_boot_id(void);

static inline struct timespec vkp_timespec_of(uint64_t ns)
{
    return (struct timespec){(time_t)(ns / VKP_SECOND_NS), (long)(ns % VKP_SECOND_NS)};
}

#endif
