#include "collectors/spirv/flow.h"

#include <stdlib.h>

/* As a successor, until labels are resolved: the rest of the same basic block. */
#define NEXT_PART 0

typedef struct builder {
    const vkp_outline *outline;
    VKP_VECTOR(vkp_block) blocks;
    vkp_words successors;
    vkp_map labels; /* by id: one more than the index of its first block */
    vkp_block open; /* its label is zero between blocks */
    uint32_t next_call;
    bool failed;
} builder;

static void open_block(builder *state, uint32_t label, uint32_t function, uint32_t start)
{
    state->open = (vkp_block){.label = label,
                              .function = function,
                              .start = start,
                              .first_edge = state->successors.count,
                              .first_call = state->next_call};
}

static void close_block(builder *state, const uint32_t *last)
{
    vkp_block *block = &state->open;
    uint32_t offset = (uint32_t)(last - state->outline->module.words);
    block->may_stop = vkp_opcode_may_stop(vkp_op_code(last));
    if (!block->tail)
        block->tail = offset;
    block->end = offset + vkp_op_length(last);
    block->end_edge = state->successors.count;
    block->end_call = state->next_call;
    state->failed |= !VKP_PUSH(state->blocks, *block);
    block->label = 0;
}

static void split_block(builder *state, const uint32_t *op)
{
    uint32_t label = state->open.label;
    state->failed |= !VKP_PUSH(state->successors, NEXT_PART);
    state->open.may_leave = true;
    close_block(state, op);
    open_block(state, label, state->open.function, state->open.end);
}

/* Ends the block with an edge to each `stride`th of a branch's words, from `first` to `last`. */
static vkp_spirv_problem branch(builder *state, const uint32_t *op, uint32_t first, uint32_t last,
                                uint32_t stride)
{
    if (first > last)
        return VKP_SPIRV_MALFORMED;
    for (uint32_t i = first; i <= last; i += stride) {
        if (!vkp_op_word(op, i))
            return VKP_SPIRV_MALFORMED;
        state->failed |= !VKP_PUSH(state->successors, op[i]);
    }
    close_block(state, op);
    return VKP_SPIRV_OK;
}

static vkp_spirv_problem add_to_block(builder *state, const uint32_t *op)
{
    const vkp_outline *outline = state->outline;
    switch (vkp_op_code(op)) {
    case SpvOpLoopMerge:
        state->open.loop_merge = vkp_op_word(op, 1);
        __attribute__((fallthrough));
    case SpvOpSelectionMerge:
        state->open.tail = (uint32_t)(op - outline->module.words);
        break;
    case SpvOpBranch:
        return branch(state, op, 1, 1, 1);
    case SpvOpBranchConditional:
        return branch(state, op, 2, 3, 1);
    case SpvOpSwitch:
        return branch(state, op, 2, vkp_op_length(op) - 1,
                      vkp_map_get(&outline->wide_values, vkp_op_word(op, 1)) ? 3 : 2);
    case SpvOpReturn:
    case SpvOpReturnValue:
    case SpvOpUnreachable:
    case SpvOpKill:
    case SpvOpTerminateInvocation:
    case SpvOpTerminateRayKHR:
    case SpvOpIgnoreIntersectionKHR:
    case SpvOpEmitMeshTasksEXT:
        state->open.may_leave = true;
        close_block(state, op);
        break;
    case SpvOpFunctionCall:
        if (outline->functions[outline->callees[state->next_call++]].may_stop)
            split_block(state, op);
        break;
    default:
        if (vkp_opcode_may_stop(vkp_op_code(op)))
            split_block(state, op);
    }
    return VKP_SPIRV_OK;
}

