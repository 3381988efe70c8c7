#include "exporter/formats/buffer.h"

#include <libdeflate.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

bool vkp_buffer_grow(vkp_buffer *buffer, size_t more_bytes)
{
    size_t capacity = buffer->capacity + buffer->capacity / 2 + more_bytes + 256;
    char *data = buffer->failed ? NULL : realloc(buffer->data, capacity);
    if (!data) {
        buffer->failed = true;
        return false;
    }
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

void vkp_buffer_finish(vkp_buffer *buffer)
{
    free(buffer->data);
    *buffer = (vkp_buffer){0};
}

void vkp_buffer_print(vkp_buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int bytes = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *at = bytes < 0 ? NULL : vkp_buffer_reserve(buffer, (size_t)bytes + 1);
    if (!at)
        return;
    va_start(arguments, format);
    vkp_buffer_commit(buffer, at + vsnprintf(at, (size_t)bytes + 1, format, arguments));
    va_end(arguments);
}

void vkp_buffer_add_gzip(vkp_buffer *buffer, const void *data, size_t bytes)
{
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(1);
    size_t room = compressor ? libdeflate_gzip_compress_bound(compressor, bytes) : 0;
    char *at = compressor ? vkp_buffer_reserve(buffer, room) : NULL;
    if (at)
        vkp_buffer_commit(buffer, at + libdeflate_gzip_compress(compressor, data, bytes, at, room));
    else
        buffer->failed = true;
    libdeflate_free_compressor(compressor);
}
