#include "collectors/core/process.h"
#include "collectors/spirv/module.h"
#include "collectors/spirv/shaders.h"
#include "profile/shader/blocks.h"
#include "profile/shader/report.h"
#include "tests/unit/spirv/synthetic.h"
#include "tests/unit/test.h"

#include <stdlib.h>
#include <vkpulse/shaders.h>

static uint64_t value_at(const vkp_tree *tree, vkp_family family, const char *name)
{
    return vkp_node_value(vkp_tree_find(tree, &tree->roots[family], name, strlen(name)), 0);
}

static vkp_profile *read_profile(void)
{
    vkp_profile *profile = vkp_process_read(&(vkp_read_options){0});
    vkp_shaders_sum_static(profile->apps->tree);
    return profile;
}

static uint64_t value(vkp_family family, const char *name)
{
    vkp_profile *profile = read_profile();
    uint64_t found = value_at(profile->apps->tree, family, name);
    vkp_profile_destroy(profile);
    return found;
}

/* Modules that differ in their generator's number alone. Each has three OpIAdd. */
static uint64_t register_variant(uint32_t variant)
{
    vkp_words code = synthetic_module(1, 0, 3);
    code.at[2] = variant;
    uint64_t id = vkp_shader_register(code.at, VKP_BYTES(code));
    free(code.at);
    return id;
}

static bool register_as(uint64_t id, const char *name, vkp_words code)
{
    bool registered = vkp_spirv_register(id, name, code.at, VKP_BYTES(code));
    free(code.at);
    return registered;
}

static void *register_and_count(void *unused)
{
    for (uint32_t i = 0; i < 50; i++) {
        vkp_shader_set_name(register_variant(i + 1), "shared");
        register_as(1, NULL, synthetic_module(1, 0, 3));
        vkp_spirv_add_blocks(1, (uint64_t[]){1, 1, 1}, 3);
    }
    return unused;
}

static void a_module_that_many_threads_register_is_one_shader(void)
{
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, register_and_count, NULL);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(value(VKP_FAMILY_STATIC_OPCODE, "OpIAdd"), 51 * 3);
    assert_int_equal(value(VKP_FAMILY_EXECUTED_OPCODE, "OpIAdd"), 4 * 50 * 3);
}

static void totals_stay_right_past_the_limit_on_listed_shaders(void)
{
    for (uint32_t i = 0; i < 33000; i++)
        register_variant(i);
    register_variant(32999);
    assert_int_equal(value(VKP_FAMILY_UNLISTED_OPCODE, "OpIAdd"), (33000 - 32768) * 3);

    vkp_profile *profile = read_profile();
    vkp_shaders_sum_static(profile->apps->tree);
    assert_int_equal(value_at(profile->apps->tree, VKP_FAMILY_STATIC_OPCODE, "OpIAdd"), 33000 * 3);
    vkp_profile_destroy(profile);
}

/* Each entry point takes 12 bytes of the shader's blob. */
static void register_with_entry_points(uint32_t variant, uint32_t count)
{
    vkp_words code = synthetic_module(1, 0, 3);
    code.at[2] = variant;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t words[] = {4 << 16 | SpvOpEntryPoint, SpvExecutionModelGLCompute, 1, 0x636261};
        assert_true(VKP_APPEND(code, words, 4));
    }
    assert_int_not_equal(vkp_shader_register(code.at, VKP_BYTES(code)), 0);
    free(code.at);
}

static void a_shader_with_a_huge_description_is_in_the_totals_alone(void)
{
    register_with_entry_points(0, 5400);
    assert_int_equal(value(VKP_FAMILY_UNLISTED_OPCODE, "OpIAdd"), 0);
    register_with_entry_points(0, 5500);
    register_with_entry_points(0, 5500);
    register_variant(0);
    assert_int_equal(value(VKP_FAMILY_UNLISTED_OPCODE, "OpIAdd"), 3);
    assert_int_equal(value(VKP_FAMILY_STATIC_OPCODE, "OpEntryPoint"), 5401 + 5501 + 1);
}

static void descriptions_take_no_more_than_a_quarter_of_the_segment(void)
{
    for (uint32_t i = 0; i < 600; i++)
        register_with_entry_points(i, 5400);
    uint64_t listed = 600 - value(VKP_FAMILY_UNLISTED_OPCODE, "OpIAdd") / 3;
    assert_in_range(listed, (32 << 20) / 65536, (32 << 20) / (5400 * 12));
    assert_int_equal(value(VKP_FAMILY_STATIC_OPCODE, "OpIAdd"), 600 * 3);
}

