/* Memory that is handed out in small pieces and freed all at once. A zeroed arena is empty. */
#ifndef VKP_PROFILE_ARENA_H
#define VKP_PROFILE_ARENA_H

#include <stdbool.h>
#include <stddef.h>

typedef struct vkp_arena {
    struct vkp_arena_block *blocks;
    char *next; /* a new arena may be given zeroed, aligned room of the caller's, here */
    size_t left_bytes;
    size_t block_bytes;
    bool failed; /* stays set once an allocation has failed, so that callers can check once */
} vkp_arena;

/* Zeroed memory, aligned to 8 bytes, or NULL. */
void *vkp_arena_allocate(vkp_arena *arena, size_t bytes);

/* A copy with a zero byte after it, or NULL. */
void *vkp_arena_copy(vkp_arena *arena, const void *data, size_t bytes);

void vkp_arena_finish(vkp_arena *arena);

#endif
