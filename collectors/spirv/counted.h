/*
 * A shader whose executions can be counted, and the way from its counts into the segment. It is
 * immutable, so threads may share it, and it holds no reference to a node, so it survives a fork.
 */
#ifndef VKP_COLLECTORS_SPIRV_COUNTED_H
#define VKP_COLLECTORS_SPIRV_COUNTED_H

#include "collectors/spirv/blob.h"
#include "collectors/spirv/rewrite.h"
#include "profile/shader/blocks.h"

typedef struct vkp_counted {
    uint64_t id;
    vkp_words code; /* its own copy, which the plan borrows */
    vkp_plan plan;
    vkp_blob listing;
    vkp_blocks blocks; /* a view of `listing` */
} vkp_counted;

/* It needs finishing even if there is a problem. `code` and `id` are set if the header is sound. */
vkp_spirv_problem vkp_counted_init(vkp_counted *counted, const uint32_t *code, size_t bytes);
void vkp_counted_finish(vkp_counted *counted);

/* vkp_rewrite, which also notes in the profile why it failed, or what counting changes. */
vkp_spirv_problem vkp_counted_rewrite(const vkp_counted *counted,
                                      const vkp_rewrite_options *options, vkp_words *code);

/* Adds a count for each block to the shader, and to the totals by opcode and class. */
void vkp_counted_add(const vkp_counted *counted, vkp_counting counting, const uint64_t *counts);

/* Adds to the size of the sample behind the estimates, and to the executions that they cover. */
void vkp_counted_add_sampling(const vkp_counted *counted, uint64_t samples, uint64_t executions);

/* Adds executed instructions for which no blocks are known. */
void vkp_counted_add_opcodes(uint64_t id, const vkp_executed *executed);

/* Reports a shader as not counted. */
void vkp_counted_refuse(uint64_t id, vkp_spirv_problem problem);

#endif