static void each_uncounted_shader_counts_once_past_the_limit_on_notes(void)
{
    for (uint64_t id = 1; id <= 50000; id++) {
        vkp_shader_not_counted(id, "stage", "first");
        vkp_shader_not_counted(id, "stage", "first");
    }
    vkp_shader_not_counted(1, "compile", "second");
    vkp_shader_not_counted(1, "compile", "second");
    assert_int_equal(value(VKP_FAMILY_SHADER_UNCOUNTED, "stage"), 50000);
    assert_int_equal(value(VKP_FAMILY_SHADER_UNCOUNTED, "compile"), 1);
}

/* Otherwise a segment could have every one of its shaders walk the same large list of blocks. */
static void a_blob_that_claims_another_shader_s_id_does_not_get_its_counts(void)
{
    register_as(1, "real", synthetic_module(1, 0, 5));
    vkp_spirv_add_blocks(1, (uint64_t[]){1, 1, 1}, 3);
    vkp_profile *profile = read_profile();
    vkp_tree *tree = profile->apps->tree;
    vkp_node *root = &tree->roots[VKP_FAMILY_SHADER], *real = root->first_child;
    vkp_tree_add_blob(tree, vkp_tree_child(tree, root, "copy", 4, 1), real->blob, real->blob_bytes);
    char *report = vkp_shaders_report(tree);
    assert_non_null(strstr(report, "real"));
    assert_null(strstr(report, "copy"));
    free(report);
    vkp_profile_destroy(profile);
}

static uint64_t sum_of(const vkp_tree *tree, vkp_family family)
{
    uint64_t sum = 0;
    VKP_FOR_EACH_NODE (node, &tree->roots[family])
        sum += vkp_node_value(node, 0);
    return sum;
}

static void executed_totals_survive_a_limit_that_drops_the_blocks(void)
{
    for (uint32_t i = 1; i <= 20; i++) {
        register_as(i, NULL, synthetic_module(1, 0, i));
        vkp_spirv_add_blocks(i, (uint64_t[]){0, 1, 0}, 3);
    }
    uint32_t limits[VKP_FAMILY_COUNT];
    for (int i = 0; i < VKP_FAMILY_COUNT; i++)
        limits[i] = 2;
    vkp_profile *profile = read_profile();
    vkp_tree *limited = vkp_tree_limit(profile->apps->tree, limits, NULL);
    assert_in_range(limited->family_sizes[VKP_FAMILY_SHADER_BLOCKS], 1, 2);
    uint64_t expected = 20 * 21 / 2 + 20 * 2; /* the additions, and each arm's label and branch */
    assert_int_equal(sum_of(limited, VKP_FAMILY_EXECUTED_OPCODE), expected);
    assert_int_equal(sum_of(limited, VKP_FAMILY_EXECUTED_CLASS), expected);
    vkp_tree_destroy(limited);
    vkp_profile_destroy(profile);
}

static void the_first_name_stays(void)
{
    uint64_t id = register_variant(0);
    vkp_shader_set_name(id, "");
    vkp_shader_set_name(id, "blur\n");
    vkp_shader_set_name(id, "sharpen");
    vkp_profile *profile = read_profile();
    assert_string_equal(vkp_shader_name(profile->apps->tree, vkp_shader_id_format(id).text),
                        "blur\\x0a");
    vkp_profile_destroy(profile);
}

static void count_in_child(void)
{
    assert_int_equal(value(VKP_FAMILY_STATIC_OPCODE, "OpIAdd"), 0);
    assert_true(vkp_spirv_add_blocks(7, (uint64_t[]){2, 2, 2}, 3));
    assert_int_equal(value(VKP_FAMILY_STATIC_OPCODE, "OpIAdd"), 5);
    assert_int_equal(value(VKP_FAMILY_EXECUTED_OPCODE, "OpIAdd"), 10);
}

static void a_forked_child_counts_its_parents_shaders_for_itself(void)
{
    register_as(7, NULL, synthetic_module(1, 0, 5));
    vkp_spirv_add_blocks(7, (uint64_t[]){1, 1, 1}, 3);
    test_join(test_fork(count_in_child));
    assert_int_equal(value(VKP_FAMILY_EXECUTED_OPCODE, "OpIAdd"), 5);
}

static void assert_reported(const char *lines)
{
    vkp_snapshot *snapshot = vkp_snapshot_take(VKP_ALL_THREADS);
    char *report = vkp_report_string(snapshot, VKP_REPORT_TEXT);
    assert_non_null(strstr(report, lines));
    free(report);
    vkp_snapshot_free(snapshot);
}

static void report_in_child(void)
{
    assert_true(vkp_spirv_add_opcodes(1, &(vkp_spirv_opcode){SpvOpIAdd, 77}, 1));
    assert_reported(" 77  by opcode\n");
    assert_true(vkp_spirv_add_blocks(2, (uint64_t[]){0, 10, 0}, 3));
    assert_reported(" 80  by block\n"); /* six additions, a label and a branch */
}

