#include "collectors/spirv/outline.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* These let an instruction call a function, out of sight of the control flow. */
    CAPABILITY_MATRIX_REDUCTIONS = 5430,
    CAPABILITY_MATRIX_PER_ELEMENT = 5432,
    CAPABILITY_MATRIX_BLOCK_LOADS = 5434,
    OP_MEMBER_DECORATE_ID = 5127,
};

typedef struct scan {
    vkp_outline *outline;
    VKP_VECTOR(vkp_function) functions;
    vkp_words callees;
    vkp_function open; /* its id is zero between functions */
    bool has_shader, has_helper_variable, failed;
} scan;

bool vkp_opcode_may_stop(uint32_t opcode)
{
    switch (opcode) {
    case SpvOpKill:
    case SpvOpTerminateInvocation:
    case SpvOpDemoteToHelperInvocation:
    case SpvOpTerminateRayKHR:
    case SpvOpTerminateRayNV:
    case SpvOpIgnoreIntersectionKHR:
    case SpvOpIgnoreIntersectionNV:
    case SpvOpReportIntersectionKHR: /* it does not return if the hit ends the search */
    case SpvOpEmitMeshTasksEXT:
        return true;
    default:
        return false;
    }
}

static bool precedes_types(uint32_t opcode)
{
    switch (opcode) {
    case SpvOpCapability:
    case SpvOpExtension:
    case SpvOpExtInstImport:
    case SpvOpMemoryModel:
    case SpvOpSamplerImageAddressingModeNV:
    case SpvOpEntryPoint:
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId:
    case SpvOpSourceContinued ... SpvOpString:
    case SpvOpModuleProcessed:
    case SpvOpDecorate ... SpvOpGroupMemberDecorate:
    case SpvOpDecorateId:
    case SpvOpDecorateString:
    case SpvOpMemberDecorateString:
    case OP_MEMBER_DECORATE_ID:
        return true;
    default:
        return false;
    }
}

static vkp_spirv_problem note_capability(scan *state, uint32_t capability)
{
    state->has_shader |= capability == SpvCapabilityShader;
    state->outline->can_demote |= capability == SpvCapabilityDemoteToHelperInvocation;
    switch (capability) {
    case SpvCapabilityKernel:
    case SpvCapabilityLinkage:
        return VKP_SPIRV_NOT_A_SHADER;
    case SpvCapabilityFunctionPointersINTEL:
    case CAPABILITY_MATRIX_REDUCTIONS:
    case CAPABILITY_MATRIX_PER_ELEMENT:
    case CAPABILITY_MATRIX_BLOCK_LOADS:
        return VKP_SPIRV_UNKNOWN_FLOW;
    default:
        return VKP_SPIRV_OK;
    }
}

static bool is_helper_decoration(const uint32_t *op, uint32_t index)
{
    return vkp_op_word(op, index) == SpvDecorationBuiltIn &&
           vkp_op_word(op, index + 1) == SpvBuiltInHelperInvocation;
}

static vkp_spirv_problem note_preamble(scan *state, const uint32_t *op)
{
    vkp_outline *outline = state->outline;
    uint32_t first = vkp_op_word(op, 1);
    switch (vkp_op_code(op)) {
    case SpvOpCapability:
        return note_capability(state, first);
    case SpvOpMemoryModel:
        if (vkp_op_length(op) != 3)
            return VKP_SPIRV_MALFORMED;
        state->has_shader |= op[2] != SpvMemoryModelOpenCL;
        return first == SpvAddressingModelLogical ||
                       first == SpvAddressingModelPhysicalStorageBuffer64
                   ? VKP_SPIRV_OK
                   : VKP_SPIRV_NOT_A_SHADER;
    case SpvOpExtInstImport:
        if (vkp_op_string(op, 2) && strstr(vkp_op_string(op, 2), "ClspvReflection"))
            outline->reflection_set = first;
        return VKP_SPIRV_OK;
    case SpvOpEntryPoint:
        return vkp_op_string(op, 3) ? VKP_SPIRV_OK : VKP_SPIRV_MALFORMED;
    case SpvOpDecorate:
        if (is_helper_decoration(op, 2)) {
            outline->helper_is_unclear |=
                outline->helper_variable && outline->helper_variable != first;
            outline->helper_variable = first;
        }
        return VKP_SPIRV_OK;
    case SpvOpMemberDecorate:
        outline->helper_is_unclear |= is_helper_decoration(op, 3);
        return VKP_SPIRV_OK;
    default:
        return VKP_SPIRV_OK;
    }
}

