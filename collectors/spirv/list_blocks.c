#include "collectors/spirv/list_blocks.h"

#include "profile/names.h"
#include "profile/shader/blocks.h"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>
#include <string.h>

/* What is known of an id. With the id, each makes a key of the map `facts`. */
typedef enum fact {
    STRING = 1, /* the offset of its OpString */
    SET,        /* of its OpExtInstImport */
    NAME,       /* of its OpName */
    CONSTANT,   /* of its OpConstant */
    SOURCE,     /* the string that names a DebugSource's file */
    TEXT,       /* for the offset of one of the first three: one more than that of its text */
} fact;

typedef struct lister {
    const vkp_flow *flow;
    vkp_array blocks, opcodes, lines, text;
    vkp_map facts, rows;
    uint32_t file, line; /* the present position; `file` may be VKP_NO_TEXT */
    bool failed;
} lister;

static void learn(lister *state, fact kind, uint32_t id, uint32_t value)
{
    state->failed |= value && !vkp_map_put(&state->facts, (uint64_t)kind << 32 | id, value);
}

static uint32_t recall(const lister *state, fact kind, uint32_t id)
{
    return (uint32_t)vkp_map_get(&state->facts, (uint64_t)kind << 32 | id);
}

/* Only strings that are used go into the text: others may hold the whole source. */
static uint32_t text_of(lister *state, fact kind, uint32_t id)
{
    uint32_t offset = recall(state, kind, id), place = recall(state, TEXT, offset);
    if (offset && !place) {
        const char *raw = vkp_op_string(state->flow->outline.module.words + offset, 2);
        place = vkp_array_append_name(&state->text, raw) + 1;
        learn(state, TEXT, offset, place);
    }
    return place - 1;
}

static bool is_from_set(const lister *state, const uint32_t *op, const char *prefix)
{
    uint32_t offset =
        vkp_opcode_is_extended(vkp_op_code(op)) ? recall(state, SET, vkp_op_word(op, 3)) : 0;
    return offset && !strncmp((const char *)(state->flow->outline.module.words + offset + 2),
                              prefix, strlen(prefix));
}

static bool is_shader_debug_info(const lister *state, const uint32_t *op)
{
    return is_from_set(state, op, "NonSemantic.Shader.DebugInfo.");
}

static void read_globals(lister *state)
{
    const vkp_module *module = &state->flow->outline.module;
    VKP_FOR_EACH_OP(op, module, VKP_MODULE_HEADER_WORDS, state->flow->outline.functions_start)
    {
        uint32_t opcode = vkp_op_code(op), offset = (uint32_t)(op - module->words);
        fact kind = opcode == SpvOpString          ? STRING
                    : opcode == SpvOpExtInstImport ? SET
                    : opcode == SpvOpName          ? NAME
                                                   : 0;
        if (kind && vkp_op_string(op, 2))
            learn(state, kind, op[1], offset);
        else if (opcode == SpvOpConstant && vkp_op_length(op) == 4)
            learn(state, CONSTANT, op[2], offset);
        else if (is_shader_debug_info(state, op) &&
                 vkp_op_word(op, 4) == NonSemanticShaderDebugInfo100DebugSource)
            learn(state, SOURCE, op[2], vkp_op_word(op, 5));
    }
}

/* Returns whether an instruction only carries debug information, and follows its position. */
static bool follow_debug_info(lister *state, const uint32_t *op)
{
    if (vkp_op_code(op) == SpvOpLine || vkp_op_code(op) == SpvOpNoLine) {
        state->file = text_of(state, STRING, vkp_op_word(op, 1));
        state->line = vkp_op_word(op, 2);
        return true;
    }
    if (!is_shader_debug_info(state, op))
        return is_from_set(state, op, "OpenCL.DebugInfo.") || is_from_set(state, op, "DebugInfo");
    if (vkp_op_word(op, 4) == NonSemanticShaderDebugInfo100DebugNoLine)
        state->file = VKP_NO_TEXT;
    if (vkp_op_word(op, 4) == NonSemanticShaderDebugInfo100DebugLine) {
        uint32_t constant = recall(state, CONSTANT, vkp_op_word(op, 6));
        state->file = text_of(state, STRING, recall(state, SOURCE, vkp_op_word(op, 5)));
        state->line = constant ? state->flow->outline.module.words[constant + 3] : 0;
    }
    return true;
}

static void tally(lister *state, vkp_array *rows, const void *row, size_t bytes)
{
    vkp_array_tally(rows, &state->rows, vkp_hash(row, bytes, 0), row, bytes);
}

static void list_instruction(lister *state, uint32_t block, const uint32_t *op)
{
    vkp_block_opcode row = {.block = block, .opcode = vkp_op_code(op), .set = VKP_NO_TEXT};
    if (vkp_opcode_is_extended(row.opcode)) {
        row.set = text_of(state, SET, vkp_op_word(op, 3));
        row.number = vkp_op_word(op, 4);
    }
    tally(state, &state->opcodes, &row, sizeof row);
    vkp_block_line line = {.block = block, .file = state->file, .line = state->line};
    if (line.file != VKP_NO_TEXT && line.line)
        tally(state, &state->lines, &line, sizeof line);
}

static void list_block(lister *state, uint32_t index)
{
    const vkp_outline *outline = &state->flow->outline;
    const vkp_block *block = &state->flow->blocks[index];
    const vkp_function *function = &outline->functions[block->function];
    VKP_ARRAY_PUSH(&state->blocks, vkp_block_info, .label = block->label, .function = function->id,
                   .function_name = text_of(state, NAME, function->id),
                   .is_entry = function->is_entry && index == function->first_block);

    /* A position lasts until its basic block ends, and may be given just before the label. */
    uint32_t lead_in = index == function->first_block ? function->start : block[-1].end;
    if (vkp_op_code(outline->module.words + block->start) == SpvOpLabel)
        state->file = VKP_NO_TEXT;
    VKP_FOR_EACH_OP(op, &outline->module, lead_in, block->start)
    follow_debug_info(state, op);
    VKP_FOR_EACH_OP(op, &outline->module, block->start, block->end)
    {
        if (!follow_debug_info(state, op))
            list_instruction(state, index, op);
    }

    /* Rows never span blocks, so the map stays as small as one of them. */
    vkp_map_finish(&state->rows);
}

vkp_spirv_problem vkp_list_blocks(const vkp_flow *flow, vkp_array *blob)
{
    lister state = {.flow = flow};
    read_globals(&state);
    for (uint32_t i = 0; i < flow->block_count; i++)
        list_block(&state, i);
    VKP_ARRAY_PUSH(blob, vkp_blocks_header, .block_count = flow->block_count,
                   .opcode_count = VKP_ARRAY_COUNT(&state.opcodes, vkp_block_opcode),
                   .line_count = VKP_ARRAY_COUNT(&state.lines, vkp_block_line),
                   .text_bytes = (uint32_t)state.text.bytes);
    vkp_array_absorb(blob, &state.blocks);
    vkp_array_absorb(blob, &state.opcodes);
    vkp_array_absorb(blob, &state.lines);
    vkp_array_absorb(blob, &state.text);
    vkp_map_finish(&state.facts);
    if (!state.failed && !blob->failed)
        return VKP_SPIRV_OK;
    vkp_array_finish(blob);
    return VKP_SPIRV_NO_MEMORY;
}
