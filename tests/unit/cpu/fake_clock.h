/*
 * Time that passes only when a test says so. The linker sends clock_gettime here. For the fast
 * paths, the kernel is told to trap `rdtsc`, so the very code that ships reads fake ticks.
 */
#ifndef VKP_TESTS_UNIT_CPU_FAKE_CLOCK_H
#define VKP_TESTS_UNIT_CPU_FAKE_CLOCK_H

#include "tests/unit/test.h"

#include <vkpulse/vkpulse.h>

#define MS UINT64_C(1000000)
#define SECOND (1000 * MS)

void pass_ns(int64_t ns);

/* Runs a section that takes this long. */
void spend(const char *name, int64_t ns);

/* Runs tests once on the system's clock and, where there is one, once on the counter. */
int run_on_both_clocks(const struct CMUnitTest *tests, size_t count);
#define RUN_ON_BOTH_CLOCKS(tests) run_on_both_clocks(tests, sizeof(tests) / sizeof *(tests))

/* A section's CPU numbers; zeroes if it is not there. */
vkp_stats stats_of(const char *path);

/* What an exporter sees of a section now, or of the frames if `path` is NULL. */
vkp_stats exported(const char *path);

/* The count for a reason, whether it is a dropped sample or a timing error. */
uint64_t count_of(const char *reason);

void run_thread(void *(*function)(void *), void *argument);

#endif
