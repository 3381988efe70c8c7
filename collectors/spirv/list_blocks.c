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
    VKP_VECTOR(vkp_block_info) blocks;
    VKP_VECTOR(vkp_block_opcode) opcodes;
    VKP_VECTOR(vkp_block_line) lines;
    vkp_blob text;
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
        place = state->text.count + 1;
        state->failed |= !vkp_blob_add_name(&state->text, raw);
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
    VKP_FOR_EACH_OP (op, module, VKP_MODULE_HEADER_WORDS, state->flow->outline.functions_start) {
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

static void list_instruction(lister *state, uint32_t block, const uint32_t *op)
{
    vkp_block_opcode row = {.block = block, .opcode = vkp_op_code(op), .set = VKP_NO_TEXT};
    if (vkp_opcode_is_extended(row.opcode)) {
        row.set = text_of(state, SET, vkp_op_word(op, 3));
        row.number = vkp_op_word(op, 4);
    }
    uint64_t key = vkp_hash(&row, sizeof row, 0);
    state->failed |= !VKP_TALLY(state->opcodes, &state->rows, key, row);
    vkp_block_line line = {.block = block, .file = state->file, .line = state->line};
    if (line.file != VKP_NO_TEXT && line.line) {
        key = vkp_hash(&line, sizeof line, 0);
        state->failed |= !VKP_TALLY(state->lines, &state->rows, key, line);
    }
}

static void list_block(lister *state, uint32_t index)
{
    const vkp_outline *outline = &state->flow->outline;
    const vkp_block *block = &state->flow->blocks[index];
    const vkp_function *function = &outline->functions[block->function];
    vkp_block_info info = {.label = block->label,
                           .function = function->id,
                           .function_name = text_of(state, NAME, function->id),
                           .is_entry = function->is_entry && index == function->first_block};
    state->failed |= !VKP_PUSH(state->blocks, info);

    /* A position lasts until its basic block ends, and may be given just before the label. */
    uint32_t lead_in = index == function->first_block ? function->start : block[-1].end;
    if (vkp_op_code(outline->module.words + block->start) == SpvOpLabel)
        state->file = VKP_NO_TEXT;
    VKP_FOR_EACH_OP (op, &outline->module, lead_in, block->start)
        follow_debug_info(state, op);
    VKP_FOR_EACH_OP (op, &outline->module, block->start, block->end) {
        if (!follow_debug_info(state, op))
            list_instruction(state, index, op);
    }

    /* Rows never span blocks, so the map stays as small as one of them. */
    vkp_map_finish(&state->rows);
}

vkp_spirv_problem vkp_list_blocks(const vkp_flow *flow, vkp_blob *blob)
{
    lister state = {.flow = flow};
    read_globals(&state);
    for (uint32_t i = 0; i < flow->block_count; i++)
        list_block(&state, i);
    vkp_blocks_header header = {.block_count = state.blocks.count,
                                .opcode_count = state.opcodes.count,
                                .line_count = state.lines.count,
                                .text_bytes = state.text.count};
    vkp_blob_part parts[] = {{&header, sizeof header},
                             {state.blocks.at, VKP_BYTES(state.blocks)},
                             {state.opcodes.at, VKP_BYTES(state.opcodes)},
                             {state.lines.at, VKP_BYTES(state.lines)},
                             {state.text.at, VKP_BYTES(state.text)}};
    bool is_listed = !state.failed && vkp_blob_join(blob, parts, sizeof parts / sizeof *parts);
    free(state.blocks.at);
    free(state.opcodes.at);
    free(state.lines.at);
    free(state.text.at);
    vkp_map_finish(&state.facts);
    return is_listed ? VKP_SPIRV_OK : VKP_SPIRV_NO_MEMORY;
}
