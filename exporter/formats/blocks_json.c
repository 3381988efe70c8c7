#include "exporter/formats/blocks_json.h"

#include <stdlib.h>
#include <sys/param.h>

typedef struct counted_blocks {
    vkp_blocks list;
    const vkp_node *node;
    bool has[VKP_COUNTING_COUNT];
} counted_blocks;

/* A source line or an extended instruction, in one block or summed over all. */
typedef struct item {
    const char *name; /* of the file or set */
    uint32_t number;
    uint64_t runs[VKP_COUNTING_COUNT]; /* of its hottest block */
    uint64_t instructions[VKP_COUNTING_COUNT];
} item;

static uint64_t runs_of(const counted_blocks *blocks, uint32_t block, vkp_counting counting)
{
    return vkp_node_value(blocks->node, vkp_block_value(block, counting));
}

static void write_counts(vkp_json *json, const counted_blocks *blocks, const uint64_t *runs,
                         const uint64_t *instructions)
{
    for (int counting = 0; counting < VKP_COUNTING_COUNT; counting++) {
        if (!blocks->has[counting])
            continue;
        vkp_json_begin_object(json, vkp_counting_name(counting));
        if (runs)
            vkp_json_count(json, "runs", runs[counting]);
        vkp_json_count(json, "instructions", instructions[counting]);
        vkp_json_end_object(json);
    }
}

static item item_of(const counted_blocks *blocks, uint32_t block, uint32_t count)
{
    item result = {0};
    for (int counting = 0; counting < VKP_COUNTING_COUNT; counting++) {
        result.runs[counting] = runs_of(blocks, block, counting);
        result.instructions[counting] = result.runs[counting] * count;
    }
    return result;
}

static void write_blocks(vkp_json *json, const counted_blocks *blocks)
{
    const vkp_blocks *list = &blocks->list;
    vkp_json_begin_array(json, "blocks");
    for (uint32_t i = 0, row = 0; i < list->header.block_count; i++) {
        const vkp_block_info *block = &list->blocks[i];
        uint32_t size = 0;
        for (; row < list->header.opcode_count && list->opcodes[row].block == i; row++)
            size += list->opcodes[row].count;
        vkp_json_begin_object(json, NULL);
        vkp_json_count(json, "label", block->label);
        vkp_json_count(json, "function", block->function);
        if (block->function_name != VKP_NO_TEXT)
            vkp_json_string(json, "function_name", list->text + block->function_name);
        vkp_json_count(json, "instructions", size);
        item counts = item_of(blocks, i, size);
        write_counts(json, blocks, counts.runs, counts.instructions);
        vkp_json_end_object(json);
    }
    vkp_json_end_array(json);
}

static int by_name_and_number(const void *left, const void *right)
{
    const item *a = left, *b = right;
    int order = a->name == b->name ? 0 : strcmp(a->name, b->name);
    return order ? order : (a->number > b->number) - (a->number < b->number);
}

/* Sorts the items, sums those that are the same, and returns how many are left. */
static size_t merge(item *items, size_t count)
{
    qsort(items, count, sizeof *items, by_name_and_number);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (!kept || by_name_and_number(&items[kept - 1], &items[i])) {
            items[kept++] = items[i];
            continue;
        }
        item *sum = &items[kept - 1];
        for (int counting = 0; counting < VKP_COUNTING_COUNT; counting++) {
            sum->runs[counting] = MAX(sum->runs[counting], items[i].runs[counting]);
            sum->instructions[counting] += items[i].instructions[counting];
        }
    }
    return kept;
}

static void write_lines(vkp_json *json, const counted_blocks *blocks, item *items)
{
    const vkp_blocks *list = &blocks->list;
    for (uint32_t i = 0; i < list->header.line_count; i++) {
        items[i] = item_of(blocks, list->lines[i].block, list->lines[i].count);
        items[i].name = list->text + list->lines[i].file;
        items[i].number = list->lines[i].line;
    }
    vkp_json_begin_array(json, "lines");
    for (size_t i = 0, count = merge(items, list->header.line_count); i < count; i++) {
        vkp_json_begin_object(json, NULL);
        vkp_json_string(json, "file", items[i].name);
        vkp_json_count(json, "line", items[i].number);
        write_counts(json, blocks, items[i].runs, items[i].instructions);
        vkp_json_end_object(json);
    }
    vkp_json_end_array(json);
}

static void write_extended(vkp_json *json, const counted_blocks *blocks, item *items)
{
    const vkp_blocks *list = &blocks->list;
    size_t count = 0;
    for (uint32_t i = 0; i < list->header.opcode_count; i++) {
        const vkp_block_opcode *row = &list->opcodes[i];
        if (row->set == VKP_NO_TEXT)
            continue;
        items[count] = item_of(blocks, row->block, row->count);
        items[count].name = list->text + row->set;
        items[count++].number = row->number;
    }
    count = merge(items, count);
    vkp_json_begin_array(json, "extended_runs");
    for (size_t i = 0; i < count; i++) {
        vkp_json_begin_object(json, NULL);
        vkp_json_string(json, "set", items[i].name);
        vkp_json_string(json, "name",
                        vkp_extended_name(items[i].name, items[i].number, &(vkp_number_text){0}));
        write_counts(json, blocks, NULL, items[i].instructions);
        vkp_json_end_object(json);
    }
    vkp_json_end_array(json);
}

void vkp_json_describe_blocks(vkp_json *json, const vkp_tree *tree, const char *id)
{
    counted_blocks blocks = {0};
    blocks.node = vkp_blocks_find(tree, id, &blocks.list);
    if (!blocks.node)
        blocks.list = (vkp_blocks){0};
    const vkp_blocks_header *header = &blocks.list.header;
    for (uint32_t i = 0; i < header->block_count; i++) {
        for (int counting = 0; counting < VKP_COUNTING_COUNT; counting++)
            blocks.has[counting] |= runs_of(&blocks, i, counting) != 0;
    }
    item *items = calloc((size_t)MAX(header->line_count, header->opcode_count) + 1, sizeof *items);
    if (!items) {
        json->out->failed = true;
        return;
    }
    write_blocks(json, &blocks);
    write_lines(json, &blocks, items);
    write_extended(json, &blocks, items);
    free(items);
}
