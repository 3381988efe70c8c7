/*
 * A module's blocks, in module order, and the edges between them.
 *
 * Whoever enters a block runs all of it. So a basic block is split after each instruction from
 * which an invocation may not come back, or comes back as a helper.
 */
#ifndef VKP_COLLECTORS_SPIRV_FLOW_H
#define VKP_COLLECTORS_SPIRV_FLOW_H

#include "collectors/spirv/outline.h"

typedef struct vkp_block {
    uint32_t label;    /* of the basic block that it is, or is part of */
    uint32_t function; /* an index */
    uint32_t start, end;
    uint32_t tail;                 /* code may be added before this instruction */
    uint32_t first_edge, end_edge; /* in the flow's `successors` */
    uint32_t first_call, end_call; /* in the outline's `callees` */
    uint32_t loop_merge;           /* if it heads a loop, one more than the block after the loop */
    uint32_t loop_depth;           /* within its function */
    bool reachable;                /* from its function's first block */
    bool may_leave;                /* control may go from here to no block of the function */
    bool may_stop;                 /* vkp_opcode_may_stop holds for the instruction at `tail` */
} vkp_block;

typedef struct vkp_flow {
    vkp_outline outline;
    vkp_block *blocks;
    uint32_t block_count;
    uint32_t *successors;
} vkp_flow;

/* The flow borrows the module's words, and needs finishing even if there is a problem. */
vkp_spirv_problem vkp_flow_init(vkp_flow *flow, const vkp_module *module);
void vkp_flow_finish(vkp_flow *flow);

#endif
