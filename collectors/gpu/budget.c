#include "collectors/gpu/budget.h"

#include "profile/layout.h"

#include <sys/param.h>

enum {
    LEAST_BURST = 1024,
    LEAST_SHARE = VKP_SHARE_ALL >> 16
};

/* A name that has meant both would have every short section timed for a long one's sake. */
enum {
    LONG = 1,
    MIXED
};

void vkp_budget_init(vkp_budget *budget, uint64_t stamps_per_second, uint64_t now_ns)
{
    *budget = (vkp_budget){.stamps_per_second = stamps_per_second,
                           .burst = MIN(MAX(stamps_per_second, LEAST_BURST), UINT32_MAX),
                           .share = VKP_SHARE_ALL,
                           .window_start_ns = now_ns,
                           .seed = now_ns};
}

/* A window lasts until a burst has been wanted or earned, and sets the share for the next. */
void vkp_budget_charge(vkp_budget *budget, uint64_t wanted, uint64_t now_ns)
{
    if (!budget->stamps_per_second || (!wanted && VKP_LOAD(budget->share) == VKP_SHARE_ALL))
        return;
    if (wanted && VKP_LOAD(budget->ahead))
        VKP_STORE(budget->ahead, 0);
    uint64_t total = __atomic_add_fetch(&budget->wanted, wanted, __ATOMIC_RELAXED);
    uint64_t start_ns = VKP_LOAD(budget->window_start_ns);
    if (now_ns <= start_ns)
        return;
    double earned = (double)budget->stamps_per_second * (double)(now_ns - start_ns) * 1e-9;
    if (total < budget->burst && earned < budget->burst)
        return;
    uint64_t share = (uint64_t)(MIN(earned / (double)MAX(total, 1), 1) * (double)VKP_SHARE_ALL);
    VKP_STORE(budget->share, MAX(share, LEAST_SHARE));
    VKP_STORE(budget->window_start_ns, now_ns);
    VKP_STORE(budget->wanted, 0);
}

/* Its first and last stamp are there whatever the share. */
void vkp_budget_note_recording(vkp_budget *budget, uint32_t taken)
{
    if (taken > 2 && budget->stamps_per_second)
        __atomic_add_fetch(&budget->ahead, taken - 2, __ATOMIC_RELAXED);
}

/*
 * A command buffer is recorded before its cost is charged, so it must also limit itself. Those that
 * may run again do so sooner and together, since no stamp can be taken out of them afterwards.
 */
uint64_t vkp_budget_share(const vkp_budget *budget, uint32_t taken, bool may_run_again)
{
    uint64_t share = VKP_LOAD(budget->share);
    uint32_t free_stamps = may_run_again ? budget->burst / 4 : budget->burst;
    taken += may_run_again ? VKP_LOAD(budget->ahead) : 0;
    if (!budget->stamps_per_second || taken < free_stamps)
        return share;
    return share >> MIN((taken - free_stamps) / (free_stamps / 8) + 1, 32);
}

static uint32_t entry_for(uint64_t name_hash, uint32_t verdict)
{
    return (uint32_t)(name_hash >> 34) << 2 | verdict;
}

bool vkp_budget_is_long(const vkp_budget *budget, uint64_t name_hash)
{
    return VKP_LOAD(budget->long_names[name_hash % VKP_BUDGET_NAMES]) == entry_for(name_hash, LONG);
}

/* Threads share the table, so it is written only when it changes. */
void vkp_budget_note_duration(vkp_budget *budget, uint64_t name_hash, uint64_t mean_ns)
{
    double earned = (double)budget->stamps_per_second * (double)mean_ns * 1e-9;
    uint32_t *entry = &budget->long_names[name_hash % VKP_BUDGET_NAMES], known = VKP_LOAD(*entry);
    bool was_long = known == entry_for(name_hash, LONG);
    if (was_long && earned < 1)
        VKP_STORE(*entry, entry_for(name_hash, MIXED));
    else if (!was_long && earned >= 2 && known != entry_for(name_hash, MIXED))
        VKP_STORE(*entry, entry_for(name_hash, LONG));
}

/* SplitMix64. */
static uint64_t next_random(uint64_t *state)
{
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

uint64_t vkp_budget_seed(vkp_budget *budget)
{
    uint64_t state = __atomic_add_fetch(&budget->seed, 1, __ATOMIC_RELAXED);
    return next_random(&state);
}

bool vkp_budget_draw(uint64_t *state, uint64_t share)
{
    return next_random(state) >> 32 < share;
}
