/* Uses all of <vkpulse/shaders.h> on a shader that only returns, and is valid as C and as C++. */
#include <stdio.h>
#include <stdlib.h>
#include <vkpulse/shaders.h>

int main(void)
{
    /* clang-format off */
    static const uint32_t code[] = {
        0x07230203, 0x10000, 0, 5, 0, 0x20011, 1, 0x3000e, 0, 1, 0x5000f, 5, 1, 0x6e69616d, 0,
        0x20013, 2, 0x30021, 3, 2, 0x50036, 2, 1, 0, 3, 0x200f8, 4, 0x100fd, 0x10038};
    /* clang-format on */
    uint64_t count = 1;
    vkp_spirv_opcode returns = {0xfd, 1};
    vkp_spirv_target target = {8, 0};
    size_t bytes = 0;
    printf("%d", vkp_spirv_register(7, "empty", code, sizeof code));
    uint32_t *rewritten = vkp_spirv_rewrite(7, &target, &bytes);
    printf("%d%zu%zu%u%d%d%d", rewritten != NULL, vkp_spirv_counter_count(7),
           vkp_spirv_block_count(7), vkp_spirv_block_label(7, 0),
           vkp_spirv_add_counters(7, &count, 1), vkp_spirv_add_blocks(7, &count, 1),
           vkp_spirv_add_opcodes(7, &returns, 1));
    printf("%d\n", vkp_spirv_error() != NULL);
    vkp_spirv_unregister(7);
    free(rewritten);
    return 0;
}
