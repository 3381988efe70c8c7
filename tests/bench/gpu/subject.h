/* What the layer's benchmarks share: devices with and without the installed layer, side by side. */
#ifndef VKP_TESTS_BENCH_GPU_SUBJECT_H
#define VKP_TESTS_BENCH_GPU_SUBJECT_H

#include "tests/programs/gpu/context.h"

typedef struct subject {
    context c;
    VkCommandBuffer commands[2]; /* from different pools */
} subject;

/* Finds the layer under the first argument, or else build/prefix. */
void subjects_begin(int argc, char **argv);
void subject_init(subject *s, bool is_measured);

/* CPU time, which other programs disturb less. */
double thread_ns(void);
double process_ns(void);

#endif
