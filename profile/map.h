/*
 * A map from non-zero 64-bit keys to non-zero 64-bit values, with open addressing. It is ours
 * because beginning a section looks a key up, and has a handful of instructions to do it in.
 * A zeroed map is empty. It has no lock.
 */
#ifndef VKP_PROFILE_MAP_H
#define VKP_PROFILE_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct vkp_map_entry {
    uint64_t key; /* zero in a free entry */
    uint64_t value;
} vkp_map_entry;

typedef struct vkp_map {
    vkp_map_entry *entries;
    uint32_t mask; /* the number of entries, less one */
    uint32_t count;
} vkp_map;

/* The index at which the search for a key starts. */
static inline uint32_t vkp_map_home(const vkp_map *map, uint64_t key)
{
    return (uint32_t)((key * 0x9e3779b97f4a7c15) >> 32) & map->mask;
}

/* The key's entry, or the free one that it would take. The map must have had a key. */
static inline vkp_map_entry *vkp_map_find(const vkp_map *map, uint64_t key)
{
    for (uint32_t index = vkp_map_home(map, key);; index = (index + 1) & map->mask) {
        vkp_map_entry *entry = &map->entries[index];
        if (__builtin_expect(entry->key == key, 1) || __builtin_expect(!entry->key, 1))
            return entry;
    }
}

/* The key's value, or zero. */
static inline uint64_t vkp_map_get(const vkp_map *map, uint64_t key)
{
    return map->entries ? vkp_map_find(map, key)->value : 0;
}

/* Makes room for so many keys in all, in one step. False when out of memory. */
bool vkp_map_reserve(vkp_map *map, uint32_t count);

/* Adds or replaces. False when out of memory, with the map as it was. */
bool vkp_map_put(vkp_map *map, uint64_t key, uint64_t value);

/* Returns the value that the key had, or zero. */
uint64_t vkp_map_remove(vkp_map *map, uint64_t key);

void vkp_map_finish(vkp_map *map);

#endif