static void a_forked_child_reports_its_parents_shaders_by_name(void)
{
    register_as(1, "by opcode", synthetic_module(1, 0, 5));
    register_as(2, "by block", synthetic_module(1, 0, 6));
    test_join(test_fork(report_in_child));
}

static void a_software_driver_can_hand_over_counts_by_opcode(void)
{
    vkp_words library = synthetic_module(1, 0, 5);
    library.at[VKP_MODULE_HEADER_WORDS + 1] = SpvCapabilityLinkage;
    assert_true(register_as(0, "cannot be rewritten", library));
    assert_int_equal(vkp_spirv_counter_count(0), 0);
    assert_non_null(strstr(vkp_spirv_error(), "library"));
    assert_int_equal(vkp_spirv_block_count(0), 0);
    assert_int_equal(value(VKP_FAMILY_SHADER_UNCOUNTED, "not_a_shader"), 1);

    vkp_spirv_opcode counts[] = {{SpvOpIAdd, UINT64_C(3) << 32}, {SpvOpReturn, 9}, {SpvOpFMul, 1}};
    assert_false(vkp_spirv_add_opcodes(0, counts, 3));
    assert_true(vkp_spirv_add_opcodes(0, counts, 2));
    assert_true(vkp_spirv_add_opcodes(0, counts, 1));
    assert_int_equal(value(VKP_FAMILY_EXECUTED_OPCODE, "OpIAdd"), UINT64_C(6) << 32);

    assert_reported("25769803785  cannot be rewritten\n"
                    "         25769803776    OpIAdd\n"
                    "                   9    OpReturn\n");
}

static void assert_failed(bool succeeded, const char *reason)
{
    assert_false(succeeded);
    assert_non_null(strstr(vkp_spirv_error(), reason));
}

static void a_wrong_call_fails_with_its_reason_and_counts_nothing(void)
{
    size_t bytes;
    uint64_t counts[3] = {1, 1, 1};
    assert_null(vkp_spirv_error());
    assert_failed(vkp_spirv_register(1, NULL, NULL, 0), "empty");
    assert_failed(vkp_spirv_register(1, NULL, (uint32_t[8]){1}, 32), "not SPIR-V");
    assert_failed(vkp_spirv_add_blocks(1, counts, 3), "no shader");
    assert_true(register_as(1, NULL, synthetic_module(1, 0, 1)));
    assert_failed(vkp_spirv_add_blocks(1, counts, 2), "number of counts");
    assert_failed(vkp_spirv_add_counters(1, counts, 3), "number of counters");
    assert_failed(vkp_spirv_add_counters(1, (uint64_t[]){-1, 0}, 2), "do not fit");
    assert_failed(vkp_spirv_rewrite(1, &(vkp_spirv_target){.address = 4}, &bytes), "address");
    assert_int_equal(vkp_spirv_block_label(1, 0), 8); /* the first id after main's */
    assert_failed(vkp_spirv_block_label(1, 3), "no such block");
    vkp_spirv_unregister(1);
    assert_failed(vkp_spirv_add_blocks(1, counts, 3), "no shader");
    assert_int_equal(value(VKP_FAMILY_EXECUTED_OPCODE, "OpIAdd"), 0);
    assert_int_equal(value(VKP_FAMILY_STATIC_OPCODE, "OpIAdd"), 1);
}

static void with_shaders_off_a_module_has_its_id_and_nothing_is_kept(void)
{
    setenv("VKPULSE_SHADERS", "off", 1);
    assert_int_not_equal(register_variant(0), 0);
    assert_failed(register_as(1, NULL, synthetic_module(1, 0, 1)), "off");
    assert_int_equal(value(VKP_FAMILY_STATIC_OPCODE, "OpIAdd"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED_TEST(a_module_that_many_threads_register_is_one_shader),
        ISOLATED_TEST(totals_stay_right_past_the_limit_on_listed_shaders),
        ISOLATED_TEST(a_shader_with_a_huge_description_is_in_the_totals_alone),
        ISOLATED_TEST(descriptions_take_no_more_than_a_quarter_of_the_segment),
        ISOLATED_TEST(each_uncounted_shader_counts_once_past_the_limit_on_notes),
        ISOLATED_TEST(a_blob_that_claims_another_shader_s_id_does_not_get_its_counts),
        ISOLATED_TEST(executed_totals_survive_a_limit_that_drops_the_blocks),
        ISOLATED_TEST(the_first_name_stays),
        ISOLATED_TEST(a_forked_child_counts_its_parents_shaders_for_itself),
        ISOLATED_TEST(a_forked_child_reports_its_parents_shaders_by_name),
        ISOLATED_TEST(a_software_driver_can_hand_over_counts_by_opcode),
        ISOLATED_TEST(a_wrong_call_fails_with_its_reason_and_counts_nothing),
        ISOLATED_TEST(with_shaders_off_a_module_has_its_id_and_nothing_is_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
