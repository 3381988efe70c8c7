#include "exporter/cli/spirv_table.h"

#include "profile/names.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* Any family of counters would do. */
#define HEADINGS(table) (&(table)->totals->roots[VKP_FAMILY_COMMAND])

static void add_total(vkp_spirv_table *table, const char *heading, const char *name, uint64_t count)
{
    vkp_tree *tree = table->totals;
    vkp_node *node = vkp_tree_child(tree, HEADINGS(table), heading, strlen(heading), 0);
    node = node && count ? vkp_tree_child(tree, node, name, strlen(name), 0) : NULL;
    if (node)
        vkp_tree_add_values(tree, node, &count, 1);
}

static void add_totals(vkp_spirv_table *table, const vkp_shader *shader, const uint64_t *classes)
{
    vkp_number_text spare;
    for (int i = 0; i < VKP_CLASS_COUNT; i++)
        add_total(table, "class", vkp_class_name(i), classes[i]);
    for (uint32_t i = 0; i < shader->header.opcode_count; i++)
        add_total(table, "opcode", vkp_opcode_name(shader->opcodes[i].opcode, &spare),
                  shader->opcodes[i].count);
    for (uint32_t i = 0; i < shader->header.extended_count; i++) {
        const vkp_extended_count *entry = &shader->extended[i];
        const char *set = shader->text + entry->set;
        char name[2 * VKP_NAME_MAX];
        snprintf(name, sizeof name, "%s %s", set, vkp_extended_name(set, entry->number, &spare));
        add_total(table, "extended instruction", name, entry->count);
    }
}

void vkp_spirv_table_add(vkp_spirv_table *table, vkp_buffer *out, const char *file,
                         const vkp_shader *shader)
{
    if (!table->module_count++) {
        table->totals = vkp_tree_create();
        vkp_buffer_print(out, "%12s %9s  %-16s  file (stage and entry point)\n", "instructions",
                         "bytes", "id");
    }
    uint64_t classes[VKP_CLASS_COUNT], instructions = vkp_shader_classes(shader, classes);
    vkp_buffer_print(out, "%12" PRIu64 " %9u  %s  %s", instructions, shader->header.bytes,
                     vkp_shader_id_format(shader->header.id).text, file);
    for (uint32_t i = 0; i < shader->header.entry_point_count; i++) {
        const vkp_entry_point *entry = &shader->entry_points[i];
        vkp_buffer_print(out, " (%s %s)", vkp_stage_name(entry->model, &(vkp_number_text){0}),
                         shader->text + entry->name);
    }
    vkp_buffer_add_text(out, "\n");

    if (vkp_map_get(&table->ids, shader->header.id))
        return;
    out->failed |= !table->totals || !vkp_map_put(&table->ids, shader->header.id, 1);
    table->instructions += instructions;
    if (table->totals)
        add_totals(table, shader, classes);
}

static int by_count(const void *left, const void *right)
{
    const vkp_node *a = *(const vkp_node *const *)left, *b = *(const vkp_node *const *)right;
    if (vkp_node_value(a, 0) != vkp_node_value(b, 0))
        return vkp_node_value(a, 0) < vkp_node_value(b, 0) ? 1 : -1;
    return strcmp(a->name, b->name);
}

static void write_heading(const vkp_spirv_table *table, vkp_buffer *out, const vkp_node *heading,
                          const vkp_node **rows)
{
    size_t count = 0;
    VKP_FOR_EACH_CHILD (row, heading)
        rows[count++] = row;
    qsort(rows, count, sizeof *rows, by_count);
    vkp_buffer_print(out, "\n%12s %9s  %s\n", "instructions", "share", heading->name);
    for (size_t i = 0; i < count; i++) {
        uint64_t value = vkp_node_value(rows[i], 0);
        uint64_t tenths = (1000 * value + table->instructions / 2) / table->instructions;
        vkp_buffer_print(out, "%12" PRIu64 " %6" PRIu64 ".%" PRIu64 "%%  %s\n", value, tenths / 10,
                         tenths % 10, rows[i]->name);
    }
}

void vkp_spirv_table_finish(vkp_spirv_table *table, vkp_buffer *out)
{
    if (!table->totals)
        return;
    if (table->module_count > 1)
        vkp_buffer_print(out, "%12" PRIu64 " %9s  in %u distinct of %u modules\n",
                         table->instructions, "", table->ids.count, table->module_count);
    const vkp_node **rows = calloc(table->totals->node_count, sizeof *rows);
    out->failed |= !rows || table->totals->arena.failed;
    VKP_FOR_EACH_CHILD (heading, HEADINGS(table)) {
        if (rows)
            write_heading(table, out, heading, rows);
    }
    free(rows);
    vkp_map_finish(&table->ids);
    vkp_tree_destroy(table->totals);
}
