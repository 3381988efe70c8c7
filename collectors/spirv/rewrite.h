/*
 * Rewrites a module so that it counts, through a buffer's device address, which needs no
 * descriptor. The module's own ids, blocks and instructions all stay as they are; each entry point
 * is wrapped in a function that flushes the counts.
 */
#ifndef VKP_COLLECTORS_SPIRV_REWRITE_H
#define VKP_COLLECTORS_SPIRV_REWRITE_H

#include "collectors/spirv/plan.h"

/* Sets of stages have the bits of VkShaderStageFlags. */
typedef struct vkp_rewrite_options {
    uint64_t address;         /* of the plan's counters, 64 bits each */
    uint32_t storing_stages;  /* those that may use atomics */
    uint32_t subgroup_stages; /* those with arithmetic and ballots, which take SPIR-V 1.3 */
} vkp_rewrite_options;

/* Fills an empty vector, which stays empty if there is a problem. */
vkp_spirv_problem vkp_rewrite(const vkp_plan *plan, const vkp_rewrite_options *options,
                              vkp_words *code);

/*
 * Whether counting costs the module its early depth test. A shader with side effects must run for
 * hidden fragments too, unless it asks for early tests. One that writes depth had none to lose,
 * unless it promises which way the depth moves.
 */
bool vkp_rewrite_loses_early_tests(const vkp_plan *plan);

#endif
