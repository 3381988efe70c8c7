#include "profile/shader/blocks.h"

#include <string.h>

static bool has_text(const vkp_blocks *blocks, uint32_t offset)
{
    return vkp_shader_text_has(blocks->text, blocks->header.text_bytes, offset);
}

static bool arrays_are_valid(const vkp_blocks *blocks)
{
    const vkp_blocks_header *header = &blocks->header;
    bool valid = true;
    for (uint32_t i = 0; i < header->block_count; i++) {
        uint32_t name = blocks->blocks[i].function_name;
        valid &= name == VKP_NO_TEXT || has_text(blocks, name);
    }
    for (uint32_t i = 0; i < header->opcode_count; i++) {
        const vkp_block_opcode *row = &blocks->opcodes[i];
        valid &= row->block < header->block_count && row->opcode <= UINT16_MAX &&
                 (row->set == VKP_NO_TEXT || has_text(blocks, row->set));
    }
    for (uint32_t i = 0; i < header->line_count; i++)
        valid &=
            blocks->lines[i].block < header->block_count && has_text(blocks, blocks->lines[i].file);
    return valid;
}

bool vkp_blocks_decode(vkp_blocks *blocks, const void *blob, size_t bytes)
{
    const vkp_blocks_header *header = blob;
    if (!header || bytes < sizeof *header ||
        bytes != sizeof *header + (uint64_t)header->block_count * sizeof(vkp_block_info) +
                     (uint64_t)header->opcode_count * sizeof(vkp_block_opcode) +
                     (uint64_t)header->line_count * sizeof(vkp_block_line) + header->text_bytes)
        return false;
    blocks->header = *header;
    blocks->blocks = (const void *)(header + 1);
    blocks->opcodes = (const void *)(blocks->blocks + header->block_count);
    blocks->lines = (const void *)(blocks->opcodes + header->opcode_count);
    blocks->text = (const void *)(blocks->lines + header->line_count);
    return vkp_shader_text_is_valid(blocks->text, header->text_bytes) && arrays_are_valid(blocks);
}

void vkp_executed_add(vkp_executed *sum, uint32_t opcode, vkp_class opcode_class, uint64_t count)
{
    if (!count)
        return;
    sum->instructions += count;
    sum->classes[opcode_class] += count;
    count += vkp_map_get(&sum->opcodes, opcode + 1);
    sum->failed |= count && !vkp_map_put(&sum->opcodes, opcode + 1, count);
}

void vkp_executed_add_blocks(vkp_executed *sum, const vkp_blocks *blocks, const uint64_t *counts,
                             size_t stride)
{
    for (uint32_t i = 0; i < blocks->header.block_count; i++)
        sum->invocations += blocks->blocks[i].is_entry ? counts[i * stride] : 0;
    for (uint32_t i = 0; i < blocks->header.opcode_count; i++) {
        const vkp_block_opcode *row = &blocks->opcodes[i];
        uint64_t runs = counts[row->block * stride];
        if (runs)
            vkp_executed_add(sum, row->opcode,
                             row->set == VKP_NO_TEXT ? vkp_opcode_class(row->opcode)
                                                     : vkp_extended_class(blocks->text + row->set),
                             runs * row->count);
    }
}

void vkp_executed_finish(vkp_executed *sum)
{
    vkp_map_finish(&sum->opcodes);
}

const vkp_node *vkp_blocks_find(const vkp_tree *tree, const char *id, vkp_blocks *blocks)
{
    const vkp_node *node =
        vkp_tree_find(tree, &tree->roots[VKP_FAMILY_SHADER_BLOCKS], id, strlen(id));
    bool is_whole = node && vkp_blocks_decode(blocks, node->blob, node->blob_bytes) &&
                    node->value_count >= vkp_block_value(blocks->header.block_count, VKP_EXECUTED);
    return is_whole ? node : NULL;
}

void vkp_executed_add_shader(vkp_executed *sum, const vkp_tree *tree, const char *id,
                             const vkp_shader *shader, vkp_counting counting)
{
    vkp_blocks blocks;
    const vkp_node *node = vkp_blocks_find(tree, id, &blocks);
    if (node && blocks.header.block_count)
        vkp_executed_add_blocks(sum, &blocks, node->values + vkp_block_value(0, counting),
                                VKP_COUNTING_COUNT);

    node = vkp_tree_find(tree, &tree->roots[VKP_FAMILY_SHADER_OPCODE], id, strlen(id));
    for (uint32_t i = 0; node && counting == VKP_EXECUTED && i < shader->header.opcode_count; i++) {
        uint32_t opcode = shader->opcodes[i].opcode;
        vkp_number_text spare;
        const char *name = vkp_opcode_name(opcode, &spare);
        vkp_executed_add(sum, opcode, vkp_shader_opcode_class(shader, opcode),
                         vkp_node_value(vkp_tree_find(tree, node, name, strlen(name)), 0));
    }
}

bool vkp_shaders_slow_the_gpu(const vkp_tree *tree)
{
    return vkp_tree_find(tree, &tree->roots[VKP_FAMILY_SHADER_MODE], "exact", strlen("exact"));
}
