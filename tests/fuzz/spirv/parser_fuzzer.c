/* Static counts on any bytes, and the blobs' decoders on any bytes. */
#include "collectors/spirv/describe.h"
#include "profile/shader/blocks.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes);

static uint64_t count_instructions(const vkp_module *module)
{
    uint64_t count = 0;
    VKP_FOR_EACH_OP (op, module, VKP_MODULE_HEADER_WORDS, module->word_count)
        count++;
    return count;
}

static void describe(const vkp_module *module)
{
    vkp_blob blob = {0};
    vkp_shader shader;
    uint64_t classes[VKP_CLASS_COUNT];
    if (vkp_module_describe(module, vkp_module_id(module), &blob))
        return;
    if (!vkp_shader_decode(&shader, blob.at, blob.count) ||
        vkp_shader_classes(&shader, classes) != count_instructions(module))
        abort();
    free(blob.at);
}

static void decode(const void *blob, size_t bytes)
{
    vkp_shader shader;
    if (vkp_shader_decode(&shader, blob, bytes))
        vkp_shader_classes(&shader, (uint64_t[VKP_CLASS_COUNT]){0});
    vkp_blocks blocks;
    vkp_executed executed = {0};
    if (vkp_blocks_decode(&blocks, blob, bytes))
        vkp_executed_add_blocks(&executed, &blocks, &(uint64_t){1}, 0);
    vkp_executed_finish(&executed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    uint32_t *aligned = malloc(bytes);
    vkp_module module;
    if (!vkp_module_open(&module, memcpy(aligned, data, bytes), bytes)) {
        describe(&module);
        vkp_module_close(&module);
    }
    decode(aligned, bytes);
    free(aligned);
    return 0;
}
