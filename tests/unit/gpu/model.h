/*
 * What a program on the fake driver truly does, worked out naively, and a comparison with what
 * vkpulse has of it. It knows nothing of stamps, batches or the budget.
 */
#ifndef VKP_TESTS_UNIT_GPU_MODEL_H
#define VKP_TESTS_UNIT_GPU_MODEL_H

#include "profile/vector.h"
#include "tests/unit/gpu/program.h"

#define MODEL_QUEUES 2

typedef enum model_kind {
    MODEL_OUTER, /* a batch or a queue label */
    MODEL_LABEL,
    MODEL_PASS,
    MODEL_RUN,
    MODEL_PIPELINE
} model_kind;

typedef struct model_step {
    enum {
        MODEL_WORK,
        MODEL_BEGIN,
        MODEL_END
    } action;
    model_kind kind;
    const char *name;
    uint64_t ticks, draws, dispatches;
} model_step;

void model_take(uint32_t queue, model_step step);

/* Once the queues are idle: the counts, the busy time, and each sample since the last call. */
void model_check_samples(void);

/* Once every section has ended. If they `nest`, none outlasted the one that it began in. */
void model_check_sums(bool nest);

#endif
