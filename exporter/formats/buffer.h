/*
 * The bytes that a format writes. A zeroed buffer is empty. Once memory has run out, `failed` stays
 * set, so writers need not check each step.
 */
#ifndef VKP_EXPORTER_FORMATS_BUFFER_H
#define VKP_EXPORTER_FORMATS_BUFFER_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct vkp_buffer {
    char *data;
    size_t length;
    size_t capacity;
    bool failed;
} vkp_buffer;

bool vkp_buffer_grow(vkp_buffer *buffer, size_t more_bytes);
void vkp_buffer_finish(vkp_buffer *buffer);

/* Room for `bytes` at the end, or NULL. Write there, then call vkp_buffer_commit. */
static inline char *vkp_buffer_reserve(vkp_buffer *buffer, size_t bytes)
{
    bool has_room = buffer->capacity - buffer->length > bytes || vkp_buffer_grow(buffer, bytes);
    return has_room ? buffer->data + buffer->length : NULL;
}

static inline void vkp_buffer_commit(vkp_buffer *buffer, const char *end)
{
    buffer->length = (size_t)(end - buffer->data);
}

static inline void vkp_buffer_add(vkp_buffer *buffer, const void *data, size_t bytes)
{
    char *at = bytes ? vkp_buffer_reserve(buffer, bytes) : NULL;
    if (at)
        vkp_buffer_commit(buffer, mempcpy(at, data, bytes));
}

static inline void vkp_buffer_add_text(vkp_buffer *buffer, const char *text)
{
    vkp_buffer_add(buffer, text, strlen(text));
}

/* Not for real numbers, which would follow the locale. A zero byte stands after the end. */
__attribute__((format(printf, 2, 3))) void vkp_buffer_print(vkp_buffer *buffer, const char *format,
                                                            ...);

/* Adds data as one gzip member, made at the fastest level. */
void vkp_buffer_add_gzip(vkp_buffer *buffer, const void *data, size_t bytes);

#endif
