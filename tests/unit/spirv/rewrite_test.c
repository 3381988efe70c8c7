#include "collectors/spirv/describe.h"
#include "collectors/spirv/list_blocks.h"
#include "collectors/spirv/rewrite.h"
#include "profile/shader/blocks.h"
#include "tests/unit/spirv/synthetic.h"
#include "tests/unit/test.h"

#include <stdlib.h>
#include <string.h>

static vkp_module module_of(const vkp_words *code)
{
    return (vkp_module){.words = code->at, .word_count = code->count};
}

/* The Nth instruction with an opcode. */
static uint32_t *find(const vkp_words *code, SpvOp opcode, uint32_t index)
{
    vkp_module module = module_of(code);
    VKP_FOR_EACH_OP (op, &module, VKP_MODULE_HEADER_WORDS, module.word_count) {
        if (vkp_op_code(op) == opcode && !index--)
            return (uint32_t *)op;
    }
    abort();
}

/* Frees the code. */
static vkp_spirv_problem problem_of(vkp_words code, uint32_t storing_stages)
{
    vkp_module module = module_of(&code);
    vkp_plan plan;
    vkp_words rewritten = {0};
    vkp_blob listing = {0};
    vkp_spirv_problem problem = vkp_plan_init(&plan, &module);
    if (!problem)
        problem = vkp_list_blocks(&plan.flow, &listing);
    if (!problem)
        problem = vkp_rewrite(&plan, &(vkp_rewrite_options){8, storing_stages, ~0u}, &rewritten);
    assert_int_equal(!problem, VKP_BYTES(rewritten) > VKP_BYTES(code));
    free(listing.at);
    free(rewritten.at);
    vkp_plan_finish(&plan);
    free(code.at);
    return problem;
}

static vkp_words changed(SpvOp opcode, uint32_t index, uint32_t word, uint32_t value)
{
    vkp_words code = synthetic_module(2, 2, 1);
    find(&code, opcode, index)[word] = value;
    return code;
}

static void a_counter_for_each_choice_and_one_for_the_invocations_tell_every_block(void **state)
{
    (void)state;
    vkp_words code = synthetic_module(3, 2, 1);
    vkp_module module = module_of(&code);
    vkp_plan plan;
    assert_int_equal(vkp_plan_init(&plan, &module), VKP_SPIRV_OK);
    assert_int_equal(plan.counter_count, 4);

    const uint64_t all = UINT64_C(5) << 32;
    uint64_t counts[9], expected[] = {all, 7, all, all - 1, all, 0, all, all, all};
    assert_int_equal(vkp_plan_solve(&plan, (uint64_t[]){all, 7, all - 1, 0}, counts), VKP_SPIRV_OK);
    assert_memory_equal(counts, expected, sizeof expected);
    assert_int_equal(vkp_plan_solve(&plan, (uint64_t[]){1, -1, 0, 0}, counts),
                     VKP_SPIRV_INCONSISTENT);
    vkp_plan_finish(&plan);
    free(code.at);
}

