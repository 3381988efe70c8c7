#include "profile/map.h"

#include <stdlib.h>

static size_t size_of(const vkp_map *map)
{
    return map->entries ? (size_t)map->mask + 1 : 0;
}

bool vkp_map_reserve(vkp_map *map, uint32_t count)
{
    size_t old_size = size_of(map), size = old_size ? old_size : 32;
    while (size / 2 < count)
        size *= 2;
    if (size == old_size)
        return true;
    vkp_map grown = {calloc(size, sizeof(vkp_map_entry)), (uint32_t)(size - 1), map->count};
    if (!grown.entries)
        return false;
    for (size_t i = 0; i < old_size; i++) {
        if (map->entries[i].key)
            *vkp_map_find(&grown, map->entries[i].key) = map->entries[i];
    }
    free(map->entries);
    *map = grown;
    return true;
}

bool vkp_map_put(vkp_map *map, uint64_t key, uint64_t value)
{
    if (map->count >= size_of(map) / 2 && !vkp_map_reserve(map, map->count + 1))
        return false;
    vkp_map_entry *entry = vkp_map_find(map, key);
    map->count += !entry->key;
    *entry = (vkp_map_entry){key, value};
    return true;
}

uint64_t vkp_map_remove(vkp_map *map, uint64_t key)
{
    uint64_t value = vkp_map_get(map, key);
    if (!value)
        return 0;

    /* Later entries move back into the hole, unless that would put them before their home. */
    uint32_t mask = map->mask;
    uint32_t hole = (uint32_t)(vkp_map_find(map, key) - map->entries);
    for (uint32_t i = (hole + 1) & mask; map->entries[i].key; i = (i + 1) & mask) {
        if (((i - vkp_map_home(map, map->entries[i].key)) & mask) >= ((i - hole) & mask)) {
            map->entries[hole] = map->entries[i];
            hole = i;
        }
    }
    map->entries[hole] = (vkp_map_entry){0};
    map->count--;
    return value;
}

void vkp_map_finish(vkp_map *map)
{
    free(map->entries);
    *map = (vkp_map){0};
}
