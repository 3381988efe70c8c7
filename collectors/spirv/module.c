#include "collectors/spirv/module.h"

#include "profile/names.h"

#include <stdlib.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "strings are read from words in place");

static const struct {
    const char *label, *message;
} problems[] = {
#define X(id, ...) {__VA_ARGS__},
    VKP_SPIRV_PROBLEMS(X)
#undef X
};

const char *vkp_spirv_problem_label(vkp_spirv_problem problem)
{
    return problems[problem].label;
}

const char *vkp_spirv_problem_message(vkp_spirv_problem problem)
{
    return problems[problem].message;
}

vkp_spirv_problem vkp_module_open(vkp_module *module, const uint32_t *code, size_t bytes)
{
    if (!code || !bytes)
        return VKP_SPIRV_EMPTY;
    if (bytes < sizeof *code || !vkp_module_has_magic(*code))
        return VKP_SPIRV_NOT_SPIRV;
    if (bytes % sizeof *code || bytes <= VKP_MODULE_HEADER_WORDS * sizeof *code)
        return VKP_SPIRV_TRUNCATED;
    if (bytes > UINT32_MAX)
        return VKP_SPIRV_TOO_LARGE;

    *module = (vkp_module){.words = code, .word_count = (uint32_t)(bytes / sizeof *code)};
    if (*code == SpvMagicNumber)
        return VKP_SPIRV_OK;
    module->words = module->swapped = malloc(bytes);
    if (!module->swapped)
        return VKP_SPIRV_NO_MEMORY;
    for (uint32_t i = 0; i < module->word_count; i++)
        module->swapped[i] = __builtin_bswap32(code[i]);
    return VKP_SPIRV_OK;
}

void vkp_module_close(vkp_module *module)
{
    free(module->swapped);
}

uint64_t vkp_module_id(const vkp_module *module)
{
    return vkp_hash(module->words, module->word_count * sizeof *module->words, 0);
}

const char *vkp_op_string(const uint32_t *instruction, uint32_t first)
{
    uint32_t length = vkp_op_length(instruction);
    const char *text = (const char *)(instruction + first);
    return first < length && memchr(text, 0, (length - first) * sizeof *instruction) ? text : NULL;
}
