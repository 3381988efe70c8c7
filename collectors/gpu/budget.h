/*
 * The budget for stamps. A device that is asked for more stamps a second than its budget times only
 * a random share of its small sections. Any thread may call these functions.
 */
#ifndef VKP_COLLECTORS_GPU_BUDGET_H
#define VKP_COLLECTORS_GPU_BUDGET_H

#include <stdbool.h>
#include <stdint.h>

/* A share is a probability in units of 2^-32. */
#define VKP_SHARE_ALL (UINT64_C(1) << 32)

#define VKP_BUDGET_DEFAULT 5000

typedef struct vkp_budget {
    uint64_t stamps_per_second; /* zero for no limit */
    uint64_t share;
    uint64_t window_start_ns;
    uint64_t wanted; /* in this window */
    uint64_t seed;
    bool large_labels[1024]; /* by hash: the label last held so much that it is always timed */
} vkp_budget;

void vkp_budget_init(vkp_budget *budget, uint64_t stamps_per_second, uint64_t now_ns);

/* Work was submitted that would have taken `wanted` stamps to time in full. */
void vkp_budget_charge(vkp_budget *budget, uint64_t wanted, uint64_t now_ns);

/* The share for a command buffer that has taken `taken` stamps so far. */
uint64_t vkp_budget_share(const vkp_budget *budget, uint32_t taken);

/* A state for vkp_budget_draw that no other caller gets. */
uint64_t vkp_budget_seed(vkp_budget *budget);

/* True with the probability `share`. */
bool vkp_budget_draw(uint64_t *state, uint64_t share);

#endif
