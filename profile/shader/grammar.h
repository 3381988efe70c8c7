/*
 * The names and classes of SPIR-V instructions, from SPIRV-Headers' grammar at build time. Whatever
 * is newer than that grammar is named by its number.
 */
#ifndef VKP_PROFILE_SHADER_GRAMMAR_H
#define VKP_PROFILE_SHADER_GRAMMAR_H

#include <stdbool.h>
#include <stdint.h>

/* `declaration` is what does no work: types, constants, decorations, labels and merge hints. */
#define VKP_CLASSES(X)              \
    X(ARITHMETIC, "arithmetic")     \
    X(BIT, "bit")                   \
    X(LOGIC, "logic")               \
    X(CONVERSION, "conversion")     \
    X(COMPOSITE, "composite")       \
    X(MATRIX, "cooperative_matrix") \
    X(MEMORY, "memory")             \
    X(ATOMIC, "atomic")             \
    X(IMAGE, "image")               \
    X(DERIVATIVE, "derivative")     \
    X(CONTROL_FLOW, "control_flow") \
    X(BARRIER, "barrier")           \
    X(SUBGROUP, "subgroup")         \
    X(PRIMITIVE, "primitive")       \
    X(RAY_TRACING, "ray_tracing")   \
    X(DECLARATION, "declaration")   \
    X(DEBUG, "debug")               \
    X(OTHER, "other")

/* clang-format off */
typedef enum vkp_class {
#define X(id, name) VKP_CLASS_##id,
    VKP_CLASSES(X)
#undef X
    VKP_CLASS_COUNT
} vkp_class;
/* clang-format on */

const char *vkp_class_name(vkp_class instruction_class);

/* Where a name that is only a number is written. */
typedef struct vkp_number_text {
    char text[12];
} vkp_number_text;

/* Such as `OpLoad`. Of aliases, the core's name wins, then KHR's, then EXT's. */
const char *vkp_opcode_name(uint32_t opcode, vkp_number_text *spare);
vkp_class vkp_opcode_class(uint32_t opcode);

/* Whether an opcode stands for a function of an extended set, which then decides its class. */
static inline bool vkp_opcode_is_extended(uint32_t opcode)
{
    return opcode == 12 /* OpExtInst */ || opcode == 4433 /* OpExtInstWithForwardRefsKHR */;
}

/* Such as `Sqrt`, for the set that modules import as `GLSL.std.450`. */
const char *vkp_extended_name(const char *set, uint32_t number, vkp_number_text *spare);
vkp_class vkp_extended_class(const char *set);

/* Such as `fragment`, for an execution model. */
const char *vkp_stage_name(uint32_t model, vkp_number_text *spare);

#endif