static vkp_spirv_problem read_function(builder *state, uint32_t index)
{
    const vkp_module *module = &state->outline->module;
    vkp_function *function = &state->outline->functions[index];
    function->first_block = state->blocks.count;
    state->next_call = function->first_call;
    VKP_FOR_EACH_OP (op, module, function->start, function->end) {
        vkp_spirv_problem problem = VKP_SPIRV_OK;
        if (vkp_op_code(op) == SpvOpLabel) {
            uint32_t label = vkp_op_word(op, 1);
            if (state->open.label)
                return VKP_SPIRV_UNKNOWN_FLOW;
            if (!label || vkp_map_get(&state->labels, label))
                return VKP_SPIRV_MALFORMED;
            state->failed |= !vkp_map_put(&state->labels, label, state->blocks.count + 1);
            open_block(state, label, index, (uint32_t)(op - module->words));
        } else if (state->open.label) {
            problem = add_to_block(state, op);
        } else if (vkp_op_code(op) == SpvOpFunctionCall) {
            problem = VKP_SPIRV_MALFORMED;
        }
        if (problem)
            return problem;
    }
    function->end_block = state->blocks.count;
    if (state->open.label)
        return VKP_SPIRV_UNKNOWN_FLOW;
    return function->end_block > function->first_block ? VKP_SPIRV_OK : VKP_SPIRV_MALFORMED;
}

/* Turns a label into one more than its block's index. No branch may go to a function's start. */
static bool resolve(const vkp_map *labels, const vkp_function *function, uint32_t *label)
{
    *label = (uint32_t)vkp_map_get(labels, *label);
    return *label > function->first_block + 1 && *label <= function->end_block;
}

static vkp_spirv_problem resolve_labels(vkp_flow *flow, const vkp_map *labels)
{
    for (uint32_t i = 0; i < flow->block_count; i++) {
        vkp_block *block = &flow->blocks[i];
        const vkp_function *function = &flow->outline.functions[block->function];
        if (block->loop_merge && !resolve(labels, function, &block->loop_merge))
            return VKP_SPIRV_MALFORMED;
        for (uint32_t edge = block->first_edge; edge < block->end_edge; edge++) {
            uint32_t *target = &flow->successors[edge];
            if (*target == NEXT_PART)
                *target = i + 1;
            else if (resolve(labels, function, target))
                --*target;
            else
                return VKP_SPIRV_MALFORMED;
        }
    }
    return VKP_SPIRV_OK;
}

/* Until a block is reached, its `loop_depth` is zero, or one more than its depth will be. */
static void enter_loop(vkp_flow *flow, uint32_t first_part)
{
    vkp_block *first = &flow->blocks[first_part], *last = first;
    while (last + 1 < flow->blocks + flow->block_count && last[1].label == first->label)
        last++;
    if (!last->loop_merge)
        return;
    vkp_block *merge = &flow->blocks[last->loop_merge - 1];
    if (!merge->reachable)
        merge->loop_depth = first->loop_depth + 1;
    first->loop_depth++;
}

/* Breadth first. Control flow is structured, so a loop is left only for its merge block. */
static void measure_depths(vkp_flow *flow, uint32_t *queue)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < flow->outline.function_count; i++) {
        queue[count] = flow->outline.functions[i].first_block;
        flow->blocks[queue[count++]].reachable = true;
    }
    for (uint32_t i = 0; i < count; i++) {
        const vkp_block *from = &flow->blocks[queue[i]];
        for (uint32_t edge = from->first_edge; edge < from->end_edge; edge++) {
            vkp_block *to = &flow->blocks[flow->successors[edge]];
            if (to->reachable)
                continue;
            to->reachable = true;
            to->loop_depth = to->loop_depth ? to->loop_depth - 1 : from->loop_depth;
            if (to->label != from->label)
                enter_loop(flow, flow->successors[edge]);
            queue[count++] = flow->successors[edge];
        }
    }
}

vkp_spirv_problem vkp_flow_init(vkp_flow *flow, const vkp_module *module)
{
    *flow = (vkp_flow){0};
    vkp_spirv_problem problem = vkp_outline_init(&flow->outline, module);
    builder state = {.outline = &flow->outline};
    for (uint32_t i = 0; !problem && i < flow->outline.function_count; i++)
        problem = read_function(&state, i);
    flow->blocks = state.blocks.at;
    flow->block_count = state.blocks.count;
    flow->successors = state.successors.at;
    uint32_t *queue = calloc(flow->block_count + 1, sizeof *queue);
    if (!queue || state.failed)
        problem = VKP_SPIRV_NO_MEMORY;
    if (!problem)
        problem = resolve_labels(flow, &state.labels);
    if (!problem)
        measure_depths(flow, queue);
    free(queue);
    vkp_map_finish(&state.labels);
    return problem;
}

void vkp_flow_finish(vkp_flow *flow)
{
    vkp_outline_finish(&flow->outline);
    free(flow->blocks);
    free(flow->successors);
}
