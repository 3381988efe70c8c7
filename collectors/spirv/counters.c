#include "collectors/spirv/counters.h"

#include <stdlib.h>

enum {
    SUBGROUP_SIZE_MAX = 128
};

/* The ids of a 64-bit number's words. */
typedef struct pair {
    uint32_t low, high;
} pair;

/* These write 32-bit unsigned arithmetic with the emitter `out`. */
#define UINT(op, ...) VKP_VALUE(out, op, out->types.uint_type, __VA_ARGS__)
#define BOOL(op, ...) VKP_VALUE(out, op, out->types.bool_type, __VA_ARGS__)
#define NUMBER(value) vkp_emit_constant(out, (value))

static uint32_t bound_of(const vkp_counters *counters, uint32_t counter)
{
    return counters->plan->blocks[counters->plan->counted[counter]].bound;
}

static uint32_t private_word(const vkp_counters *counters, uint32_t counter, bool high)
{
    vkp_emitter *out = counters->emitter;
    uint32_t index = NUMBER(2 * counter + high);
    return VKP_VALUE(out, AccessChain, counters->word_pointer_type, counters->variable, index);
}

/* 1 if adding `addend` to something gave `sum` by wrapping around, else 0. */
static uint32_t carry_of(vkp_emitter *out, uint32_t sum, uint32_t addend)
{
    uint32_t wrapped = BOOL(ULessThan, sum, addend), one = NUMBER(1);
    return UINT(Select, wrapped, one, NUMBER(0));
}

void vkp_counters_declare(vkp_counters *counters)
{
    vkp_emitter *out = counters->emitter;
    uint32_t uint = out->types.uint_type;
    uint32_t array = VKP_TYPE(out, TypeArray, uint, NUMBER(2 * counters->plan->counter_count));
    uint32_t pointer = VKP_TYPE(out, TypePointer, SpvStorageClassPrivate, array);
    counters->word_pointer_type = VKP_TYPE(out, TypePointer, SpvStorageClassPrivate, uint);
    counters->zeroes = VKP_GLOBAL(out, ConstantNull, array);
    counters->variable =
        VKP_GLOBAL(out, Variable, pointer, SpvStorageClassPrivate, counters->zeroes);
}

void vkp_counters_increment(vkp_counters *counters, uint32_t counter)
{
    vkp_emitter *out = counters->emitter;
    uint32_t one = NUMBER(1), low = private_word(counters, counter, false);
    uint32_t sum = UINT(IAdd, UINT(Load, low), one);
    VKP_CODE(out, Store, low, sum);
    if (bound_of(counters, counter) == VKP_UNBOUNDED) {
        uint32_t carry = carry_of(out, sum, one), high = private_word(counters, counter, true);
        VKP_CODE(out, Store, high, UINT(IAdd, UINT(Load, high), carry));
    }
}

/* Declares the buffer, and returns a pointer to it. `word_type` gets the type of one to a word. */
static uint32_t point_at_buffer(const vkp_counters *counters, uint32_t *word_type)
{
    vkp_emitter *out = counters->emitter;
    uint32_t uint = out->types.uint_type;
    uint32_t array = VKP_TYPE(out, TypeRuntimeArray, uint),
             block = VKP_TYPE(out, TypeStruct, array);
    VKP_EMIT(&out->decorations, Decorate, array, SpvDecorationArrayStride, sizeof(uint32_t));
    VKP_EMIT(&out->decorations, Decorate, block, SpvDecorationBlock);
    VKP_EMIT(&out->decorations, MemberDecorate, block, 0, SpvDecorationOffset, 0);
    *word_type = VKP_TYPE(out, TypePointer, SpvStorageClassPhysicalStorageBuffer, uint);
    uint32_t type = VKP_TYPE(out, TypePointer, SpvStorageClassPhysicalStorageBuffer, block);
    uint32_t low = NUMBER((uint32_t)counters->address), high = NUMBER(counters->address >> 32);
    return VKP_VALUE(out, Bitcast, type,
                     VKP_GLOBAL(out, ConstantComposite, out->types.uvec2_type, low, high));
}

/* void add(uint word, uint low, uint high): whoever wraps the low word carries to the high one. */
static void define_adder(vkp_counters *counters)
{
    vkp_emitter *out = counters->emitter;
    uint32_t uint = out->types.uint_type, word_type;
    uint32_t zero = NUMBER(0), scope = NUMBER(counters->scope), relaxed = zero;
    counters->adder = vkp_emit_function(out, out->types.adder_type);
    uint32_t word = VKP_VALUE(out, FunctionParameter, uint);
    uint32_t low = VKP_VALUE(out, FunctionParameter, uint);
    uint32_t high = VKP_VALUE(out, FunctionParameter, uint);
    vkp_emit_label(out);

    uint32_t has_count = vkp_emit_if(out, BOOL(INotEqual, UINT(BitwiseOr, low, high), zero));
    uint32_t buffer = point_at_buffer(counters, &word_type);
    uint32_t place = VKP_VALUE(out, AccessChain, word_type, buffer, zero, word);
    uint32_t sum = UINT(IAdd, UINT(AtomicIAdd, place, scope, relaxed, low), low);
    high = UINT(IAdd, high, carry_of(out, sum, low));
    uint32_t has_high = vkp_emit_if(out, BOOL(INotEqual, high, zero));
    place = VKP_VALUE(out, AccessChain, word_type, buffer, zero, UINT(IAdd, word, NUMBER(1)));
    UINT(AtomicIAdd, place, scope, relaxed, high);
    vkp_emit_end_if(out, has_high);
    vkp_emit_end_if(out, has_count);
    vkp_emit_function_end(out);
}

