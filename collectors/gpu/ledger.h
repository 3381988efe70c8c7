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
    bool is_estimated; /* though untimed, it gets its value from vkp_ledger_estimate */
    bool lacks_statistics;
} vkp_execution;

/* Of the last few samples. */
typedef struct vkp_recent_mean {
    uint64_t ns;
    uint32_t samples;
} vkp_recent_mean;

/* One more than an account's index. Zero stands for a node that there was no room for. */
typedef uint32_t vkp_account_id;

struct vkp_account {
    vkp_ref node;
    uint32_t cell;
    vkp_recent_mean duration, piece;
    uint64_t unvalued, withheld_ns; /* of the executions before the first timed one */
};

typedef struct vkp_ledger {
    vkp_map children; /* accounts, by a hash of the parent and the name */
    vkp_map by_node;
    VKP_VECTOR(struct vkp_account) accounts;
} vkp_ledger;

vkp_account_id vkp_ledger_account(vkp_ledger *ledger, vkp_ref node);

static inline vkp_ref vkp_ledger_node(const vkp_ledger *ledger, vkp_account_id id)
{
    return id ? ledger->accounts.at[id - 1].node : 0;
}

/* A NULL text stands for `(untimed)`. */
vkp_account_id vkp_ledger_child(vkp_ledger *ledger, vkp_account_id parent, vkp_gpu_name name);

/*
 * Enters an execution that ended `when`, and returns the mean of the recent timed ones. That is
 * also the value of an untimed one, unless it `is_estimated`.
 */
uint64_t vkp_ledger_enter(vkp_ledger *ledger, vkp_track *track, vkp_account_id id,
                          const vkp_execution *execution, vkp_timed when);

/* Values an untimed execution. A node that has never been timed shows no estimate until it is. */
void vkp_ledger_estimate(vkp_ledger *ledger, vkp_account_id id, uint64_t estimate_ns);

/* What a piece of work directly inside a node takes. Zero if none has been timed alone. */
static inline uint64_t vkp_ledger_usual_piece_ns(const vkp_ledger *ledger, vkp_account_id id)
{
    const vkp_recent_mean *piece = id ? &ledger->accounts.at[id - 1].piece : NULL;
    return piece && piece->samples ? piece->ns + !piece->ns : 0;
}

void vkp_ledger_note_piece(vkp_ledger *ledger, vkp_account_id id, uint64_t piece_ns);

void vkp_ledger_finish(vkp_ledger *ledger);

#endif