static void what_cannot_be_rewritten_safely_is_refused_with_its_reason(void **state)
{
    (void)state;
    vkp_words plain = synthetic_module(2, 2, 1);
    uint32_t first_link = find(&plain, SpvOpFunction, 1)[2], start = find(&plain, SpvOpLabel, 0)[1];
    assert_int_equal(problem_of(plain, ~0x20u), VKP_SPIRV_STAGE);
    const struct {
        vkp_words code;
        vkp_spirv_problem problem;
    } cases[] = {
        {changed(SpvOpCapability, 0, 1, SpvCapabilityShader), VKP_SPIRV_OK},
        {changed(SpvOpCapability, 0, 1, SpvCapabilityKernel), VKP_SPIRV_NOT_A_SHADER},
        {changed(SpvOpMemoryModel, 0, 1, SpvAddressingModelPhysical64), VKP_SPIRV_NOT_A_SHADER},
        {changed(SpvOpCapability, 0, 1, 5432 /* callbacks */), VKP_SPIRV_UNKNOWN_FLOW},
        {changed(SpvOpFunctionCall, 1, 3, first_link), VKP_SPIRV_UNKNOWN_FLOW},
        {changed(SpvOpBranch, 0, 0, 2 << 16 | 60000), VKP_SPIRV_UNKNOWN_FLOW},
        {changed(SpvOpBranch, 0, 1, start), VKP_SPIRV_MALFORMED},
        {changed(SpvOpBranch, 0, 1, 9999), VKP_SPIRV_MALFORMED},
        {changed(SpvOpEntryPoint, 0, 1, 7777), VKP_SPIRV_STAGE},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_int_equal(problem_of(cases[i].code, ~0u), cases[i].problem);
}

static void modules_are_rewritten_up_to_the_stated_limits_and_no_further(void **state)
{
    (void)state;
    assert_int_equal(problem_of(synthetic_module(4095, 0, 1), ~0u), VKP_SPIRV_OK);
    assert_int_equal(problem_of(synthetic_module(4096, 0, 1), ~0u), VKP_SPIRV_TOO_LARGE);
    assert_int_equal(problem_of(synthetic_module(0, 50000, 1), ~0u), VKP_SPIRV_OK);
    assert_int_equal(problem_of(synthetic_module(1, 0, (16 << 20) / 20), ~0u), VKP_SPIRV_TOO_LARGE);

    vkp_words crowded = synthetic_module(1, 0, 1);
    crowded.at[VKP_HEADER_BOUND] = 0x3fffff - 5;
    assert_int_equal(problem_of(crowded, ~0u), VKP_SPIRV_TOO_LARGE);
}

/* For a fragment shader whose two modes take the six words of the compute shader's one. */
static bool loses_early_tests(SpvExecutionMode first, SpvExecutionMode second)
{
    vkp_words code = changed(SpvOpEntryPoint, 0, 1, SpvExecutionModelFragment);
    uint32_t *op = find(&code, SpvOpExecutionMode, 0), start = 3 << 16 | SpvOpExecutionMode;
    memcpy(op, (uint32_t[]){start, op[1], first, start, op[1], second}, 6 * sizeof *op);
    vkp_module module = module_of(&code);
    vkp_plan plan;
    assert_int_equal(vkp_plan_init(&plan, &module), VKP_SPIRV_OK);
    bool loses = vkp_rewrite_loses_early_tests(&plan);
    vkp_plan_finish(&plan);
    free(code.at);
    return loses;
}

static void a_shader_that_writes_conservative_depth_has_an_early_test_to_lose(void **state)
{
    (void)state;
    const SpvExecutionMode writes = SpvExecutionModeDepthReplacing;
    assert_false(loses_early_tests(writes, SpvExecutionModeOriginUpperLeft));
    assert_true(loses_early_tests(writes, SpvExecutionModeDepthGreater));
    assert_true(loses_early_tests(SpvExecutionModeDepthLess, writes));
    assert_true(loses_early_tests(writes, SpvExecutionModeDepthUnchanged));
    assert_false(loses_early_tests(SpvExecutionModeEarlyFragmentTests, SpvExecutionModeDepthLess));
}

/* The sanitisers judge this one. */
static void any_changed_word_leads_to_a_refusal_or_a_rewrite(void **state)
{
    (void)state;
    uint64_t seed = 1, refused = 0;
    for (int i = 0; i < 5000; i++) {
        vkp_words code = synthetic_module(2, 2, 1);
        uint32_t *word = code.at + test_random(&seed, code.count);
        *word ^= (uint32_t)test_random(&seed, 32) << 16 * test_random(&seed, 2);
        refused += problem_of(code, ~0u) != VKP_SPIRV_OK;
    }
    assert_in_range(refused, 1000, 4000);
}

static bool decodes_as_shader(const void *blob, size_t bytes)
{
    vkp_shader shader;
    return vkp_shader_decode(&shader, blob, bytes);
}

static bool decodes_as_blocks(const void *blob, size_t bytes)
{
    vkp_blocks blocks;
    return vkp_blocks_decode(&blocks, blob, bytes);
}

static void check_spoiled(vkp_blob *blob, bool (*decodes)(const void *, size_t), size_t offset)
{
    assert_true(decodes(blob->at, blob->count));
    for (size_t bytes = 0; bytes < blob->count; bytes++)
        assert_false(decodes(blob->at, bytes));
    char *byte = blob->at + offset, before = *byte;
    *byte = '\n';
    assert_false(decodes(blob->at, blob->count));
    *byte = before;
}

static void a_blob_that_is_cut_short_or_points_astray_is_rejected(void **state)
{
    (void)state;
    vkp_words code = synthetic_module(1, 0, 1);
    vkp_blob blob = {0}, listing = {0};
    vkp_module module = module_of(&code);
    vkp_flow flow;
    assert_int_equal(vkp_module_describe(&module, 1, &blob), VKP_SPIRV_OK);
    check_spoiled(&blob, decodes_as_shader, blob.count - 1);
    check_spoiled(&blob, decodes_as_shader, blob.count - 2);
    check_spoiled(&blob, decodes_as_shader,
                  sizeof(vkp_shader_header) + offsetof(vkp_entry_point, name));
    assert_int_equal(vkp_flow_init(&flow, &module), VKP_SPIRV_OK);
    assert_int_equal(vkp_list_blocks(&flow, &listing), VKP_SPIRV_OK);
    check_spoiled(&listing, decodes_as_blocks,
                  sizeof(vkp_blocks_header) + 3 * sizeof(vkp_block_info));
    vkp_flow_finish(&flow);
    free(listing.at);
    free(blob.at);
    free(code.at);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_counter_for_each_choice_and_one_for_the_invocations_tell_every_block),
        cmocka_unit_test(what_cannot_be_rewritten_safely_is_refused_with_its_reason),
        cmocka_unit_test(modules_are_rewritten_up_to_the_stated_limits_and_no_further),
        cmocka_unit_test(a_shader_that_writes_conservative_depth_has_an_early_test_to_lose),
        cmocka_unit_test(any_changed_word_leads_to_a_refusal_or_a_rewrite),
        cmocka_unit_test(a_blob_that_is_cut_short_or_points_astray_is_rejected),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
