/*
 * The method of every benchmark: the cases take turns, many times over, and each keeps its fastest
 * turn. So they all meet the same machine, and their ratios hold where their times would not.
 */
#ifndef VKP_TESTS_BENCH_BENCH_H
#define VKP_TESTS_BENCH_BENCH_H

#include <stddef.h>

typedef struct bench_case {
    const char *name;
    /* Does the work once, and returns the nanoseconds that each unit of it took. */
    double (*run)(void);
    double target; /* the highest ratio to the first case that meets it, or zero for none */
} bench_case;

double bench_now_ns(void);

/* It sorts the values. */
double bench_median(double *values, size_t count);

/* Prints each case's time and its ratio to the first's. */
void bench_compare(const char *title, const bench_case *cases, size_t count, int turns);

#endif
