/* Writing new instructions for a module: each goes to the section in which SPIR-V wants it. */
#ifndef VKP_COLLECTORS_SPIRV_EMITTER_H
#define VKP_COLLECTORS_SPIRV_EMITTER_H

#include "collectors/spirv/outline.h"

typedef struct vkp_emitter {
    vkp_words preamble, decorations, globals, code;
    bool failed; /* memory has run out, which callers check once, at the end */
    uint32_t next_id;
    vkp_unique_types types;
    vkp_map constants; /* by one more than the value */
} vkp_emitter;

/* Declares the unique types that the module lacks. */
void vkp_emitter_init(vkp_emitter *emitter, const vkp_outline *outline);
void vkp_emitter_finish(vkp_emitter *emitter);

/* The id of a 32-bit unsigned constant. */
uint32_t vkp_emit_constant(vkp_emitter *emitter, uint32_t value);

void vkp_emit_raw(vkp_emitter *emitter, vkp_words *section, const uint32_t *words, size_t count);
void vkp_emit_words(vkp_emitter *emitter, vkp_words *section, SpvOp opcode,
                    const uint32_t *operands, size_t count);
void vkp_emit_extension(vkp_emitter *emitter, const char *name);

/* Writes an instruction with a new id before `operands[result]`, and returns that id. */
uint32_t vkp_emit_result(vkp_emitter *emitter, vkp_words *section, SpvOp opcode, size_t result,
                         const uint32_t *operands, size_t count);

#define VKP_WORDS(...) (uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}) / 4

/* Each takes an opcode without its prefix. The last three return the new id. */
#define VKP_EMIT(emitter, section, op, ...) \
    vkp_emit_words((emitter), &(emitter)->section, SpvOp##op, VKP_WORDS(__VA_ARGS__))
#define VKP_CODE(emitter, op, ...) VKP_EMIT(emitter, code, op, __VA_ARGS__)
#define VKP_TYPE(emitter, op, ...) \
    vkp_emit_result((emitter), &(emitter)->globals, SpvOp##op, 0, VKP_WORDS(__VA_ARGS__))
#define VKP_GLOBAL(emitter, op, ...) \
    vkp_emit_result((emitter), &(emitter)->globals, SpvOp##op, 1, VKP_WORDS(__VA_ARGS__))
#define VKP_VALUE(emitter, op, ...) \
    vkp_emit_result((emitter), &(emitter)->code, SpvOp##op, 1, VKP_WORDS(__VA_ARGS__))

/* Begins a function with no parameters and no result, and its first block. */
uint32_t vkp_emit_function(vkp_emitter *emitter);
void vkp_emit_label(vkp_emitter *emitter);
void vkp_emit_function_end(vkp_emitter *emitter);

/* What is written between these two runs only if the condition holds. */
uint32_t vkp_emit_if(vkp_emitter *emitter, uint32_t condition);
void vkp_emit_end_if(vkp_emitter *emitter, uint32_t merge);

#endif
