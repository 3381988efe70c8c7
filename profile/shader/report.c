#include "profile/shader/report.h"

#include "profile/shader/blocks.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct row {
    const char *id;
    vkp_executed executed;
} row;

static int by_instructions(const void *left, const void *right)
{
    const row *a = left, *b = right;
    if (a->executed.instructions != b->executed.instructions)
        return a->executed.instructions < b->executed.instructions ? 1 : -1;
    return strcmp(a->id, b->id);
}

static int by_value(const void *left, const void *right)
{
    const vkp_map_entry *a = left, *b = right;
    if (a->value != b->value)
        return a->value < b->value ? 1 : -1;
    return (a->key > b->key) - (a->key < b->key);
}

/* Sorting the opcodes uses up their map. */
static void print_shader(FILE *out, const vkp_tree *tree, row *shader)
{
    vkp_map *opcodes = &shader->executed.opcodes;
    if (!opcodes->count)
        return;
    fprintf(out, "%20" PRIu64 "  %s\n", shader->executed.instructions,
            vkp_shader_name(tree, shader->id));
    qsort(opcodes->entries, opcodes->mask + 1, sizeof *opcodes->entries, by_value);
    for (uint32_t i = 0; i < opcodes->count; i++) {
        vkp_number_text spare;
        fprintf(out, "%20" PRIu64 "    %s\n", opcodes->entries[i].value,
                vkp_opcode_name((uint32_t)opcodes->entries[i].key - 1, &spare));
    }
}

static bool print_shaders(FILE *out, const vkp_tree *tree, vkp_counting counting)
{
    row *rows = calloc(tree->family_sizes[VKP_FAMILY_SHADER] + 1, sizeof *rows);
    if (!rows)
        return false;
    size_t count = 0;
    VKP_FOR_EACH_CHILD (node, &tree->roots[VKP_FAMILY_SHADER]) {
        vkp_shader shader;
        if (!vkp_shader_decode(&shader, node->blob, node->blob_bytes))
            continue;
        rows[count].id = node->name;
        vkp_executed_add_shader(&rows[count++].executed, tree, node->name, &shader, counting);
    }
    qsort(rows, count, sizeof *rows, by_instructions);
    fprintf(out, "\n%20s  shader and opcode\n", vkp_counting_name(counting));
    bool printed = true;
    for (size_t i = 0; i < count; i++) {
        printed &= !rows[i].executed.failed;
        print_shader(out, tree, &rows[i]);
        vkp_executed_finish(&rows[i].executed);
    }
    free(rows);
    return printed;
}

char *vkp_shaders_report(const vkp_tree *tree)
{
    bool has_executed = tree->family_sizes[VKP_FAMILY_EXECUTED_OPCODE];
    bool has_estimated = tree->family_sizes[VKP_FAMILY_ESTIMATED_OPCODE];
    char *text = NULL;
    size_t bytes;
    FILE *out = has_executed || has_estimated ? open_memstream(&text, &bytes) : NULL;
    if (!out)
        return NULL;
    if (vkp_shaders_slow_the_gpu(tree))
        fputs("\nGPU times include the counting of shaders' instructions\n", out);
    bool printed = (!has_executed || print_shaders(out, tree, VKP_EXECUTED)) &&
                   (!has_estimated || print_shaders(out, tree, VKP_ESTIMATED));
    if (!fclose(out) && printed)
        return text;
    free(text);
    return NULL;
}
