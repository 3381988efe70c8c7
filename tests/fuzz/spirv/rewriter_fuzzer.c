/* The rewriter on any bytes. What it accepts must come out whole, and its plan must be solvable. */
#include "collectors/spirv/list_blocks.h"
#include "collectors/spirv/rewrite.h"
#include "profile/shader/blocks.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes);

static void rewrite(const vkp_plan *plan, uint32_t subgroup_stages)
{
    vkp_words code = {0};
    vkp_rewrite_options options = {8, UINT32_MAX, subgroup_stages};
    if (vkp_rewrite(plan, &options, &code))
        return;
    const uint32_t *at = code.at + VKP_MODULE_HEADER_WORDS;
    const uint32_t *end = code.at + code.count;
    while (at < end && vkp_op_length(at))
        at += vkp_op_length(at);
    if (at != end)
        abort();
    free(code.at);
}

static void list(const vkp_plan *plan)
{
    vkp_blob listing = {0};
    vkp_blocks blocks;
    if (vkp_list_blocks(&plan->flow, &listing) ||
        !vkp_blocks_decode(&blocks, listing.at, listing.count))
        abort();
    free(listing.at);
}

/* Counters of zero fit any control flow; others may not, but must do no harm. */
static void solve(const vkp_plan *plan)
{
    uint64_t *counters = calloc(plan->counter_count, sizeof *counters);
    uint64_t *counts = calloc(plan->flow.block_count, sizeof *counts);
    if (vkp_plan_solve(plan, counters, counts))
        abort();
    for (uint32_t i = 0; i < plan->counter_count; i++)
        counters[i] = plan->counter_count - i;
    vkp_plan_solve(plan, counters, counts);
    free(counts);
    free(counters);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    uint32_t *aligned = malloc(bytes);
    vkp_module module;
    if (!vkp_module_open(&module, memcpy(aligned, data, bytes), bytes)) {
        vkp_plan plan;
        if (!vkp_plan_init(&plan, &module)) {
            rewrite(&plan, bytes & 4 ? UINT32_MAX : 0);
            vkp_rewrite_loses_early_tests(&plan);
            list(&plan);
            solve(&plan);
        }
        vkp_plan_finish(&plan);
        vkp_module_close(&module);
    }
    free(aligned);
    return 0;
}
