#include "tests/bench/bench.h"

#include "profile/clock.h"

#include <stdio.h>
#include <stdlib.h>

double bench_now_ns(void)
{
    return (double)vkp_monotonic_ns();
}

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double bench_median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, ascending);
    return values[count / 2];
}

void bench_compare(const char *title, const bench_case *cases, size_t count, int turns)
{
    double *times = calloc(count * (size_t)turns, sizeof *times);
    if (!times)
        abort();
    for (int turn = 0; turn < turns; turn++) {
        for (size_t i = 0; i < count; i++)
            times[i * turns + turn] = cases[i].run();
    }
    printf("%-44s %12s %12s %7s %7s\n", title, "fastest ns", "median ns", "ratio", "target");
    for (size_t i = 0; i < count; i++) {
        double *own = times + i * turns;
        double median = bench_median(own, (size_t)turns), ratio = own[0] / times[0];
        printf("  %-42s %12.2f %12.2f %7.3f", cases[i].name, own[0], median, ratio);
        if (cases[i].target > 0)
            printf(" %7.3f %s", cases[i].target, ratio <= cases[i].target ? "met" : "MISSED");
        putchar('\n');
    }
    free(times);
}
