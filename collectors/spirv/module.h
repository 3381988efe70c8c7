/* A SPIR-V module's words, which may hold anything, and why one cannot be read or counted. */
#ifndef VKP_COLLECTORS_SPIRV_MODULE_H
#define VKP_COLLECTORS_SPIRV_MODULE_H

#include "profile/vector.h"

#include <spirv/unified1/spirv.h>

enum {
    VKP_HEADER_VERSION = 1,
    VKP_HEADER_BOUND = 3,
    VKP_MODULE_HEADER_WORDS = 5,
    VKP_ID_BOUND_MAX = 0x3fffff /* the specification's limit */
};

/* Each with its label in a profile, and its message. */
/* clang-format off */
#define VKP_SPIRV_PROBLEMS(X)                                                                      \
    X(OK,            "ok",            "no problem")                                                \
    X(EMPTY,         "empty",         "the module is empty")                                       \
    X(NOT_SPIRV,     "not_spirv",     "not SPIR-V: the magic number is missing")                   \
    X(TRUNCATED,     "truncated",     "truncated SPIR-V")                                          \
    X(MALFORMED,     "malformed",     "malformed SPIR-V")                                          \
    X(TOO_LARGE,     "too_large",     "the module is past a limit on size")                        \
    X(NO_MEMORY,     "no_memory",     "out of memory")                                             \
    X(NOT_A_SHADER,  "not_a_shader",  "the module is a kernel or a library, not a Vulkan shader")  \
    X(UNKNOWN_FLOW,  "unknown_flow",  "the module has recursion, callbacks or an unknown branch")  \
    X(STAGE,         "stage",         "the device cannot write to memory in this stage")           \
    X(INCONSISTENT,  "inconsistent",  "the counters do not fit the shader's control flow")         \
    X(FEATURES,      "features",      "the device lacks a feature, or it cannot be turned on")     \
    X(NO_CODE,       "no_code",       "the driver was given a binary or an identifier")            \
    X(PIPELINE,      "pipeline",      "the pipeline is made or bound in an unsupported way")       \
    X(COMPILE,       "compile",       "the driver did not accept the rewritten module")            \
    X(NO_ROOM,       "no_room",       "the device has no room for more counters")                  \
    X(PROTECTED,     "protected",     "protected work cannot write to counters")                   \
    X(REUSED,        "reused",        "a resubmitted command buffer cannot be sampled")            \
    X(SAMPLED_RAYS,  "sampled_rays",  "a ray-tracing pipeline cannot be sampled")                  \
    X(NOT_SAMPLED,   "not_sampled",   "the pipeline went before it could be sampled")              \
    X(UNFINISHED,    "unfinished",    "the work never finished")

typedef enum vkp_spirv_problem {
#define X(id, ...) VKP_SPIRV_##id,
    VKP_SPIRV_PROBLEMS(X)
#undef X
    VKP_SPIRV_PROBLEM_COUNT
} vkp_spirv_problem;
/* clang-format on */

const char *vkp_spirv_problem_label(vkp_spirv_problem problem);
const char *vkp_spirv_problem_message(vkp_spirv_problem problem);

typedef VKP_VECTOR(uint32_t) vkp_words;

typedef struct vkp_module {
    const uint32_t *words; /* in this machine's byte order */
    uint32_t word_count;
    uint32_t *swapped; /* the copy that `words` is, if the order was the other */
} vkp_module;

static inline bool vkp_module_has_magic(uint32_t first_word)
{
    return first_word == SpvMagicNumber || __builtin_bswap32(first_word) == SpvMagicNumber;
}

/* Checks the header alone. The module borrows `code`, and needs closing only if this succeeds. */
vkp_spirv_problem vkp_module_open(vkp_module *module, const uint32_t *code, size_t bytes);
void vkp_module_close(vkp_module *module);

/* The same on every run and machine, and in either byte order. Never zero. */
uint64_t vkp_module_id(const vkp_module *module);

static inline uint32_t vkp_op_code(const uint32_t *instruction)
{
    return *instruction & SpvOpCodeMask;
}

static inline uint32_t vkp_op_length(const uint32_t *instruction)
{
    return *instruction >> SpvWordCountShift;
}

/* An instruction's word, or zero if it is too short to have it. */
static inline uint32_t vkp_op_word(const uint32_t *instruction, uint32_t index)
{
    return index < vkp_op_length(instruction) ? instruction[index] : 0;
}

/* Each instruction between two offsets, in a module whose lengths have been checked. */
#define VKP_FOR_EACH_OP(op, module, start, end)                                            \
    for (const uint32_t *(op) = (module)->words + (start); (op) < (module)->words + (end); \
         (op) += vkp_op_length(op))

/* The string that starts at an instruction's word `first`; NULL unless it ends within it. */
const char *vkp_op_string(const uint32_t *instruction, uint32_t first);

#endif
