/*
 * A GPU section's untimed executions are plain counters, which no reset touches. A program's own
 * snapshots start at its last reset, so what they held then is kept here. Any thread may call.
 */
#ifndef VKP_COLLECTORS_CORE_BASELINE_H
#define VKP_COLLECTORS_CORE_BASELINE_H

#include "profile/tree.h"

void vkp_baseline_take(void);

/* Leaves the untimed executions since the baseline in a tree, or with `all`, none of them. */
void vkp_baseline_subtract(vkp_tree *tree, bool all);

#endif
