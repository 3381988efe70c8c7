#include "collectors/gpu/budget.h"

#include "profile/layout.h"

#include <sys/param.h>

enum {
    /* A window holds this many, so a short burst is timed in full. */
    WINDOW_STAMPS = 4096,
    /* A command buffer is recorded before its cost is charged, so it must also limit itself. */
    FREE_STAMPS = 2048,
    HALVING_STAMPS = 512,
    LEAST_SHARE = VKP_SHARE_ALL >> 12
};

void vkp_budget_init(vkp_budget *budget, uint64_t stamps_per_second, uint64_t now_ns)
{
    *budget = (vkp_budget){.stamps_per_second = stamps_per_second,
                           .share = VKP_SHARE_ALL,
                           .window_start_ns = now_ns,
                           .seed = now_ns};
}

void vkp_budget_charge(vkp_budget *budget, uint64_t wanted, uint64_t now_ns)
{
    if (!budget->stamps_per_second || !wanted)
        return;
    uint64_t total = __atomic_add_fetch(&budget->wanted, wanted, __ATOMIC_RELAXED);
    uint64_t start_ns = VKP_LOAD(budget->window_start_ns);
    if (now_ns <= start_ns || (total < WINDOW_STAMPS && now_ns - start_ns < VKP_SECOND_NS))
        return;
    double allowed = (double)budget->stamps_per_second * (double)(now_ns - start_ns) * 1e-9;
    uint64_t share = (uint64_t)(MIN(allowed / (double)total, 1) * (double)VKP_SHARE_ALL);
    VKP_STORE(budget->share, MAX(share, LEAST_SHARE));
    VKP_STORE(budget->window_start_ns, now_ns);
    VKP_STORE(budget->wanted, 0);
}

uint64_t vkp_budget_share(const vkp_budget *budget, uint32_t taken)
{
    uint64_t share = VKP_LOAD(budget->share);
    if (!budget->stamps_per_second || taken < FREE_STAMPS)
        return share;
    return share >> MIN((taken - FREE_STAMPS) / HALVING_STAMPS + 1, 32);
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
