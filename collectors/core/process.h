/*
 * The measured process and its one segment, which is made on first use. A forked child gets a new
 * one. Any thread may call these functions.
 */
#ifndef VKP_COLLECTORS_CORE_PROCESS_H
#define VKP_COLLECTORS_CORE_PROCESS_H

#include "profile/reader.h"
#include "profile/segment.h"

#include <stdatomic.h>

/* False under VKPULSE_DISABLE=1. It does not make the segment. */
bool vkp_process_is_enabled(void);

/* Changes in a forked child. Whoever keeps references or tracks checks it before using them. */
uint32_t vkp_process_generation(void);

/*
 * For constructors: has `forget` called in each forked child, while the parent's segment is mapped.
 */
void vkp_process_at_fork(void (*forget)(void));

/* The segment, made if need be. NULL when vkpulse is off or has no memory. */
vkp_segment *vkp_process_segment(void);

/* Notes that the process lives, in case it is killed before its next sample. Exit does too. */
void vkp_process_show_life(void);

/* This process's own numbers. NULL when out of memory, or when vkpulse is off. */
vkp_profile *vkp_process_read(const vkp_read_options *options);

/* Writes `vkpulse: ...` as one line on standard error, the first time that it is reached. */
#define VKP_WARN_ONCE(...)                            \
    do {                                              \
        static atomic_flag warned = ATOMIC_FLAG_INIT; \
        if (!atomic_flag_test_and_set(&warned))       \
            vkp_warn(__VA_ARGS__);                    \
    } while (0)

__attribute__((format(printf, 1, 2))) void vkp_warn(const char *format, ...);

#endif
