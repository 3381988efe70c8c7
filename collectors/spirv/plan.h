/*
 * Which blocks get a counter, and how the others' counts follow from those.
 *
 * Take each block as an edge, from the junction where control enters it to the one where control
 * leaves. Whatever flows into a junction flows out again, so the blocks of a spanning forest need
 * no counter; the forest takes those in the deepest loops. A called function's first block needs
 * none either, as it runs once for each call.
 */
#ifndef VKP_COLLECTORS_SPIRV_PLAN_H
#define VKP_COLLECTORS_SPIRV_PLAN_H

#include "collectors/spirv/flow.h"

/* A module that needs more is passed on uncounted: drivers would take too long to compile it. */
#define VKP_COUNTERS_MAX 4096

/* As a bound: a block in a loop, or one that many chains of calls lead to. */
#define VKP_UNBOUNDED (1u << 16)

typedef struct vkp_planned_block {
    uint32_t counter;  /* one more than its index, or zero */
    uint32_t bound;    /* the most times that one invocation runs it; zero if none can */
    uint32_t from, to; /* junctions */
} vkp_planned_block;

/* The block whose count is all that is still unknown at a junction. */
typedef struct vkp_plan_step {
    uint32_t block, junction;
} vkp_plan_step;

typedef struct vkp_plan {
    vkp_flow flow;
    vkp_planned_block *blocks;
    uint32_t counter_count;
    uint32_t *counted; /* the block of each counter */
    vkp_plan_step *steps;
    uint32_t step_count;
} vkp_plan;

/* The plan borrows the module's words, and needs finishing even if there is a problem. */
vkp_spirv_problem vkp_plan_init(vkp_plan *plan, const vkp_module *module);
void vkp_plan_finish(vkp_plan *plan);

/* Every block's count, from counters that only whole invocations have added to. */
vkp_spirv_problem vkp_plan_solve(const vkp_plan *plan, const uint64_t *counters, uint64_t *counts);

#endif
