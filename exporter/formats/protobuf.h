/* Writes protocol buffers: each call adds one field, or opens or closes a nested message. */
#ifndef VKP_EXPORTER_FORMATS_PROTOBUF_H
#define VKP_EXPORTER_FORMATS_PROTOBUF_H

#include "exporter/formats/buffer.h"

/* A number with no field, as in a packed array. */
void vkp_protobuf_varint(vkp_buffer *out, uint64_t value);

/* uint32, uint64, int64, bool and enum fields. */
void vkp_protobuf_unsigned(vkp_buffer *out, uint32_t field, uint64_t value);
/* sint32 and sint64 fields. */
void vkp_protobuf_zigzag(vkp_buffer *out, uint32_t field, int64_t value);
void vkp_protobuf_double(vkp_buffer *out, uint32_t field, double value);
void vkp_protobuf_bytes(vkp_buffer *out, uint32_t field, const void *data, size_t bytes);
void vkp_protobuf_string(vkp_buffer *out, uint32_t field, const char *text);

/* Opens a message or packed array. Field zero writes only its length, as in a delimited stream. */
size_t vkp_protobuf_begin(vkp_buffer *out, uint32_t field);
void vkp_protobuf_end(vkp_buffer *out, size_t begun);

#endif
