#include "collectors/spirv/rewrite.h"

#include "collectors/spirv/counters.h"

#include <spirv/unified1/NonSemanticClspvReflection.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define VERSION(major, minor) ((major) << 16 | (minor) << 8)

/* Drivers inline the flush at each place where an invocation may stop. */
#define FLUSHED_COUNTERS_MAX (16 * VKP_COUNTERS_MAX)

typedef struct wrapper {
    uint32_t id;
    vkp_flush flush;
    bool is_chosen;
} wrapper;

typedef struct rewriter {
    const vkp_plan *plan;
    const vkp_outline *outline;
    const vkp_rewrite_options *options;
    vkp_emitter emitter;
    vkp_counters counters;
    wrapper *wrappers; /* by function */
    uint32_t version;
} rewriter;

/* The bit of VkShaderStageFlags, or zero. */
static uint32_t stage_of(uint32_t model)
{
    switch (model) {
    case SpvExecutionModelVertex ... SpvExecutionModelGLCompute:
        return 1u << model;
    case SpvExecutionModelTaskNV:
    case SpvExecutionModelTaskEXT:
        return 0x40;
    case SpvExecutionModelMeshNV:
    case SpvExecutionModelMeshEXT:
        return 0x80;
    case SpvExecutionModelRayGenerationKHR:
        return 0x100;
    case SpvExecutionModelAnyHitKHR ... SpvExecutionModelMissKHR:
        return 0x200u << (model - SpvExecutionModelAnyHitKHR);
    case SpvExecutionModelIntersectionKHR:
        return 0x1000;
    case SpvExecutionModelCallableKHR:
        return 0x2000;
    default:
        return 0;
    }
}

/*
 * Only fragments and workgroups sum by subgroup. A driver may pad a subgroup of vertices with lanes
 * that add to a sum but store nothing, as SwiftShader does, and may regroup rays at any time.
 */
static vkp_flush flush_for_model(const rewriter *state, uint32_t model)
{
    uint32_t summing = stage_of(SpvExecutionModelFragment) | stage_of(SpvExecutionModelGLCompute) |
                       stage_of(SpvExecutionModelTaskEXT) | stage_of(SpvExecutionModelMeshEXT);
    bool has_subgroups = stage_of(model) & state->options->subgroup_stages & summing;
    vkp_flush flush = has_subgroups ? VKP_FLUSH_BY_SUBGROUP : VKP_FLUSH_ALONE;
    if (model != SpvExecutionModelFragment)
        return flush;
    if (state->outline->can_demote || (has_subgroups && !state->outline->helper_is_unclear))
        return flush | VKP_FLUSH_WITHOUT_HELPERS;
    return VKP_FLUSH_ALONE;
}

/* Each instruction that stops an invocation belongs to one kind of stage. */
static vkp_flush flush_for_stop(const rewriter *state, const vkp_block *block)
{
    switch (vkp_op_code(state->outline->module.words + block->tail)) {
    case SpvOpKill:
    case SpvOpTerminateInvocation:
    case SpvOpDemoteToHelperInvocation:
        return flush_for_model(state, SpvExecutionModelFragment);
    case SpvOpEmitMeshTasksEXT:
        return flush_for_model(state, SpvExecutionModelTaskEXT);
    default:
        return VKP_FLUSH_ALONE;
    }
}

static wrapper *wrapper_of(const rewriter *state, uint32_t function_id)
{
    const vkp_function *function = vkp_outline_function(state->outline, function_id);
    return function && function->is_entry ? &state->wrappers[function - state->outline->functions]
                                          : NULL;
}

