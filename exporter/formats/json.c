#include "exporter/formats/json.h"

#include "exporter/formats/digits.h"

#include <math.h>
#include <sys/param.h>

vkp_json vkp_json_start(vkp_buffer *out, bool pretty)
{
    return (vkp_json){.out = out,
                      .pretty = pretty,
                      .integer = json_integer(0),
                      .real = json_real(0),
                      .string = json_string("")};
}

void vkp_json_finish(vkp_json *json)
{
    vkp_buffer_add_text(json->out, "\n");
    json_decref(json->integer);
    json_decref(json->real);
    json_decref(json->string);
}

static void break_line(vkp_json *json)
{
    char *at = json->pretty ? vkp_buffer_reserve(json->out, 1 + 2 * json->depth) : NULL;
    if (at) {
        *at++ = '\n';
        vkp_buffer_commit(json->out, (char *)memset(at, ' ', 2 * json->depth) + 2 * json->depth);
    }
}

static void begin_value(vkp_json *json, const char *key)
{
    if (json->has_items && !json->has_key)
        vkp_buffer_add_text(json->out, ",");
    if (json->depth && !json->has_key)
        break_line(json);
    json->has_items = true;
    json->has_key = false;
    size_t bytes = key ? strlen(key) : 0;
    char *at = key ? vkp_buffer_reserve(json->out, bytes + 4) : NULL;
    if (at) {
        *at++ = '"';
        at = mempcpy(mempcpy(at, key, bytes), "\": ", 3);
        vkp_buffer_commit(json->out, at - !json->pretty);
    }
}

static int add_bytes(const char *data, size_t bytes, void *out)
{
    vkp_buffer_add(out, data, bytes);
    return 0;
}

static void add_value(vkp_json *json, const char *key, const json_t *value)
{
    begin_value(json, key);
    if (json_dump_callback(value, add_bytes, json->out, JSON_ENCODE_ANY))
        json->out->failed = true;
}

static void open_bracket(vkp_json *json, const char *key, char bracket)
{
    begin_value(json, key);
    vkp_buffer_add(json->out, &bracket, 1);
    json->depth++;
    json->has_items = false;
}

static void close_bracket(vkp_json *json, char bracket)
{
    json->depth--;
    if (json->has_items)
        break_line(json);
    vkp_buffer_add(json->out, &bracket, 1);
    json->has_items = true;
}

void vkp_json_begin_object(vkp_json *json, const char *key)
{
    open_bracket(json, key, '{');
}

void vkp_json_end_object(vkp_json *json)
{
    close_bracket(json, '}');
}

void vkp_json_begin_array(vkp_json *json, const char *key)
{
    open_bracket(json, key, '[');
}

void vkp_json_end_array(vkp_json *json)
{
    close_bracket(json, ']');
}

/* A program's text as the key of the next value, which is then given NULL for its own. */
static void write_text_key(vkp_json *json, const char *text)
{
    vkp_json_string(json, NULL, text);
    vkp_buffer_add(json->out, ": ", 1 + json->pretty);
    json->has_key = true;
}

void vkp_json_integer(vkp_json *json, const char *key, int64_t value)
{
    json_integer_set(json->integer, value);
    add_value(json, key, json->integer);
}

void vkp_json_count(vkp_json *json, const char *key, uint64_t value)
{
    vkp_json_integer(json, key, (int64_t)MIN(value, INT64_MAX));
}

void vkp_json_real(vkp_json *json, const char *key, double value)
{
    value = isfinite(value) ? value : 0;
    /* The same number, at a fifth of the cost. */
    if (fabs(value) < 0x1p53 && value == (double)(int64_t)value) {
        vkp_json_integer(json, key, (int64_t)value);
        return;
    }
    json_real_set(json->real, value);
    add_value(json, key, json->real);
}

void vkp_json_thousandths(vkp_json *json, const char *key, uint64_t value)
{
    vkp_json_count(json, key, value / 1000);
    char digits[4] = ".";
    vkp_put_digits(digits + 1, value, 3);
    vkp_buffer_add(json->out, digits, sizeof digits);
}

void vkp_json_boolean(vkp_json *json, const char *key, bool value)
{
    add_value(json, key, json_boolean(value));
}

void vkp_json_string(vkp_json *json, const char *key, const char *text)
{
    json->out->failed |= json_string_set_nocheck(json->string, text) != 0;
    add_value(json, key, json->string);
}

void vkp_json_base64(vkp_json *json, const char *key, const void *data, size_t bytes)
{
    static const char digits[] = VKP_BASE64_DIGITS;
    begin_value(json, key);
    char *at = vkp_buffer_reserve(json->out, (bytes + 2) / 3 * 4 + 2);
    if (!at)
        return;
    *at++ = '"';
    for (size_t done = 0; done < bytes; done += 3) {
        unsigned char group[3] = {0};
        size_t count = MIN(bytes - done, sizeof group);
        memcpy(group, (const char *)data + done, count);
        uint32_t bits = (uint32_t)group[0] << 16 | (uint32_t)group[1] << 8 | group[2];
        for (size_t i = 0; i < 4; i++)
            *at++ = (char)(i <= count ? digits[bits >> (18 - 6 * i) & 63] : '=');
    }
    *at++ = '"';
    vkp_buffer_commit(json->out, at);
}

void vkp_json_identify_app(vkp_json *json, const vkp_app *app)
{
    vkp_json_string(json, "name", app->name);
    vkp_json_begin_object(json, "labels");
    for (uint32_t i = 0; i < app->label_count; i++) {
        write_text_key(json, app->labels[i].name);
        vkp_json_string(json, NULL, app->labels[i].value);
    }
    vkp_json_end_object(json);
}
