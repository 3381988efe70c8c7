/*
 * A queue's accounts with the segment: which node a name has, and what each node's executions
 * took. One thread at a time uses a ledger. A zeroed one is empty.
 */
#ifndef VKP_COLLECTORS_GPU_LEDGER_H
#define VKP_COLLECTORS_GPU_LEDGER_H

#include "collectors/core/track.h"
#include "collectors/gpu/recording.h"

/* The values of VKP_GPU_COUNTERS, from the first. */
#define VKP_GPU_COUNTER(id) (VKP_GPU_SECTION_##id - VKP_GPU_SECTION_DRAWS)
#define VKP_GPU_COUNTER_COUNT VKP_GPU_COUNTER(VALUES)

/* One execution of a section. */
typedef struct vkp_execution {
    uint64_t duration_ns, self_ns;
    uint64_t counters[VKP_GPU_COUNTER_COUNT];
    bool untimed;
    bool lacks_statistics;
} vkp_execution;

typedef struct vkp_ledger {
    vkp_map children; /* nodes, by a hash of the parent and the name */
    vkp_map indices;  /* one more than an account's index, by node */
    VKP_VECTOR(struct vkp_account {
        uint32_t cell;
        bool was_timed;
        uint64_t last_ns;
        uint64_t unvalued; /* untimed executions before the first timed one */
    })
    accounts;
} vkp_ledger;

/* A NULL text stands for `(untimed)`. */
vkp_ref vkp_ledger_child(vkp_ledger *ledger, vkp_ref parent, vkp_gpu_name name);

/*
 * Enters an execution that ended `when`. An untimed one is estimated as the last timed one, which
 * is unbiased because the timed ones are chosen at random.
 */
void vkp_ledger_enter(vkp_ledger *ledger, vkp_track *track, vkp_ref node,
                      const vkp_execution *execution, vkp_timed when);

void vkp_ledger_finish(vkp_ledger *ledger);

#endif
