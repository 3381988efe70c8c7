/* GPU work that was timed only in part, scaled to all its executions. Other nodes are unchanged. */
#ifndef VKP_PROFILE_SCALING_H
#define VKP_PROFILE_SCALING_H

#include "profile/tree.h"

/* Timed or not. The count is exact. */
double vkp_node_executions(const vkp_node *node);

/* The estimated time of the executions that have no sample. */
uint64_t vkp_node_untimed_ns(const vkp_node *node);

/*
 * The total or self time of all executions. What this adds to some siblings it takes from their
 * `(untimed)` remainder, so that nothing counts twice.
 */
double vkp_node_scaled_ns(const vkp_node *node, bool self, bool in_flat_tree);

#endif
