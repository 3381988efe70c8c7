#include "collectors/spirv/buffer.h"

#include "profile/names.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

uint32_t vkp_buffer_append(vkp_buffer *buffer, const void *data, size_t bytes)
{
    size_t offset = buffer->bytes;
    if (!bytes || buffer->failed)
        return (uint32_t)offset;
    if (offset + bytes > buffer->capacity_bytes) {
        size_t capacity = MAX(MAX(2 * buffer->capacity_bytes, offset + bytes), 512);
        void *grown = offset + bytes <= UINT32_MAX ? realloc(buffer->data, capacity) : NULL;
        if (!grown) {
            buffer->failed = true;
            return (uint32_t)offset;
        }
        buffer->data = grown;
        buffer->capacity_bytes = capacity;
    }
    memcpy((char *)buffer->data + offset, data, bytes);
    buffer->bytes += bytes;
    return (uint32_t)offset;
}

uint32_t vkp_buffer_append_name(vkp_buffer *buffer, const char *raw)
{
    vkp_name name;
    vkp_name_spell(&name, raw, false);
    return vkp_buffer_append(buffer, name.text, name.length + 1);
}

void vkp_buffer_absorb(vkp_buffer *buffer, vkp_buffer *tail)
{
    vkp_buffer_append(buffer, tail->data, tail->bytes);
    buffer->failed |= tail->failed;
    vkp_buffer_finish(tail);
}

void vkp_buffer_finish(vkp_buffer *buffer)
{
    free(buffer->data);
    *buffer = (vkp_buffer){0};
}
