#include "exporter/saved/document.h"

#include "profile/families.h"
#include "profile/map.h"
#include "profile/names.h"

#include <stdlib.h>
#include <yajl/yajl_parse.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum {
    NESTING_MAX = 2 * VKP_DEPTH_MAX + 32, /* a section is an object in an array */
    EXACT_DIGITS = 19
};

typedef struct parsing {
    vkp_document *document;
    vkp_map keys; /* by hash: a few dozen words make up nearly all of them */
    const char *key;
    uint32_t open[NESTING_MAX];
    uint32_t depth;
    const char *unwanted;
    uint32_t skipped_depth; /* how far inside an unwanted array we are */
    const char *refusal;
} parsing;

static uint32_t count_values(const parsing *state)
{
    return (uint32_t)(state->document->values.length / sizeof(vkp_value));
}

static int add(parsing *state, vkp_value value)
{
    if (state->skipped_depth)
        return true;
    value.key = state->key;
    value.span = 1;
    vkp_buffer_add(&state->document->values, &value, sizeof value);
    return !state->document->values.failed && count_values(state) < UINT32_MAX;
}

static int on_null(void *state)
{
    return add(state, (vkp_value){.type = VKP_VALUE_NULL});
}

static int on_boolean(void *state, int truth)
{
    return add(state, (vkp_value){.type = VKP_VALUE_BOOLEAN, .count = truth != 0});
}

static int on_number(void *user, const char *text, size_t length)
{
    parsing *state = user;
    if (state->skipped_depth)
        return true;
    uint64_t count = 0;
    size_t digits = 0;
    for (; digits < length && text[digits] >= '0' && text[digits] <= '9'; digits++)
        count = count * 10 + (uint64_t)(text[digits] - '0');
    if (digits == length && digits <= EXACT_DIGITS)
        return add(state, (vkp_value){.type = VKP_VALUE_COUNT, .count = count});

    const char *copy = vkp_arena_copy(&state->document->texts, text, length);
    if (!copy)
        return false;
    double real = strtod(copy, NULL);
    if (real >= 0 && real < 0x1p63 && real == (double)(uint64_t)real)
        return add(state, (vkp_value){.type = VKP_VALUE_COUNT, .count = (uint64_t)real});
    return add(state, (vkp_value){.type = VKP_VALUE_REAL, .real = real});
}

static const char *copy_text(parsing *state, const unsigned char *text, size_t length)
{
    if (!memchr(text, 0, length))
        return vkp_arena_copy(&state->document->texts, text, length);
    state->refusal = "a string holds a zero byte";
    return NULL;
}

static int on_string(void *state, const unsigned char *text, size_t length)
{
    const char *copy = copy_text(state, text, length);
    return copy && add(state, (vkp_value){.type = VKP_VALUE_STRING, .text = copy});
}

static int on_key(void *user, const unsigned char *text, size_t length)
{
    parsing *state = user;
    if (state->skipped_depth)
        return true;
    uint64_t hash = vkp_hash(text, length, 0);
    state->key = (const char *)(uintptr_t)vkp_map_get(&state->keys, hash);
    return state->key || ((state->key = copy_text(state, text, length)) &&
                          vkp_map_put(&state->keys, hash, (uintptr_t)state->key));
}

static int begin_container(parsing *state, vkp_value_type type)
{
    if (state->skipped_depth)
        return ++state->skipped_depth > 0;
    if (state->depth == NESTING_MAX) {
        state->refusal = "it nests more deeply than any profile";
        return false;
    }
    state->open[state->depth++] = count_values(state);
    return add(state, (vkp_value){.type = type, .cursor = 1});
}

static int on_object(void *state)
{
    return begin_container(state, VKP_VALUE_OBJECT);
}

static int on_array(void *user)
{
    parsing *state = user;
    bool begun = begin_container(state, VKP_VALUE_ARRAY);
    if (!state->skipped_depth && state->unwanted && !strcmp(state->key, state->unwanted))
        state->skipped_depth = 1;
    return begun;
}

static int on_end(void *user)
{
    parsing *state = user;
    if (state->skipped_depth && --state->skipped_depth)
        return true;
    uint32_t first = state->open[--state->depth];
    ((vkp_value *)state->document->values.data)[first].span = count_values(state) - first;
    return true;
}

static void explain(yajl_handle parser, const parsing *state, yajl_status status, const char *text,
                    vkp_buffer *problem)
{
    size_t line = 1;
    for (size_t at = yajl_get_bytes_consumed(parser); at--;)
        line += text[at] == '\n';
    if (state->refusal) {
        vkp_buffer_print(problem, "is not a vkpulse profile: on line %zu, %s", line,
                         state->refusal);
    } else if (status == yajl_status_client_canceled) {
        vkp_buffer_print(problem, "does not fit in memory");
    } else {
        char *reason = (char *)yajl_get_error(parser, false, NULL, 0);
        vkp_buffer_print(problem, "is not valid JSON: on line %zu, %.*s", line,
                         (int)strcspn(reason, "\n"), reason);
        yajl_free_error(parser, (unsigned char *)reason);
    }
}

bool vkp_document_parse(vkp_document *document, const char *text, size_t bytes,
                        const char *unwanted, vkp_buffer *problem)
{
    static const yajl_callbacks callbacks = {
        on_null,   on_boolean, NULL,   NULL,     on_number, on_string,
        on_object, on_key,     on_end, on_array, on_end,
    };
    *document = (vkp_document){0};
    size_t start = bytes >= 3 && !memcmp(text, BYTE_ORDER_MARK, 3) ? 3 : 0, first = start;
    while (first < bytes && text[first] && strchr(" \t\r\n", text[first]))
        first++;
    if (first == bytes || text[first] != '{') {
        vkp_buffer_print(problem, first == bytes ? "is empty"
                                                 : "is not a vkpulse profile: only the .json "
                                                   "format, in UTF-8, can be read back");
        return false;
    }

    parsing state = {.document = document, .unwanted = unwanted};
    yajl_handle parser = yajl_alloc(&callbacks, NULL, &state);
    yajl_status status = yajl_parse(parser, (const unsigned char *)text + start, bytes - start);
    if (status != yajl_status_ok)
        explain(parser, &state, status, text + start, problem);
    else if (state.depth)
        vkp_buffer_print(problem, "is truncated: its JSON stops unfinished after %zu bytes", bytes);
    else
        document->top = (vkp_value *)document->values.data;
    yajl_free(parser);
    vkp_map_finish(&state.keys);
    return document->top;
}

void vkp_document_finish(vkp_document *document)
{
    vkp_buffer_finish(&document->values);
    vkp_arena_finish(&document->texts);
}

vkp_value *vkp_value_member(vkp_value *object, const char *key)
{
    if (object->span == 1)
        return NULL;
    uint32_t at = object->cursor;
    do {
        vkp_value *member = object + at;
        at = at + member->span == object->span ? 1 : at + member->span;
        if (*member->key == *key && !strcmp(member->key, key)) {
            object->cursor = at;
            return member;
        }
    } while (at != object->cursor);
    return NULL;
}
