#include "collectors/spirv/plan.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    DEPTHS = 8 /* deeper loops are taken to be equally hot */
};

/* Block N has the junctions 2N and 2N + 1, before any are joined. */
typedef struct junction {
    uint32_t parent;  /* of a disjoint set */
    uint32_t degree;  /* its edges in the forest */
    uint32_t remains; /* those blocks, XORed, which names the last one */
} junction;

static uint32_t find(junction *junctions, uint32_t at)
{
    while (junctions[at].parent != at)
        at = junctions[at].parent = junctions[junctions[at].parent].parent;
    return at;
}

/* False if they were joined already. */
static bool join(junction *junctions, uint32_t one, uint32_t other)
{
    one = find(junctions, one);
    other = find(junctions, other);
    junctions[MAX(one, other)].parent = MIN(one, other);
    return one != other;
}

static void set_bounds(vkp_plan *plan)
{
    const vkp_flow *flow = &plan->flow;
    const vkp_outline *outline = &flow->outline;
    for (uint32_t i = 0; i < outline->function_count; i++) {
        const vkp_function *function = &outline->functions[outline->order[i]];
        uint32_t calls = function->is_entry ? 1 : plan->blocks[function->first_block].bound;
        for (uint32_t at = function->first_block; calls && at < function->end_block; at++) {
            const vkp_block *block = &flow->blocks[at];
            if (!block->reachable)
                continue;
            uint32_t bound = plan->blocks[at].bound = block->loop_depth ? VKP_UNBOUNDED : calls;
            for (uint32_t call = block->first_call; call < block->end_call; call++) {
                uint32_t *callee =
                    &plan->blocks[outline->functions[outline->callees[call]].first_block].bound;
                *callee = MIN(*callee + bound, VKP_UNBOUNDED);
            }
        }
    }
}

static void find_junctions(vkp_plan *plan, junction *junctions)
{
    const vkp_flow *flow = &plan->flow;
    for (uint32_t i = 0; i < 2 * flow->block_count; i++)
        junctions[i].parent = i;
    for (uint32_t i = 0; i < flow->block_count; i++) {
        const vkp_block *block = &flow->blocks[i];
        if (!plan->blocks[i].bound)
            continue;
        for (uint32_t edge = block->first_edge; edge < block->end_edge; edge++)
            join(junctions, 2 * i + 1, 2 * flow->successors[edge]);
        if (block->may_leave)
            join(junctions, 2 * i + 1, 2 * flow->outline.functions[block->function].first_block);
    }
    for (uint32_t i = 0; i < flow->block_count; i++) {
        plan->blocks[i].from = find(junctions, 2 * i);
        plan->blocks[i].to = find(junctions, 2 * i + 1);
    }
}

static void toggle_edge(const vkp_plan *plan, junction *junctions, uint32_t block, int change)
{
    junction *from = &junctions[plan->blocks[block].from], *to = &junctions[plan->blocks[block].to];
    from->degree += (uint32_t)change;
    to->degree += (uint32_t)change;
    from->remains ^= block;
    to->remains ^= block;
}

/* Kruskal's algorithm. An entry point's first block always counts: that is the invocations. */
static void choose_counters(vkp_plan *plan, junction *junctions)
{
    const vkp_flow *flow = &plan->flow;
    for (uint32_t depth = DEPTHS; depth--;) {
        for (uint32_t i = 0; i < flow->block_count; i++) {
            const vkp_function *function = &flow->outline.functions[flow->blocks[i].function];
            vkp_planned_block *block = &plan->blocks[i];
            bool is_first = i == function->first_block;
            if (!block->bound || MIN(flow->blocks[i].loop_depth, DEPTHS - 1) != depth ||
                (is_first && !function->is_entry))
                continue;
            if (!is_first && join(junctions, block->from, block->to))
                toggle_edge(plan, junctions, i, 1);
            else
                block->counter = 1;
        }
    }
    for (uint32_t i = 0; i < flow->block_count; i++) {
        if (plan->blocks[i].counter) {
            plan->counted[plan->counter_count++] = i;
            plan->blocks[i].counter = plan->counter_count;
        }
    }
}

