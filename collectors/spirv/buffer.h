/* An array that grows at its end. A zeroed buffer is empty. */
#ifndef VKP_COLLECTORS_SPIRV_BUFFER_H
#define VKP_COLLECTORS_SPIRV_BUFFER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct vkp_buffer {
    void *data;
    size_t bytes;
    size_t capacity_bytes;
    bool failed; /* stays set once memory has run out, so that callers can check once */
} vkp_buffer;

/* These return the offset at which the addition starts. */
uint32_t vkp_buffer_append(vkp_buffer *buffer, const void *data, size_t bytes);
uint32_t vkp_buffer_append_name(vkp_buffer *buffer, const char *raw); /* spelled, and a zero byte */

/* Moves all of `tail`, and its failure, to the end of `buffer`. */
void vkp_buffer_absorb(vkp_buffer *buffer, vkp_buffer *tail);

void vkp_buffer_finish(vkp_buffer *buffer);

#define VKP_BUFFER_PUSH(buffer, type, ...) \
    vkp_buffer_append((buffer), &(type){__VA_ARGS__}, sizeof(type))
#define VKP_BUFFER_COUNT(buffer, type) ((uint32_t)((buffer)->bytes / sizeof(type)))

#endif