static void note_global(scan *state, const uint32_t *op)
{
    vkp_unique_types *types = &state->outline->types;
    uint32_t id = vkp_op_word(op, 1), first = vkp_op_word(op, 2), second = vkp_op_word(op, 3);
    switch (vkp_op_code(op)) {
    case SpvOpTypeVoid:
        types->void_type = id;
        break;
    case SpvOpTypeBool:
        types->bool_type = id;
        break;
    case SpvOpTypeInt:
        if (first == 32 && !second)
            types->uint_type = id;
        if (first == 64 && id)
            state->failed |= !vkp_map_put(&state->outline->wide_values, id, SpvOpTypeInt);
        break;
    case SpvOpTypeVector:
        if (first == types->uint_type && second == 2)
            types->uvec2_type = id;
        if (first == types->uint_type && second == 4)
            types->uvec4_type = id;
        break;
    case SpvOpTypeFunction:
        if (vkp_op_length(op) == 3 && first == types->void_type)
            types->procedure_type = id;
        break;
    case SpvOpVariable:
        state->has_helper_variable |= first == state->outline->helper_variable;
        break;
    }
}

/* A type as the first operand is always a result type, so this needs no grammar. */
static void note_width(scan *state, const uint32_t *op)
{
    vkp_map *wide = &state->outline->wide_values;
    if (wide->count && vkp_op_word(op, 2) && vkp_op_code(op) != SpvOpTypeInt &&
        vkp_map_get(wide, op[1]) == SpvOpTypeInt)
        state->failed |= !vkp_map_put(wide, op[2], SpvOpConstant);
}

static vkp_spirv_problem note_code(scan *state, const uint32_t *op, uint32_t offset)
{
    vkp_function *open = &state->open;
    uint32_t call_count = state->callees.count;
    switch (vkp_op_code(op)) {
    case SpvOpFunction:
        if (open->id || !vkp_op_word(op, 2))
            return VKP_SPIRV_MALFORMED;
        *open = (vkp_function){.id = op[2], .start = offset, .first_call = call_count};
        break;
    case SpvOpFunctionEnd:
        if (!open->id || vkp_map_get(&state->outline->functions_by_id, open->id))
            return VKP_SPIRV_MALFORMED;
        open->end = offset;
        open->end_call = call_count;
        state->failed |=
            !VKP_PUSH(state->functions, *open) ||
            !vkp_map_put(&state->outline->functions_by_id, open->id, state->functions.count);
        open->id = 0;
        break;
    case SpvOpFunctionCall:
        state->failed |= !VKP_PUSH(state->callees, vkp_op_word(op, 3));
        break;
    default:
        open->may_stop |= vkp_opcode_may_stop(vkp_op_code(op));
    }
    return VKP_SPIRV_OK;
}

static vkp_spirv_problem scan_module(scan *state)
{
    vkp_outline *outline = state->outline;
    const vkp_module *module = &outline->module;
    vkp_spirv_problem problem = VKP_SPIRV_OK;
    for (uint32_t at = VKP_MODULE_HEADER_WORDS; !problem && at < module->word_count;) {
        const uint32_t *op = module->words + at;
        if (vkp_op_length(op) - 1 >= module->word_count - at)
            return vkp_op_length(op) ? VKP_SPIRV_TRUNCATED : VKP_SPIRV_MALFORMED;
        if (!outline->types_start && !precedes_types(vkp_op_code(op)))
            outline->types_start = at;
        if (!outline->functions_start && vkp_op_code(op) == SpvOpFunction)
            outline->functions_start = at;

        if (!outline->types_start)
            problem = note_preamble(state, op);
        else if (precedes_types(vkp_op_code(op)))
            problem = VKP_SPIRV_MALFORMED;
        else if (!outline->functions_start)
            note_global(state, op);
        else
            problem = note_code(state, op, at);
        note_width(state, op);
        at += vkp_op_length(op);
    }
    outline->helper_is_unclear |= outline->helper_variable && !state->has_helper_variable;
    if (!problem && (state->open.id || !outline->functions_start))
        return VKP_SPIRV_TRUNCATED;
    return problem || state->has_shader ? problem : VKP_SPIRV_NOT_A_SHADER;
}