/* Peels the forest from its leaves, one function after another in calling order. */
static void order_steps(vkp_plan *plan, junction *junctions)
{
    const vkp_outline *outline = &plan->flow.outline;
    for (uint32_t i = 0; i < outline->function_count; i++) {
        const vkp_function *function = &outline->functions[outline->order[i]];
        for (uint32_t leaf = 2 * function->first_block; leaf < 2 * function->end_block; leaf++) {
            for (uint32_t at = leaf; junctions[at].degree == 1;) {
                uint32_t block = junctions[at].remains;
                plan->steps[plan->step_count++] = (vkp_plan_step){block, at};
                toggle_edge(plan, junctions, block, -1);
                at ^= plan->blocks[block].from ^ plan->blocks[block].to;
            }
        }
    }
}

vkp_spirv_problem vkp_plan_init(vkp_plan *plan, const vkp_module *module)
{
    *plan = (vkp_plan){0};
    vkp_spirv_problem problem = vkp_flow_init(&plan->flow, module);
    if (problem)
        return problem;
    size_t count = plan->flow.block_count;
    plan->blocks = calloc(count, sizeof *plan->blocks);
    plan->counted = calloc(count, sizeof *plan->counted);
    plan->steps = calloc(count, sizeof *plan->steps);
    junction *junctions = calloc(2 * count, sizeof *junctions);
    bool ready = plan->blocks && plan->counted && plan->steps && junctions;
    if (ready) {
        set_bounds(plan);
        find_junctions(plan, junctions);
        choose_counters(plan, junctions);
        order_steps(plan, junctions);
    }
    free(junctions);
    if (!ready)
        return VKP_SPIRV_NO_MEMORY;
    return plan->counter_count > VKP_COUNTERS_MAX ? VKP_SPIRV_TOO_LARGE : VKP_SPIRV_OK;
}

void vkp_plan_finish(vkp_plan *plan)
{
    vkp_flow_finish(&plan->flow);
    free(plan->blocks);
    free(plan->counted);
    free(plan->steps);
}

typedef struct solver {
    const vkp_plan *plan;
    uint64_t *counts;
    uint64_t *surplus; /* at each junction: what the known blocks bring, less what they take */
    bool is_negative;
} solver;

static void settle(solver *state, uint32_t index, uint64_t count)
{
    const vkp_outline *outline = &state->plan->flow.outline;
    const vkp_block *block = &state->plan->flow.blocks[index];
    state->counts[index] = count;
    state->is_negative |= count > INT64_MAX;
    state->surplus[state->plan->blocks[index].to] += count;
    state->surplus[state->plan->blocks[index].from] -= count;
    for (uint32_t call = block->first_call; call < block->end_call; call++)
        state->counts[outline->functions[outline->callees[call]].first_block] += count;
}

vkp_spirv_problem vkp_plan_solve(const vkp_plan *plan, const uint64_t *counters, uint64_t *counts)
{
    const vkp_flow *flow = &plan->flow;
    solver state = {plan, counts, calloc(2 * (size_t)flow->block_count, sizeof(uint64_t)), false};
    if (!state.surplus)
        return VKP_SPIRV_NO_MEMORY;
    for (uint32_t i = 0; i < flow->block_count; i++)
        counts[i] = 0;
    for (uint32_t i = 0; i < plan->counter_count; i++)
        settle(&state, plan->counted[i], counters[i]);

    const vkp_plan_step *step = plan->steps, *end = step + plan->step_count;
    for (uint32_t i = 0; i < flow->outline.function_count; i++) {
        const vkp_function *function = &flow->outline.functions[flow->outline.order[i]];
        if (!function->is_entry)
            settle(&state, function->first_block, counts[function->first_block]);
        for (; step < end && flow->blocks[step->block].function == flow->outline.order[i]; step++) {
            uint64_t surplus = state.surplus[step->junction];
            bool takes = plan->blocks[step->block].from == step->junction;
            settle(&state, step->block, takes ? surplus : -surplus);
        }
    }
    bool balanced = !state.is_negative;
    for (uint32_t i = 0; i < 2 * flow->block_count; i++)
        balanced &= !state.surplus[i];
    free(state.surplus);
    return balanced ? VKP_SPIRV_OK : VKP_SPIRV_INCONSISTENT;
}
