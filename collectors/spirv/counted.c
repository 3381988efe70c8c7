#include "collectors/spirv/counted.h"

#include "collectors/core/nodes.h"
#include "collectors/spirv/list_blocks.h"
#include "collectors/spirv/shaders.h"

/* Blocks take far more room than anything else, so they get only this much of the segment. */
#define LISTED_MAX_BYTES (VKP_SEGMENT_MAX_BYTES / 4)

static size_t listed_bytes;

static void forget(void)
{
    listed_bytes = 0;
}

__attribute__((constructor)) static void on_load(void)
{
    vkp_process_at_fork(forget);
}

vkp_spirv_problem vkp_counted_init(vkp_counted *counted, const uint32_t *code, size_t bytes)
{
    *counted = (vkp_counted){0};
    vkp_module module;
    vkp_spirv_problem problem = vkp_module_open(&module, code, bytes);
    if (problem)
        return problem;
    counted->id = vkp_module_id(&module);
    bool is_copied = VKP_APPEND(counted->code, module.words, module.word_count);
    vkp_module_close(&module);
    if (!is_copied)
        return VKP_SPIRV_NO_MEMORY;

    module = (vkp_module){.words = counted->code.at, .word_count = module.word_count};
    problem = vkp_plan_init(&counted->plan, &module);
    if (!problem)
        problem = vkp_list_blocks(&counted->plan.flow, &counted->listing);
    if (!problem &&
        !vkp_blocks_decode(&counted->blocks, counted->listing.at, counted->listing.count))
        problem = VKP_SPIRV_MALFORMED;
    return problem;
}

void vkp_counted_finish(vkp_counted *counted)
{
    free(counted->listing.at);
    vkp_plan_finish(&counted->plan);
    free(counted->code.at);
}

vkp_spirv_problem vkp_counted_rewrite(const vkp_counted *counted,
                                      const vkp_rewrite_options *options, vkp_words *code)
{
    vkp_spirv_problem problem = vkp_rewrite(&counted->plan, options, code);
    if (problem)
        vkp_counted_refuse(counted->id, problem);
    else if (vkp_rewrite_loses_early_tests(&counted->plan))
        vkp_shader_note(counted->id, VKP_NOTE_MARK,
                        "no_early_depth_test: while it counts, it runs for hidden fragments too");
    return problem;
}

/* The shader's node in SHADER_BLOCKS, made if there is room. The totals do not depend on it. */
static vkp_ref blocks_node(const vkp_counted *counted)
{
    vkp_shader_id_text id = vkp_shader_id_format(counted->id);
    vkp_ref root = vkp_ref_root(VKP_FAMILY_SHADER_BLOCKS);
    vkp_ref node = vkp_ref_find(root, id.text, strlen(id.text));
    uint32_t value_count = vkp_block_value(counted->blocks.header.block_count, VKP_EXECUTED);
    size_t bytes = counted->listing.count + value_count * sizeof(uint64_t);
    if (node || VKP_LOAD(listed_bytes) + bytes > LISTED_MAX_BYTES)
        return node;

    /* In a forked child the shader itself is new as well. */
    vkp_shader_register(counted->code.at, VKP_BYTES(counted->code));
    node = vkp_ref_child_with_blob(root, id.text, counted->listing.at, counted->listing.count,
                                   value_count);
    __atomic_fetch_add(&listed_bytes, node ? bytes : 0, __ATOMIC_RELAXED);
    return node;
}

static void add_to_child(vkp_ref parent, const char *name, uint64_t amount)
{
    vkp_ref node = vkp_ref_child_spelled(parent, name);
    vkp_ref_add(node, 0, amount);
    if (!node)
        vkp_count(VKP_REASON_NO_SPACE, 1);
}

static void add_opcodes(vkp_ref parent, const vkp_map *opcodes)
{
    for (uint32_t i = 0; opcodes->entries && i <= opcodes->mask; i++) {
        const vkp_map_entry *entry = &opcodes->entries[i];
        vkp_number_text spare;
        if (entry->key)
            add_to_child(parent, vkp_opcode_name((uint32_t)entry->key - 1, &spare), entry->value);
    }
}

/* A family's node for the shader's debug name, or else its id. */
static vkp_ref named_node(vkp_family family, uint64_t id)
{
    const char *name = vkp_shader_debug_name(id);
    vkp_shader_id_text id_text = vkp_shader_id_format(id);
    return vkp_ref_child_spelled(vkp_ref_root(family), name ? name : id_text.text);
}

static void add_totals(uint64_t id, vkp_counting counting, const vkp_executed *executed)
{
    bool is_exact = counting == VKP_EXECUTED;
    if (executed->failed)
        vkp_counted_refuse(id, VKP_SPIRV_NO_MEMORY);
    if (!executed->instructions)
        return;
    add_opcodes(vkp_ref_root(is_exact ? VKP_FAMILY_EXECUTED_OPCODE : VKP_FAMILY_ESTIMATED_OPCODE),
                &executed->opcodes);
    vkp_ref shader =
        named_node(is_exact ? VKP_FAMILY_EXECUTED_CLASS : VKP_FAMILY_ESTIMATED_CLASS, id);
    for (int i = 0; i < VKP_CLASS_COUNT; i++) {
        if (executed->classes[i])
            add_to_child(shader, vkp_class_name(i), executed->classes[i]);
    }
}

void vkp_counted_add(const vkp_counted *counted, vkp_counting counting, const uint64_t *counts)
{
    vkp_ref node = blocks_node(counted);
    for (uint32_t i = 0; i < counted->blocks.header.block_count; i++)
        vkp_ref_add(node, vkp_block_value(i, counting), counts[i]);
    vkp_executed executed = {0};
    vkp_executed_add_blocks(&executed, &counted->blocks, counts, 1);
    add_totals(counted->id, counting, &executed);
    vkp_executed_finish(&executed);
}

void vkp_counted_add_sampling(const vkp_counted *counted, uint64_t samples, uint64_t executions)
{
    vkp_ref nodes[] = {blocks_node(counted), named_node(VKP_FAMILY_SHADER_SAMPLING, counted->id)};
    for (size_t i = 0; i < sizeof nodes / sizeof *nodes; i++) {
        vkp_ref_add(nodes[i], VKP_SAMPLING_EXECUTIONS, executions);
        vkp_ref_add(nodes[i], VKP_SAMPLING_SAMPLES, samples);
    }
}

void vkp_counted_add_opcodes(uint64_t id, const vkp_executed *executed)
{
    vkp_ref root = vkp_ref_root(VKP_FAMILY_SHADER_OPCODE);
    add_opcodes(vkp_ref_child_spelled(root, vkp_shader_id_format(id).text), &executed->opcodes);
    add_totals(id, VKP_EXECUTED, executed);
}

void vkp_counted_refuse(uint64_t id, vkp_spirv_problem problem)
{
    vkp_shader_not_counted(id, vkp_spirv_problem_label(problem),
                           vkp_spirv_problem_message(problem));
}