static vkp_spirv_problem choose_flushes(rewriter *state)
{
    const vkp_outline *outline = state->outline;
    state->counters.scope = SpvScopeDevice;
    VKP_FOR_EACH_OP (op, &outline->module, VKP_MODULE_HEADER_WORDS, outline->types_start) {
        /* Under this model the device scope needs a capability of its own. */
        if (vkp_op_code(op) == SpvOpMemoryModel && op[2] == SpvMemoryModelVulkan)
            state->counters.scope = SpvScopeQueueFamily;
        if (vkp_op_code(op) != SpvOpEntryPoint)
            continue;
        if (!(stage_of(op[1]) & state->options->storing_stages))
            return VKP_SPIRV_STAGE;
        if (vkp_op_length(op) + 2 > UINT16_MAX)
            return VKP_SPIRV_TOO_LARGE;
        wrapper *entry = wrapper_of(state, op[2]);
        vkp_flush flush = flush_for_model(state, op[1]);
        entry->flush = entry->is_chosen && entry->flush != flush ? VKP_FLUSH_ALONE : flush;
        entry->is_chosen = true;
    }
    return VKP_SPIRV_OK;
}

static bool flushes_before_stopping(const vkp_plan *plan, uint32_t block)
{
    return plan->flow.blocks[block].may_stop && plan->blocks[block].bound;
}

static vkp_spirv_problem define_flushes(rewriter *state)
{
    const vkp_plan *plan = state->plan;
    uint64_t places = 1;
    for (uint32_t i = 0; i < plan->flow.block_count; i++) {
        if (flushes_before_stopping(plan, i)) {
            vkp_counters_define_flush(&state->counters,
                                      flush_for_stop(state, &plan->flow.blocks[i]));
            places++;
        }
    }
    for (uint32_t i = 0; i < state->outline->function_count; i++) {
        if (state->outline->functions[i].is_entry)
            vkp_counters_define_flush(&state->counters, state->wrappers[i].flush);
    }
    return places * plan->counter_count > FLUSHED_COUNTERS_MAX ? VKP_SPIRV_TOO_LARGE : VKP_SPIRV_OK;
}

static void call(vkp_emitter *emitter, uint32_t function)
{
    VKP_VALUE(emitter, FunctionCall, emitter->types.void_type, function);
}

static void define_wrappers(rewriter *state)
{
    vkp_emitter *emitter = &state->emitter;
    for (uint32_t i = 0; i < state->outline->function_count; i++) {
        if (!state->outline->functions[i].is_entry)
            continue;
        state->wrappers[i].id = vkp_emit_function(emitter);
        call(emitter, state->outline->functions[i].id);
        call(emitter, state->counters.flushes[state->wrappers[i].flush]);
        vkp_emit_function_end(emitter);
    }
}

static void copy(rewriter *state, vkp_words *section, uint32_t start, uint32_t end)
{
    vkp_emit_raw(&state->emitter, section, state->outline->module.words + start, end - start);
}

/* Counting at a block's end keeps clear of OpPhi and OpVariable, which must come first. */
static void copy_functions(rewriter *state)
{
    const vkp_plan *plan = state->plan;
    const vkp_module *module = &state->outline->module;
    uint32_t copied = state->outline->functions_start;
    for (uint32_t i = 0; i < plan->flow.block_count; i++) {
        const vkp_block *block = &plan->flow.blocks[i];
        copy(state, &state->emitter.code, copied, block->tail);
        copied = block->tail;
        if (plan->blocks[i].counter)
            vkp_counters_increment(&state->counters, plan->blocks[i].counter - 1);
        if (flushes_before_stopping(plan, i))
            call(&state->emitter, state->counters.flushes[flush_for_stop(state, block)]);
    }
    copy(state, &state->emitter.code, copied, module->word_count);
}

static bool uses_subgroups(const rewriter *state)
{
    return state->counters.used & VKP_FLUSH_BY_SUBGROUP;
}

