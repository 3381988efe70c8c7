#include "collectors/spirv/array.h"

#include "profile/names.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

uint32_t vkp_array_append(vkp_array *array, const void *data, size_t bytes)
{
    size_t offset = array->bytes;
    if (!bytes || array->failed)
        return (uint32_t)offset;
    if (offset + bytes > array->capacity_bytes) {
        size_t capacity = MAX(MAX(2 * array->capacity_bytes, offset + bytes), 512);
        void *grown = offset + bytes <= UINT32_MAX ? realloc(array->data, capacity) : NULL;
        if (!grown) {
            array->failed = true;
            return (uint32_t)offset;
        }
        array->data = grown;
        array->capacity_bytes = capacity;
    }
    memcpy((char *)array->data + offset, data, bytes);
    array->bytes += bytes;
    return (uint32_t)offset;
}

uint32_t vkp_array_append_name(vkp_array *array, const char *raw)
{
    vkp_name name;
    vkp_name_spell(&name, raw, false);
    return vkp_array_append(array, name.text, name.length + 1);
}

void vkp_array_tally(vkp_array *array, vkp_map *places, uint64_t key, const void *record,
                     size_t bytes)
{
    uint64_t end = vkp_map_get(places, key);
    if (!end) {
        end = vkp_array_append(array, record, bytes) + bytes;
        array->failed |= !vkp_map_put(places, key, end);
    }
    if (!array->failed)
        ++*(uint32_t *)((char *)array->data + end - sizeof(uint32_t));
}

void vkp_array_absorb(vkp_array *array, vkp_array *tail)
{
    vkp_array_append(array, tail->data, tail->bytes);
    array->failed |= tail->failed;
    vkp_array_finish(tail);
}

void vkp_array_finish(vkp_array *array)
{
    free(array->data);
    *array = (vkp_array){0};
}
