/*
 * Writes JSON as it goes. jansson encodes every value, from three objects that are used over and
 * over, so no document is ever held as a tree.
 *
 * A key is NULL inside an array. Otherwise it is one of our own words, and is written as it is.
 * Text must be UTF-8, as every spelled name is.
 */
#ifndef VKP_EXPORTER_FORMATS_JSON_H
#define VKP_EXPORTER_FORMATS_JSON_H

#include "exporter/formats/buffer.h"
#include "profile/profile.h"

#include <jansson.h>

#define VKP_BASE64_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

typedef struct vkp_json {
    vkp_buffer *out;
    bool pretty;
    bool has_items; /* the innermost object or array does */
    bool has_key;   /* the next value's has been written */
    uint32_t depth;
    json_t *integer, *real, *string;
} vkp_json;

vkp_json vkp_json_start(vkp_buffer *out, bool pretty);
void vkp_json_finish(vkp_json *json);

void vkp_json_begin_object(vkp_json *json, const char *key);
void vkp_json_end_object(vkp_json *json);
void vkp_json_begin_array(vkp_json *json, const char *key);
void vkp_json_end_array(vkp_json *json);

void vkp_json_integer(vkp_json *json, const char *key, int64_t value);
void vkp_json_count(vkp_json *json, const char *key, uint64_t value); /* at most 2^63 - 1 */
void vkp_json_real(vkp_json *json, const char *key, double value);    /* 0 unless it is finite */
void vkp_json_thousandths(vkp_json *json, const char *key, uint64_t value); /* 1250 as 1.250 */
void vkp_json_boolean(vkp_json *json, const char *key, bool value);
void vkp_json_string(vkp_json *json, const char *key, const char *text);
void vkp_json_base64(vkp_json *json, const char *key, const void *data, size_t bytes);

/* The members that say which app an object is about: `name` and `labels`. */
void vkp_json_identify_app(vkp_json *json, const vkp_app *app);

#endif
