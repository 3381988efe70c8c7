/*
 * Estimates for the executions that a timed batch left untimed.
 *
 * The stamps that were written cut a batch into stretches whose lengths are exact. Each stretch is
 * shared among its pieces of work, in proportion to what such a piece takes when it is timed alone.
 * So estimates never add up to more than the time that there was, though a stamp slows the section
 * that it times. One thread at a time uses this. A zeroed one is empty.
 */
#ifndef VKP_COLLECTORS_GPU_ESTIMATES_H
#define VKP_COLLECTORS_GPU_ESTIMATES_H

#include "collectors/gpu/ledger.h"

/* A place on the queue's clock, or a length: a time, and then pieces of the present stretch. */
typedef struct vkp_extent {
    uint64_t ns;
    uint64_t usual_ns;  /* of the pieces whose like has been timed */
    uint64_t strangers; /* how many others there are */
} vkp_extent;

typedef struct vkp_estimates {
    vkp_extent now;
    vkp_extent clump; /* the latest pieces, between which no stamp could have stood */
    bool clump_has_pipeline;
    vkp_extent in_pipelines; /* the earlier clumps that had one */
    uint32_t pieces;
    bool is_shared;                       /* a section began or ended within the stretch */
    bool changes_owner;                   /* one did that could have been timed */
    double per_usual_ns, per_stranger_ns; /* of the stretch that ended last */
    VKP_VECTOR(struct vkp_due_estimate {
        vkp_account_id account;
        vkp_extent length;
    })
    due;
} vkp_estimates;

/* A piece of work runs, whose like takes `usual_ns`, or with zero has never been timed. */
void vkp_estimates_add_piece(vkp_estimates *estimates, uint64_t usual_ns, bool in_pipeline);

/* A stamp is written here, or would be but for the budget. */
void vkp_estimates_end_clump(vkp_estimates *estimates);

/* An untimed execution that began at `start` ends now. */
void vkp_estimates_add_execution(vkp_estimates *estimates, vkp_ledger *ledger,
                                 vkp_account_id account, vkp_extent start);

/*
 * Values the executions that ended in the stretch, and learns from it if it was `owner`'s alone.
 * Returns the part of it that went to untimed pipelines.
 */
uint64_t vkp_estimates_end_stretch(vkp_estimates *estimates, vkp_ledger *ledger,
                                   vkp_account_id owner, uint64_t elapsed_ns);

/* Turns an extent within the stretch that ended last into a plain time. */
vkp_extent vkp_estimates_resolve(const vkp_estimates *estimates, vkp_extent extent);

void vkp_estimates_finish(vkp_estimates *estimates);

#endif