/* A capability or extension may be declared twice, so the module's own need no search. */
static void write_requirements(const rewriter *state, vkp_emitter *out)
{
    VKP_EMIT(out, preamble, Capability, SpvCapabilityPhysicalStorageBufferAddresses);
    if (uses_subgroups(state)) {
        VKP_EMIT(out, preamble, Capability, SpvCapabilityGroupNonUniform);
        VKP_EMIT(out, preamble, Capability, SpvCapabilityGroupNonUniformArithmetic);
        VKP_EMIT(out, preamble, Capability, SpvCapabilityGroupNonUniformBallot);
    }
    if (state->version < VERSION(1, 5))
        vkp_emit_extension(out, "SPV_KHR_physical_storage_buffer");
    if ((state->counters.used & VKP_FLUSH_WITHOUT_HELPERS) && state->outline->can_demote)
        vkp_emit_extension(out, "SPV_EXT_demote_to_helper_invocation");
}

static bool interface_has(const uint32_t *entry_point, uint32_t id)
{
    size_t first = 3 + strlen(vkp_op_string(entry_point, 3)) / 4 + 1;
    for (size_t i = first; i < vkp_op_length(entry_point); i++) {
        if (entry_point[i] == id)
            return true;
    }
    return false;
}

static void write_entry_point(const rewriter *state, const uint32_t *op, vkp_emitter *out)
{
    uint32_t added[2], count = 0, helper = state->counters.helper_variable;
    if (state->version >= VERSION(1, 4))
        added[count++] = state->counters.variable;
    if (helper && op[1] == SpvExecutionModelFragment && !interface_has(op, helper))
        added[count++] = helper;
    uint32_t start[] = {op[0] + (count << SpvWordCountShift), op[1], wrapper_of(state, op[2])->id};
    vkp_emit_raw(out, &out->preamble, start, 3);
    vkp_emit_raw(out, &out->preamble, op + 3, vkp_op_length(op) - 3);
    vkp_emit_raw(out, &out->preamble, added, count);
}

static void write_preamble(const rewriter *state, vkp_emitter *out)
{
    bool has_requirements = false;
    VKP_FOR_EACH_OP (op, &state->outline->module, VKP_MODULE_HEADER_WORDS,
                     state->outline->types_start) {
        SpvOp opcode = vkp_op_code(op);
        if (opcode != SpvOpCapability && !has_requirements) {
            write_requirements(state, out);
            has_requirements = true;
        }
        bool is_mode = opcode == SpvOpExecutionMode || opcode == SpvOpExecutionModeId;
        const wrapper *target = is_mode ? wrapper_of(state, vkp_op_word(op, 1)) : NULL;
        if (opcode == SpvOpMemoryModel) {
            VKP_EMIT(out, preamble, MemoryModel, SpvAddressingModelPhysicalStorageBuffer64, op[2]);
        } else if (opcode == SpvOpEntryPoint) {
            write_entry_point(state, op, out);
        } else if (target) {
            vkp_emit_raw(out, &out->preamble, VKP_WORDS(op[0], target->id));
            vkp_emit_raw(out, &out->preamble, op + 2, vkp_op_length(op) - 2);
        } else {
            vkp_emit_raw(out, &out->preamble, op, vkp_op_length(op));
        }
    }
}

/* The other sections go after the preamble, which makes that the whole module. */
static void write_module(rewriter *state)
{
    vkp_emitter *out = &state->emitter;
    const vkp_outline *outline = state->outline;
    const uint32_t *words = outline->module.words;
    state->version = MAX(words[VKP_HEADER_VERSION], uses_subgroups(state) ? VERSION(1, 3) : 0);
    vkp_emit_raw(out, &out->preamble,
                 VKP_WORDS(words[0], state->version, words[2], out->next_id, words[4]));
    write_preamble(state, out);
    vkp_emit_raw(out, &out->preamble, out->decorations.at, out->decorations.count);
    copy(state, &out->preamble, outline->types_start, outline->functions_start);
    vkp_emit_raw(out, &out->preamble, out->globals.at, out->globals.count);
    vkp_emit_raw(out, &out->preamble, out->code.at, out->code.count);
}

