#include "exporter/formats/protobuf.h"

#include <endian.h>

enum {
    WIRE_VARINT = 0,
    WIRE_64_BITS = 1,
    WIRE_DELIMITED = 2,
    VARINT_MAX_BYTES = 10
};

static char *put_varint(char *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *at++ = (char)(value | 0x80);
    *at++ = (char)value;
    return at;
}

static void add_key_and_varint(vkp_buffer *out, uint32_t field, uint32_t wire, uint64_t value)
{
    char *at = vkp_buffer_reserve(out, 2 * VARINT_MAX_BYTES);
    if (at)
        vkp_buffer_commit(out, put_varint(field ? put_varint(at, field << 3 | wire) : at, value));
}

void vkp_protobuf_varint(vkp_buffer *out, uint64_t value)
{
    add_key_and_varint(out, 0, WIRE_VARINT, value);
}

void vkp_protobuf_unsigned(vkp_buffer *out, uint32_t field, uint64_t value)
{
    add_key_and_varint(out, field, WIRE_VARINT, value);
}

void vkp_protobuf_zigzag(vkp_buffer *out, uint32_t field, int64_t value)
{
    add_key_and_varint(out, field, WIRE_VARINT, (uint64_t)value << 1 ^ (uint64_t)(value >> 63));
}

void vkp_protobuf_double(vkp_buffer *out, uint32_t field, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    bits = htole64(bits);
    char *at = vkp_buffer_reserve(out, VARINT_MAX_BYTES + sizeof bits);
    if (at)
        vkp_buffer_commit(out,
                          mempcpy(put_varint(at, field << 3 | WIRE_64_BITS), &bits, sizeof bits));
}

void vkp_protobuf_bytes(vkp_buffer *out, uint32_t field, const void *data, size_t bytes)
{
    add_key_and_varint(out, field, WIRE_DELIMITED, bytes);
    vkp_buffer_add(out, data, bytes);
}

void vkp_protobuf_string(vkp_buffer *out, uint32_t field, const char *text)
{
    vkp_protobuf_bytes(out, field, text, strlen(text));
}

/* One byte is left for the length. A message that needs more is moved up when it ends. */
size_t vkp_protobuf_begin(vkp_buffer *out, uint32_t field)
{
    add_key_and_varint(out, field, WIRE_DELIMITED, 0);
    return out->length;
}

void vkp_protobuf_end(vkp_buffer *out, size_t begun)
{
    size_t bytes = out->length - begun, more_bytes = 0;
    for (size_t rest = bytes >> 7; rest; rest >>= 7)
        more_bytes++;
    if (out->failed || !vkp_buffer_reserve(out, more_bytes))
        return;
    if (more_bytes)
        memmove(out->data + begun + more_bytes, out->data + begun, bytes);
    put_varint(out->data + begun - 1, bytes);
    out->length += more_bytes;
}
