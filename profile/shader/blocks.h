/*
 * A shader's blocks and how often each ran: a node in the family SHADER_BLOCKS.
 *
 * The blob is a vkp_blocks_header, the three arrays that it counts, and text as in shader.h. The
 * values are those of VKP_SAMPLING_VALUES, and then an exact and an estimated count for each block.
 */
#ifndef VKP_PROFILE_SHADER_BLOCKS_H
#define VKP_PROFILE_SHADER_BLOCKS_H

#include "profile/shader/shader.h"

typedef enum vkp_counting {
    VKP_EXECUTED,
    VKP_ESTIMATED,
    VKP_COUNTING_COUNT
} vkp_counting;

static inline const char *vkp_counting_name(vkp_counting counting)
{
    return counting == VKP_EXECUTED ? "executed" : "estimated";
}

/* As an offset into the text. */
#define VKP_NO_TEXT UINT32_MAX

typedef struct vkp_blocks_header {
    uint32_t block_count;
    uint32_t opcode_count;
    uint32_t line_count;
    uint32_t text_bytes;
} vkp_blocks_header;

typedef struct vkp_block_info {
    uint32_t label; /* the id of its OpLabel, which the parts of a split block share */
    uint32_t function;
    uint32_t function_name; /* may be VKP_NO_TEXT */
    uint32_t is_entry;      /* whether each invocation starts here */
} vkp_block_info;

/* The instructions of one kind in a block. Those that only carry debug information are left out. */
typedef struct vkp_block_opcode {
    uint32_t block;
    uint32_t opcode;
    uint32_t set; /* the name of an extended instruction's set, else VKP_NO_TEXT */
    uint32_t number;
    uint32_t count;
} vkp_block_opcode;

/* The instructions that one source line has in a block. */
typedef struct vkp_block_line {
    uint32_t block;
    uint32_t file;
    uint32_t line;
    uint32_t count;
} vkp_block_line;

typedef struct vkp_blocks {
    vkp_blocks_header header;
    const vkp_block_info *blocks;
    const vkp_block_opcode *opcodes;
    const vkp_block_line *lines;
    const char *text;
} vkp_blocks;

/* False if the blob, which is aligned to 8 bytes or NULL, is not such a list. */
bool vkp_blocks_decode(vkp_blocks *blocks, const void *blob, size_t bytes);

/* The index of a block's count among its node's values. */
static inline uint32_t vkp_block_value(uint32_t block, vkp_counting counting)
{
    return VKP_SAMPLING_VALUES + block * VKP_COUNTING_COUNT + counting;
}

/* The instructions that a shader ran. A zeroed one is empty. */
typedef struct vkp_executed {
    uint64_t invocations;
    uint64_t instructions;
    uint64_t classes[VKP_CLASS_COUNT];
    vkp_map opcodes; /* by one more than the opcode */
    bool failed;     /* memory ran out */
} vkp_executed;

void vkp_executed_add(vkp_executed *sum, uint32_t opcode, vkp_class opcode_class, uint64_t count);

/* Adds what the blocks hold, block N `counts[N * stride]` times. */
void vkp_executed_add_blocks(vkp_executed *sum, const vkp_blocks *blocks, const uint64_t *counts,
                             size_t stride);
void vkp_executed_finish(vkp_executed *sum);

/* A shader's node in SHADER_BLOCKS, decoded, if it has one with a count for every block. */
const vkp_node *vkp_blocks_find(const vkp_tree *tree, const char *id, vkp_blocks *blocks);

/* Adds all that a tree knows a shader to have run, with blocks or without. `id` names its node. */
void vkp_executed_add_shader(vkp_executed *sum, const vkp_tree *tree, const char *id,
                             const vkp_shader *shader, vkp_counting counting);

/* Whether the layer counted every execution, so that GPU times include the counting. */
bool vkp_shaders_slow_the_gpu(const vkp_tree *tree);

#endif