vkp_function *vkp_outline_function(const vkp_outline *outline, uint32_t id)
{
    uint64_t place = vkp_map_get(&outline->functions_by_id, id);
    return place ? &outline->functions[place - 1] : NULL;
}

/* Turns the ids in `callees` into indices. */
static vkp_spirv_problem link_functions(vkp_outline *outline)
{
    for (uint32_t i = 0; i < outline->function_count; i++) {
        const vkp_function *caller = &outline->functions[i];
        for (uint32_t call = caller->first_call; call < caller->end_call; call++) {
            vkp_function *callee = vkp_outline_function(outline, outline->callees[call]);
            if (!callee)
                return VKP_SPIRV_MALFORMED;
            callee->caller_count++;
            outline->callees[call] = (uint32_t)(callee - outline->functions);
        }
    }
    vkp_spirv_problem problem = VKP_SPIRV_NOT_A_SHADER;
    VKP_FOR_EACH_OP (op, &outline->module, VKP_MODULE_HEADER_WORDS, outline->types_start) {
        if (vkp_op_code(op) != SpvOpEntryPoint)
            continue;
        vkp_function *entry = vkp_outline_function(outline, op[2]);
        if (!entry || entry->caller_count)
            return VKP_SPIRV_MALFORMED;
        entry->is_entry = true;
        problem = VKP_SPIRV_OK;
    }
    return problem;
}

/* Kahn's algorithm, which uses up `caller_count`. */
static vkp_spirv_problem order_functions(vkp_outline *outline)
{
    vkp_function *functions = outline->functions;
    uint32_t *order = outline->order = calloc(outline->function_count, sizeof *order), count = 0;
    if (!order)
        return VKP_SPIRV_NO_MEMORY;
    for (uint32_t i = 0; i < outline->function_count; i++) {
        if (!functions[i].caller_count)
            order[count++] = i;
    }
    for (uint32_t i = 0; i < count; i++) {
        const vkp_function *caller = &functions[order[i]];
        for (uint32_t call = caller->first_call; call < caller->end_call; call++) {
            if (!--functions[outline->callees[call]].caller_count)
                order[count++] = outline->callees[call];
        }
    }
    for (uint32_t i = count; i--;) {
        vkp_function *caller = &functions[order[i]];
        for (uint32_t call = caller->first_call; call < caller->end_call; call++)
            caller->may_stop |= functions[outline->callees[call]].may_stop;
    }
    return count == outline->function_count ? VKP_SPIRV_OK : VKP_SPIRV_UNKNOWN_FLOW;
}

vkp_spirv_problem vkp_outline_init(vkp_outline *outline, const vkp_module *module)
{
    *outline = (vkp_outline){.module = *module};
    if (module->word_count > VKP_COUNTED_MODULE_MAX_BYTES / sizeof *module->words ||
        module->words[VKP_HEADER_BOUND] > VKP_ID_BOUND_MAX)
        return VKP_SPIRV_TOO_LARGE;
    scan state = {.outline = outline};
    vkp_spirv_problem problem = scan_module(&state);
    outline->functions = state.functions.at;
    outline->function_count = state.functions.count;
    outline->callees = state.callees.at;
    if (state.failed)
        return VKP_SPIRV_NO_MEMORY;
    if (!problem)
        problem = link_functions(outline);
    return problem ? problem : order_functions(outline);
}

void vkp_outline_finish(vkp_outline *outline)
{
    free(outline->functions);
    free(outline->callees);
    free(outline->order);
    vkp_map_finish(&outline->functions_by_id);
    vkp_map_finish(&outline->wide_values);
}
