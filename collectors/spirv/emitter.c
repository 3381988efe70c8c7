#include "collectors/spirv/emitter.h"

#include <string.h>

/* An instruction that is nothing but a new id. */
static uint32_t emit_bare(vkp_emitter *emitter, vkp_words *section, SpvOp opcode)
{
    vkp_emit_words(emitter, section, opcode, &emitter->next_id, 1);
    return emitter->next_id++;
}

void vkp_emitter_init(vkp_emitter *emitter, const vkp_outline *outline)
{
    *emitter =
        (vkp_emitter){.next_id = outline->module.words[VKP_HEADER_BOUND], .types = outline->types};
    vkp_unique_types *types = &emitter->types;
    if (!types->void_type)
        types->void_type = emit_bare(emitter, &emitter->globals, SpvOpTypeVoid);
    if (!types->bool_type)
        types->bool_type = emit_bare(emitter, &emitter->globals, SpvOpTypeBool);
    if (!types->uint_type)
        types->uint_type = VKP_TYPE(emitter, TypeInt, 32, 0);
    uint32_t uint = types->uint_type;
    if (!types->uvec2_type)
        types->uvec2_type = VKP_TYPE(emitter, TypeVector, uint, 2);
    if (!types->uvec4_type)
        types->uvec4_type = VKP_TYPE(emitter, TypeVector, uint, 4);
    if (!types->procedure_type)
        types->procedure_type = VKP_TYPE(emitter, TypeFunction, types->void_type);
}

void vkp_emitter_finish(vkp_emitter *emitter)
{
    free(emitter->preamble.at);
    free(emitter->decorations.at);
    free(emitter->globals.at);
    free(emitter->code.at);
    vkp_map_finish(&emitter->constants);
}

uint32_t vkp_emit_constant(vkp_emitter *emitter, uint32_t value)
{
    uint32_t id = (uint32_t)vkp_map_get(&emitter->constants, (uint64_t)value + 1);
    if (!id) {
        id = VKP_GLOBAL(emitter, Constant, emitter->types.uint_type, value);
        emitter->failed |= id && !vkp_map_put(&emitter->constants, (uint64_t)value + 1, id);
    }
    return id;
}

void vkp_emit_raw(vkp_emitter *emitter, vkp_words *section, const uint32_t *words, size_t count)
{
    emitter->failed |= !VKP_APPEND(*section, words, count);
}

void vkp_emit_words(vkp_emitter *emitter, vkp_words *section, SpvOp opcode,
                    const uint32_t *operands, size_t count)
{
    emitter->failed |= !VKP_PUSH(*section, (uint32_t)(count + 1) << SpvWordCountShift | opcode);
    vkp_emit_raw(emitter, section, operands, count);
}

void vkp_emit_extension(vkp_emitter *emitter, const char *name)
{
    uint32_t words[16] = {0};
    size_t length = strnlen(name, sizeof words - 1);
    vkp_emit_words(emitter, &emitter->preamble, SpvOpExtension, memcpy(words, name, length),
                   length / 4 + 1);
}

uint32_t vkp_emit_result(vkp_emitter *emitter, vkp_words *section, SpvOp opcode, size_t result,
                         const uint32_t *operands, size_t count)
{
    emitter->failed |= !VKP_PUSH(*section, (uint32_t)(count + 2) << SpvWordCountShift | opcode) ||
                       !VKP_APPEND(*section, operands, result) ||
                       !VKP_PUSH(*section, emitter->next_id) ||
                       !VKP_APPEND(*section, operands + result, count - result);
    return emitter->next_id++;
}

uint32_t vkp_emit_function(vkp_emitter *emitter)
{
    uint32_t id = VKP_VALUE(emitter, Function, emitter->types.void_type, SpvFunctionControlMaskNone,
                            emitter->types.procedure_type);
    vkp_emit_label(emitter);
    return id;
}

void vkp_emit_label(vkp_emitter *emitter)
{
    emit_bare(emitter, &emitter->code, SpvOpLabel);
}

void vkp_emit_function_end(vkp_emitter *emitter)
{
    vkp_emit_words(emitter, &emitter->code, SpvOpReturn, NULL, 0);
    vkp_emit_words(emitter, &emitter->code, SpvOpFunctionEnd, NULL, 0);
}

uint32_t vkp_emit_if(vkp_emitter *emitter, uint32_t condition)
{
    uint32_t body = emitter->next_id++, merge = emitter->next_id++;
    VKP_CODE(emitter, SelectionMerge, merge, SpvSelectionControlMaskNone);
    VKP_CODE(emitter, BranchConditional, condition, body, merge);
    VKP_CODE(emitter, Label, body);
    return merge;
}

void vkp_emit_end_if(vkp_emitter *emitter, uint32_t merge)
{
    VKP_CODE(emitter, Branch, merge);
    VKP_CODE(emitter, Label, merge);
}
