/*
 * The budget for stamps. A device that is asked for more stamps a second than its budget times only
 * a random share of its short sections. Any thread may call these functions.
 */
#ifndef VKP_COLLECTORS_GPU_BUDGET_H
#define VKP_COLLECTORS_GPU_BUDGET_H

#include <stdbool.h>
#include <stdint.h>

/* A share is a probability in units of 2^-32. */
#define VKP_SHARE_ALL (UINT64_C(1) << 32)

/* Half a percent of the time, if a stamp takes a microsecond on a GPU and 50 on lavapipe. */
#define VKP_BUDGET_HARDWARE 5000
#define VKP_BUDGET_SOFTWARE 100

#define VKP_BUDGET_NAMES 1024

typedef struct vkp_budget {
    uint64_t stamps_per_second; /* zero for no limit */
    uint32_t burst;             /* so many are timed in full, however quickly they come */
    uint64_t share;
    uint64_t window_start_ns;
    uint64_t wanted; /* in this window */
    uint32_t ahead;  /* taken by command buffers that may run again, since the last charge */
    uint64_t seed;
    uint32_t long_names[VKP_BUDGET_NAMES]; /* by part of a hash: more of it, and a verdict */
    bool large_labels[VKP_BUDGET_NAMES];   /* by hash: the label last held many commands */
} vkp_budget;

void vkp_budget_init(vkp_budget *budget, uint64_t stamps_per_second, uint64_t now_ns);

/* Work was submitted that would have taken `wanted` stamps to time in full. */
void vkp_budget_charge(vkp_budget *budget, uint64_t wanted, uint64_t now_ns);

/* A command buffer that may run again has been recorded with `taken` stamps. */
void vkp_budget_note_recording(vkp_budget *budget, uint32_t taken);

/* The share for a command buffer that has taken `taken` stamps so far. */
uint64_t vkp_budget_share(const vkp_budget *budget, uint32_t taken, bool may_run_again);

/* A section is long if it lasts while the budget earns its two stamps. It is then always timed. */
void vkp_budget_note_duration(vkp_budget *budget, uint64_t name_hash, uint64_t mean_ns);
bool vkp_budget_is_long(const vkp_budget *budget, uint64_t name_hash);

/* A state for vkp_budget_draw that no other caller gets. */
uint64_t vkp_budget_seed(vkp_budget *budget);

/* True with the probability `share`. */
bool vkp_budget_draw(uint64_t *state, uint64_t share);

#endif