static uint32_t subgroup_sum(vkp_emitter *out, uint32_t value)
{
    return UINT(GroupNonUniformIAdd, NUMBER(SpvScopeSubgroup), SpvGroupOperationReduce, value);
}

/* The low 16 bits and the next 32 are summed apart, which holds up to 2^41 in one invocation. */
static pair sum_unbounded(vkp_emitter *out, pair count)
{
    uint32_t half = NUMBER(16);
    uint32_t lower = subgroup_sum(out, UINT(BitwiseAnd, count.low, NUMBER(0xffff)));
    uint32_t middle = UINT(ShiftRightLogical, count.low, half);
    uint32_t upper =
        subgroup_sum(out, UINT(BitwiseOr, middle, UINT(ShiftLeftLogical, count.high, half)));
    uint32_t low = UINT(IAdd, UINT(ShiftLeftLogical, upper, half), lower);
    uint32_t carry = carry_of(out, low, lower);
    return (pair){low, UINT(IAdd, UINT(ShiftRightLogical, upper, half), carry)};
}

/* The bits that a subgroup's sum of a counter can take; more than a word if it has no bound. */
static uint32_t sum_bits(const vkp_counters *counters, uint32_t counter)
{
    uint32_t bound = bound_of(counters, counter);
    return bound == VKP_UNBOUNDED ? 64 : 32 - (uint32_t)__builtin_clz(bound * SUBGROUP_SIZE_MAX);
}

/* Sums as many bounded counters as fit in one word, from `first` on. Returns the one after them. */
static uint32_t sum_packed(const vkp_counters *counters, pair *counts, uint32_t first)
{
    vkp_emitter *out = counters->emitter;
    uint32_t packed = NUMBER(0), end = first, shift = 0;
    for (; end < counters->plan->counter_count && shift + sum_bits(counters, end) <= 32; end++) {
        packed = UINT(BitwiseOr, packed, UINT(ShiftLeftLogical, counts[end].low, NUMBER(shift)));
        shift += sum_bits(counters, end);
    }
    packed = subgroup_sum(out, packed);
    for (uint32_t i = first; i < end; i++) {
        counts[i].low = UINT(BitwiseAnd, packed, NUMBER((1u << sum_bits(counters, i)) - 1));
        packed = UINT(ShiftRightLogical, packed, NUMBER(sum_bits(counters, i)));
    }
    return end;
}

static void sum_in_subgroup(const vkp_counters *counters, pair *counts)
{
    for (uint32_t i = 0; i < counters->plan->counter_count;) {
        if (bound_of(counters, i) == VKP_UNBOUNDED) {
            counts[i] = sum_unbounded(counters->emitter, counts[i]);
            i++;
        } else {
            i = sum_packed(counters, counts, i);
        }
    }
}

/* After a demote the built-in may be stale, so a module that can demote gets the instruction. */
static uint32_t is_helper(vkp_counters *counters)
{
    vkp_emitter *out = counters->emitter;
    const vkp_outline *outline = &counters->plan->flow.outline;
    if (outline->can_demote)
        return VKP_VALUE(out, IsHelperInvocationEXT, out->types.bool_type);
    if (outline->helper_variable)
        counters->helper_variable = outline->helper_variable;
    if (!counters->helper_variable) {
        uint32_t type = VKP_TYPE(out, TypePointer, SpvStorageClassInput, out->types.bool_type);
        counters->helper_variable = VKP_GLOBAL(out, Variable, type, SpvStorageClassInput);
        VKP_EMIT(&out->decorations, Decorate, counters->helper_variable, SpvDecorationBuiltIn,
                 SpvBuiltInHelperInvocation);
    }
    return BOOL(Load, counters->helper_variable);
}

/* Empties the private array as well, since an invocation may go on and flush again. */
static void take_counts(const vkp_counters *counters, pair *counts)
{
    vkp_emitter *out = counters->emitter;
    for (uint32_t i = 0; i < counters->plan->counter_count; i++) {
        counts[i].low = UINT(Load, private_word(counters, i, false));
        counts[i].high = bound_of(counters, i) == VKP_UNBOUNDED
                             ? UINT(Load, private_word(counters, i, true))
                             : NUMBER(0);
    }
    VKP_CODE(out, Store, counters->variable, counters->zeroes);
}

void vkp_counters_define_flush(vkp_counters *counters, vkp_flush flush)
{
    vkp_emitter *out = counters->emitter;
    if (counters->flushes[flush])
        return;
    pair *counts = calloc(counters->plan->counter_count, sizeof *counts);
    if (!counts) {
        out->code.failed = true;
        return;
    }
    if (!counters->adder)
        define_adder(counters);

    counters->used |= flush;
    uint32_t is_live = 0, is_elected = 0;
    counters->flushes[flush] = vkp_emit_function(out, out->types.procedure_type);
    if (flush & VKP_FLUSH_WITHOUT_HELPERS)
        is_live = vkp_emit_if(out, BOOL(LogicalNot, is_helper(counters)));
    take_counts(counters, counts);
    if (flush & VKP_FLUSH_BY_SUBGROUP) {
        sum_in_subgroup(counters, counts);
        is_elected = vkp_emit_if(out, BOOL(GroupNonUniformElect, NUMBER(SpvScopeSubgroup)));
    }
    for (uint32_t i = 0; i < counters->plan->counter_count; i++)
        VKP_VALUE(out, FunctionCall, out->types.void_type, counters->adder, NUMBER(2 * i),
                  counts[i].low, counts[i].high);
    if (is_elected)
        vkp_emit_end_if(out, is_elected);
    if (is_live)
        vkp_emit_end_if(out, is_live);
    vkp_emit_function_end(out);
    free(counts);
}
