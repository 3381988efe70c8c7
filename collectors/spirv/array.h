/* An array that grows at its end. Zeroed, it is empty. */
#ifndef VKP_COLLECTORS_SPIRV_ARRAY_H
#define VKP_COLLECTORS_SPIRV_ARRAY_H

#include "profile/map.h"

typedef struct vkp_array {
    void *data;
    size_t bytes;
    size_t capacity_bytes;
    bool failed; /* stays set once memory has run out, so that callers can check once */
} vkp_array;

/* These return the offset at which the addition starts. */
uint32_t vkp_array_append(vkp_array *array, const void *data, size_t bytes);
uint32_t vkp_array_append_name(vkp_array *array, const char *raw); /* spelled, and a zero byte */

/*
 * Adds one to the 32-bit count that ends the record with this key, which is appended if it is new.
 * `places` remembers where each record is.
 */
void vkp_array_tally(vkp_array *array, vkp_map *places, uint64_t key, const void *record,
                     size_t bytes);

/* Moves all of `tail`, and its failure, to the end of `array`. */
void vkp_array_absorb(vkp_array *array, vkp_array *tail);

void vkp_array_finish(vkp_array *array);

#define VKP_ARRAY_PUSH(array, type, ...) \
    vkp_array_append((array), &(type){__VA_ARGS__}, sizeof(type))
#define VKP_ARRAY_COUNT(array, type) ((uint32_t)((array)->bytes / sizeof(type)))

#endif
