#include "collectors/spirv/counters.h"

#include <stdlib.h>

enum {
    SUBGROUP_SIZE_MAX = 128,
    SMALL_COUNT_MAX = UINT32_MAX / SUBGROUP_SIZE_MAX /* a subgroup's sum of these fits a word */
};

/* The ids of a 64-bit number's words. */
typedef struct pair {
    uint32_t low, high;
} pair;

/* An invocation adds every `step`th total from `first` on to the buffer. These are ids too. */
typedef struct share {
    uint32_t first, step;
    uint32_t large_bits; /* zero if no total has a high word */
} share;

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

/* Declares the buffer, and the type of a pointer to one of its words. */
static void declare_buffer(vkp_counters *counters)
{
    vkp_emitter *out = counters->emitter;
    uint32_t uint = out->types.uint_type;
    uint32_t array = VKP_TYPE(out, TypeRuntimeArray, uint);
    uint32_t block = VKP_TYPE(out, TypeStruct, array);
    VKP_EMIT(out, decorations, Decorate, array, SpvDecorationArrayStride, sizeof(uint32_t));
    VKP_EMIT(out, decorations, Decorate, block, SpvDecorationBlock);
    VKP_EMIT(out, decorations, MemberDecorate, block, 0, SpvDecorationOffset, 0);
    counters->buffer_type = VKP_TYPE(out, TypePointer, SpvStorageClassPhysicalStorageBuffer, block);
    counters->buffer_word_type =
        VKP_TYPE(out, TypePointer, SpvStorageClassPhysicalStorageBuffer, uint);
    uint32_t low = NUMBER((uint32_t)counters->address), high = NUMBER(counters->address >> 32);
    counters->buffer = VKP_GLOBAL(out, ConstantComposite, out->types.uvec2_type, low, high);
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
    counters->local_array_type = VKP_TYPE(out, TypePointer, SpvStorageClassFunction, array);
    counters->local_word_type = VKP_TYPE(out, TypePointer, SpvStorageClassFunction, uint);
    declare_buffer(counters);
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

/* The bits that a subgroup's sum of a counter can take, if each of its counts is small. */
static uint32_t sum_bits(const vkp_counters *counters, uint32_t counter)
{
    uint32_t bound = bound_of(counters, counter);
    return bound == VKP_UNBOUNDED ? 32 : 32 - (uint32_t)__builtin_clz(bound * SUBGROUP_SIZE_MAX);
}

/*
 * Sums as many counters as fit in one word, from `first` on, among the invocations that join.
 * Returns the counter after them.
 */
static uint32_t sum_packed(const vkp_counters *counters, pair *counts, uint32_t first,
                           uint32_t joins)
{
    vkp_emitter *out = counters->emitter;
    uint32_t zero = NUMBER(0), packed = zero, end = first, shift = 0;
    for (; end < counters->plan->counter_count && shift + sum_bits(counters, end) <= 32; end++) {
        packed = UINT(BitwiseOr, packed, UINT(ShiftLeftLogical, counts[end].low, NUMBER(shift)));
        shift += sum_bits(counters, end);
    }
    uint32_t offered = UINT(Select, joins, packed, zero);
    uint32_t sum =
        UINT(GroupNonUniformIAdd, NUMBER(SpvScopeSubgroup), SpvGroupOperationReduce, offered);
    packed = UINT(Select, joins, sum, packed);
    for (uint32_t i = first; i + 1 < end; i++) {
        uint32_t bits = sum_bits(counters, i);
        counts[i].low = UINT(BitwiseAnd, packed, NUMBER((1u << bits) - 1));
        packed = UINT(ShiftRightLogical, packed, NUMBER(bits));
    }
    counts[end - 1].low = packed;
    return end;
}

/* Not zero if any of the invocation's counts is more than SMALL_COUNT_MAX. */
static uint32_t large_bits_of(const vkp_counters *counters, const pair *counts)
{
    vkp_emitter *out = counters->emitter;
    uint32_t lows = NUMBER(0), highs = lows;
    for (uint32_t i = 0; i < counters->plan->counter_count; i++) {
        if (bound_of(counters, i) == VKP_UNBOUNDED) {
            lows = UINT(BitwiseOr, lows, counts[i].low);
            highs = UINT(BitwiseOr, highs, counts[i].high);
        }
    }
    return UINT(BitwiseOr, highs, UINT(BitwiseAnd, lows, NUMBER(~(uint32_t)SMALL_COUNT_MAX)));
}

/*
 * Invocations whose counts are all small sum them, and share the totals out, so one atomic
 * instruction serves many: on lavapipe it takes 57 ns however few run it. Any other keeps its own.
 * A ballot gives the ranks, where a scan would cost a third of the flush.
 */
static void share_in_subgroup(const vkp_counters *counters, pair *counts, share *part)
{
    vkp_emitter *out = counters->emitter;
    uint32_t scope = NUMBER(SpvScopeSubgroup), joins = BOOL(IEqual, part->large_bits, NUMBER(0));
    for (uint32_t i = 0; i < counters->plan->counter_count;)
        i = sum_packed(counters, counts, i, joins);
    uint32_t ballot = VKP_VALUE(out, GroupNonUniformBallot, out->types.uvec4_type, scope, joins);
    uint32_t rank =
        UINT(GroupNonUniformBallotBitCount, scope, SpvGroupOperationExclusiveScan, ballot);
    uint32_t size = UINT(GroupNonUniformBallotBitCount, scope, SpvGroupOperationReduce, ballot);
    part->first = UINT(Select, joins, rank, part->first);
    part->step = UINT(Select, joins, size, part->step);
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
        VKP_EMIT(out, decorations, Decorate, counters->helper_variable, SpvDecorationBuiltIn,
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

/* A flush's own variables. No variable indexes the private array, so it stays in registers. */
typedef struct locals {
    uint32_t totals, next_word, carry;
} locals;

static uint32_t total_word(const vkp_counters *counters, locals own, uint32_t index)
{
    return VKP_VALUE(counters->emitter, AccessChain, counters->local_word_type, own.totals, index);
}

/* Adds the total and the last carry to one word of the buffer, and returns the new carry. */
static uint32_t add_word(const vkp_counters *counters, locals own, uint32_t word)
{
    vkp_emitter *out = counters->emitter;
    uint32_t zero = NUMBER(0), scope = NUMBER(counters->scope), relaxed = zero;
    uint32_t total = UINT(Load, total_word(counters, own, word));
    uint32_t amount = UINT(IAdd, total, UINT(Load, own.carry));
    VKP_CODE(out, Store, own.carry, zero);
    uint32_t has_amount = vkp_emit_if(out, BOOL(INotEqual, amount, zero));
    uint32_t buffer = VKP_VALUE(out, Bitcast, counters->buffer_type, counters->buffer);
    uint32_t place = VKP_VALUE(out, AccessChain, counters->buffer_word_type, buffer, zero, word);
    uint32_t sum = UINT(IAdd, UINT(AtomicIAdd, place, scope, relaxed, amount), amount);
    VKP_CODE(out, Store, own.carry, carry_of(out, sum, amount));
    vkp_emit_end_if(out, has_amount);
    return UINT(Load, own.carry);
}

/* The same counter's high word if there may be anything to add to it, else another's low word. */
static uint32_t word_after(vkp_emitter *out, share part, uint32_t word, uint32_t carry)
{
    uint32_t one = NUMBER(1), high = UINT(BitwiseOr, word, one);
    uint32_t is_low = BOOL(INotEqual, word, high);
    uint32_t rest = UINT(BitwiseOr, part.large_bits, carry);
    uint32_t stride = UINT(IAdd, part.step, part.step);
    uint32_t has_rest = BOOL(LogicalAnd, is_low, BOOL(INotEqual, rest, NUMBER(0)));
    return UINT(Select, has_rest, high, UINT(IAdd, UINT(ISub, high, one), stride));
}

/*
 * Adds a share of the totals, a word in each turn of a loop. That ends from the bottom of its body,
 * because lavapipe runs all of the turn in which a loop ends.
 */
static void add_totals(const vkp_counters *counters, locals own, share part)
{
    vkp_emitter *out = counters->emitter;
    uint32_t start = UINT(IAdd, part.first, part.first);
    uint32_t end = NUMBER(2 * counters->plan->counter_count);
    uint32_t header = out->next_id++, body = out->next_id++, again = out->next_id++;
    uint32_t merge = out->next_id++, has_any = vkp_emit_if(out, BOOL(ULessThan, start, end));
    VKP_CODE(out, Store, own.next_word, start);
    VKP_CODE(out, Store, own.carry, NUMBER(0));
    VKP_CODE(out, Branch, header);
    VKP_CODE(out, Label, header);
    VKP_CODE(out, LoopMerge, merge, again, SpvLoopControlDontUnrollMask);
    VKP_CODE(out, Branch, body);

    VKP_CODE(out, Label, body);
    uint32_t word = UINT(Load, own.next_word);
    uint32_t next = word_after(out, part, word, add_word(counters, own, word));
    VKP_CODE(out, Store, own.next_word, next);
    VKP_CODE(out, BranchConditional, BOOL(ULessThan, next, end), again, merge);

    VKP_CODE(out, Label, again);
    VKP_CODE(out, Branch, header);
    VKP_CODE(out, Label, merge);
    vkp_emit_end_if(out, has_any);
}

static void flush_counts(const vkp_counters *counters, locals own, pair *counts, bool by_subgroup)
{
    vkp_emitter *out = counters->emitter;
    take_counts(counters, counts);
    share part = {.first = NUMBER(0)};
    part.step = NUMBER(1);
    part.large_bits = large_bits_of(counters, counts);
    if (by_subgroup)
        share_in_subgroup(counters, counts, &part);
    for (uint32_t i = 0; i < 2 * counters->plan->counter_count; i++)
        VKP_CODE(out, Store, total_word(counters, own, NUMBER(i)),
                 i % 2 ? counts[i / 2].high : counts[i / 2].low);
    add_totals(counters, own, part);
}

void vkp_counters_define_flush(vkp_counters *counters, vkp_flush flush)
{
    vkp_emitter *out = counters->emitter;
    if (counters->flushes[flush])
        return;
    pair *counts = calloc(counters->plan->counter_count, sizeof *counts);
    if (!counts) {
        out->failed = true;
        return;
    }
    counters->used |= flush;
    counters->flushes[flush] = vkp_emit_function(out);
    locals own;
    own.totals = VKP_VALUE(out, Variable, counters->local_array_type, SpvStorageClassFunction);
    own.next_word = VKP_VALUE(out, Variable, counters->local_word_type, SpvStorageClassFunction);
    own.carry = VKP_VALUE(out, Variable, counters->local_word_type, SpvStorageClassFunction);
    uint32_t is_live = flush & VKP_FLUSH_WITHOUT_HELPERS
                           ? vkp_emit_if(out, BOOL(LogicalNot, is_helper(counters)))
                           : 0;
    flush_counts(counters, own, counts, flush & VKP_FLUSH_BY_SUBGROUP);
    if (is_live)
        vkp_emit_end_if(out, is_live);
    vkp_emit_function_end(out);
    free(counts);
}
