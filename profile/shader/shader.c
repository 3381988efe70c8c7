#include "profile/shader/shader.h"

#include "profile/names.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

bool vkp_shader_text_is_valid(const char *text, uint32_t bytes)
{
    for (size_t at = 0, length; at < bytes; at += length + 1) {
        length = strnlen(text + at, bytes - at);
        if (at + length == bytes || !vkp_name_is_valid(text + at, length, false))
            return false;
    }
    return true;
}

bool vkp_shader_text_has(const char *text, uint32_t bytes, uint32_t offset)
{
    return offset < bytes && (!offset || !text[offset - 1]);
}

static bool arrays_are_valid(const vkp_shader *shader)
{
    const vkp_shader_header *header = &shader->header;
    bool valid = true;
    for (uint32_t i = 0; i < header->entry_point_count; i++)
        valid &=
            vkp_shader_text_has(shader->text, header->text_bytes, shader->entry_points[i].name);
    for (uint32_t i = 0; i < header->extended_count; i++)
        valid &= vkp_shader_text_has(shader->text, header->text_bytes, shader->extended[i].set);
    for (uint32_t i = 0; i < header->opcode_count; i++) {
        uint32_t opcode = shader->opcodes[i].opcode;
        valid &= opcode <= UINT16_MAX && (!i || opcode > shader->opcodes[i - 1].opcode);
    }
    return valid;
}

bool vkp_shader_decode(vkp_shader *shader, const void *blob, size_t bytes)
{
    const vkp_shader_header *header = blob;
    if (!header || bytes < sizeof *header ||
        bytes != sizeof *header + (uint64_t)header->entry_point_count * sizeof(vkp_entry_point) +
                     (uint64_t)header->opcode_count * sizeof(vkp_opcode_count) +
                     (uint64_t)header->extended_count * sizeof(vkp_extended_count) +
                     header->text_bytes)
        return false;
    shader->header = *header;
    shader->entry_points = (const void *)(header + 1);
    shader->opcodes = (const void *)(shader->entry_points + header->entry_point_count);
    shader->extended = (const void *)(shader->opcodes + header->opcode_count);
    shader->text = (const void *)(shader->extended + header->extended_count);
    return vkp_shader_text_is_valid(shader->text, header->text_bytes) && arrays_are_valid(shader);
}

uint64_t vkp_shader_classes(const vkp_shader *shader, uint64_t counts[VKP_CLASS_COUNT])
{
    memset(counts, 0, VKP_CLASS_COUNT * sizeof *counts);
    for (uint32_t i = 0; i < shader->header.opcode_count; i++) {
        if (!vkp_opcode_is_extended(shader->opcodes[i].opcode))
            counts[vkp_opcode_class(shader->opcodes[i].opcode)] += shader->opcodes[i].count;
    }
    for (uint32_t i = 0; i < shader->header.extended_count; i++) {
        const vkp_extended_count *extended = &shader->extended[i];
        counts[vkp_extended_class(shader->text + extended->set)] += extended->count;
    }
    uint64_t total = 0;
    for (int i = 0; i < VKP_CLASS_COUNT; i++)
        total += counts[i];
    return total;
}

vkp_class vkp_shader_opcode_class(const vkp_shader *shader, uint32_t opcode)
{
    if (!vkp_opcode_is_extended(opcode))
        return vkp_opcode_class(opcode);
    vkp_class found = VKP_CLASS_DEBUG;
    for (uint32_t i = 0; found == VKP_CLASS_DEBUG && i < shader->header.extended_count; i++)
        found = vkp_extended_class(shader->text + shader->extended[i].set);
    return found;
}

vkp_shader_id_text vkp_shader_id_format(uint64_t id)
{
    vkp_shader_id_text result;
    snprintf(result.text, sizeof result.text, "%016" PRIx64, id);
    return result;
}

const vkp_node *vkp_shader_notes(const vkp_tree *tree, const char *id, const char *kind)
{
    const vkp_node *shader =
        vkp_tree_find(tree, &tree->roots[VKP_FAMILY_SHADER_NOTE], id, strlen(id));
    return shader ? vkp_tree_find(tree, shader, kind, strlen(kind)) : NULL;
}

const char *vkp_shader_name(const vkp_tree *tree, const char *id)
{
    const vkp_node *names = vkp_shader_notes(tree, id, VKP_NOTE_NAME), *first = NULL;
    if (!names)
        return id;
    VKP_FOR_EACH_CHILD (name, names) {
        if (strcmp(name->name, VKP_NAME_OTHER) != 0 &&
            (!first || name->first_seen_ns < first->first_seen_ns))
            first = name;
    }
    return first ? first->name : id;
}

/* Returns the opcode's node, or NULL when out of memory. */
static vkp_node *add_static(vkp_tree *tree, const char *opcode, uint64_t count, uint64_t seen_ns)
{
    vkp_node *node = vkp_tree_child(tree, &tree->roots[VKP_FAMILY_STATIC_OPCODE], opcode,
                                    strlen(opcode), seen_ns);
    uint64_t sum = vkp_node_value(node, 0) + count;
    if (node)
        vkp_tree_add_values(tree, node, &sum, 1);
    return node && node->values ? node : NULL;
}

void vkp_shaders_sum_static(vkp_tree *tree)
{
    VKP_FOR_EACH_CHILD (node, &tree->roots[VKP_FAMILY_STATIC_OPCODE]) {
        if (node->value_count)
            node->values[0] = 0;
    }

    /* Every scrape sums every shader, so the common opcodes are looked up only once. */
    vkp_node *common[512] = {0};
    VKP_FOR_EACH_CHILD (node, &tree->roots[VKP_FAMILY_SHADER]) {
        vkp_shader shader;
        if (!vkp_shader_decode(&shader, node->blob, node->blob_bytes))
            continue;
        for (uint32_t i = 0; i < shader.header.opcode_count; i++) {
            vkp_opcode_count entry = shader.opcodes[i];
            vkp_node *rare = NULL;
            vkp_node **sum = entry.opcode < 512 ? &common[entry.opcode] : &rare;
            vkp_number_text spare;
            if (*sum && (*sum)->first_seen_ns <= node->first_seen_ns)
                (*sum)->values[0] += entry.count;
            else
                *sum = add_static(tree, vkp_opcode_name(entry.opcode, &spare), entry.count,
                                  node->first_seen_ns);
        }
    }
    VKP_FOR_EACH_CHILD (node, &tree->roots[VKP_FAMILY_UNLISTED_OPCODE]) {
        if (node->value_count)
            add_static(tree, node->name, node->values[0], node->first_seen_ns);
    }
}
