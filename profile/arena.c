#include "profile/arena.h"

#include <stdlib.h>
#include <string.h>

/* Blocks stay below malloc's mmap threshold, so that repeated reads reuse warm pages. */
enum {
    FIRST_BLOCK_BYTES = 2048,
    LARGEST_BLOCK_BYTES = 64 * 1024
};

struct vkp_arena_block {
    struct vkp_arena_block *next;
    char data[];
};

static bool add_block(vkp_arena *arena, size_t least_bytes)
{
    if (arena->block_bytes < LARGEST_BLOCK_BYTES)
        arena->block_bytes = arena->block_bytes ? arena->block_bytes * 2 : FIRST_BLOCK_BYTES;
    size_t bytes = least_bytes > arena->block_bytes ? least_bytes : arena->block_bytes;
    struct vkp_arena_block *block = calloc(1, sizeof *block + bytes);
    if (!block) {
        arena->failed = true;
        return false;
    }
    block->next = arena->blocks;
    arena->blocks = block;
    arena->next = block->data;
    arena->left_bytes = bytes;
    return true;
}

void *vkp_arena_allocate(vkp_arena *arena, size_t bytes)
{
    bytes = (bytes + 7) & ~(size_t)7;
    if ((!arena->next || bytes > arena->left_bytes) && !add_block(arena, bytes))
        return NULL;
    void *memory = arena->next;
    arena->next += bytes;
    arena->left_bytes -= bytes;
    return memory;
}

void *vkp_arena_copy(vkp_arena *arena, const void *data, size_t bytes)
{
    void *copy = vkp_arena_allocate(arena, bytes + 1);
    return copy && bytes ? memcpy(copy, data, bytes) : copy;
}

void vkp_arena_finish(vkp_arena *arena)
{
    while (arena->blocks) {
        struct vkp_arena_block *block = arena->blocks;
        arena->blocks = block->next;
        free(block);
    }
    *arena = (vkp_arena){0};
}