/* clspv describes each kernel in an instruction that must name an entry point. */
static void retarget_reflection(const rewriter *state, vkp_words *code)
{
    uint32_t *words = code->at;
    for (uint32_t at = VKP_MODULE_HEADER_WORDS; at < code->count; at += vkp_op_length(words + at)) {
        uint32_t *op = words + at;
        const wrapper *kernel = vkp_op_code(op) == SpvOpExtInst &&
                                        vkp_op_word(op, 3) == state->outline->reflection_set &&
                                        vkp_op_word(op, 4) == NonSemanticClspvReflectionKernel
                                    ? wrapper_of(state, vkp_op_word(op, 5))
                                    : NULL;
        if (kernel)
            op[5] = kernel->id;
    }
}

static vkp_spirv_problem rewrite(rewriter *state, vkp_words *code)
{
    vkp_spirv_problem problem = state->wrappers ? choose_flushes(state) : VKP_SPIRV_NO_MEMORY;
    if (problem)
        return problem;
    vkp_counters_declare(&state->counters);
    problem = define_flushes(state);
    if (problem)
        return problem;
    define_wrappers(state);
    copy_functions(state);
    if (state->emitter.next_id > VKP_ID_BOUND_MAX)
        return VKP_SPIRV_TOO_LARGE;
    write_module(state);
    if (state->emitter.failed)
        return VKP_SPIRV_NO_MEMORY;
    *code = state->emitter.preamble;
    state->emitter.preamble = (vkp_words){0};
    if (state->outline->reflection_set)
        retarget_reflection(state, code);
    return VKP_SPIRV_OK;
}

vkp_spirv_problem vkp_rewrite(const vkp_plan *plan, const vkp_rewrite_options *options,
                              vkp_words *code)
{
    rewriter state = {.plan = plan, .outline = &plan->flow.outline, .options = options};
    state.wrappers = calloc(state.outline->function_count, sizeof *state.wrappers);
    state.counters =
        (vkp_counters){.emitter = &state.emitter, .plan = plan, .address = options->address};
    vkp_emitter_init(&state.emitter, state.outline);
    vkp_spirv_problem problem = rewrite(&state, code);
    vkp_emitter_finish(&state.emitter);
    free(state.wrappers);
    return problem;
}

enum {
    TESTS_EARLY = 1,
    WRITES_DEPTH = 2,
    BOUNDS_DEPTH = 4 /* which lets a driver test early all the same */
};

static uint64_t depth_trait(const uint32_t *op)
{
    switch (vkp_op_code(op) == SpvOpExecutionMode ? vkp_op_word(op, 2) : 0) {
    case SpvExecutionModeEarlyFragmentTests:
        return TESTS_EARLY;
    case SpvExecutionModeDepthReplacing:
        return WRITES_DEPTH;
    case SpvExecutionModeDepthGreater ... SpvExecutionModeDepthUnchanged:
        return BOUNDS_DEPTH;
    default:
        return 0;
    }
}

bool vkp_rewrite_loses_early_tests(const vkp_plan *plan)
{
    const vkp_outline *outline = &plan->flow.outline;
    vkp_map traits = {0}; /* by function; without memory a shader is marked to be safe */
    VKP_FOR_EACH_OP (op, &outline->module, VKP_MODULE_HEADER_WORDS, outline->types_start) {
        if (depth_trait(op) && op[1])
            (void)vkp_map_put(&traits, op[1], vkp_map_get(&traits, op[1]) | depth_trait(op));
    }
    bool loses = false;
    VKP_FOR_EACH_OP (op, &outline->module, VKP_MODULE_HEADER_WORDS, outline->types_start) {
        if (vkp_op_code(op) == SpvOpEntryPoint && op[1] == SpvExecutionModelFragment) {
            uint64_t own = vkp_map_get(&traits, op[2]);
            loses |= !(own & TESTS_EARLY) && own != WRITES_DEPTH;
        }
    }
    vkp_map_finish(&traits);
    return loses;
}
