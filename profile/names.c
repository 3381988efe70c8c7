#include "profile/names.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

#define SPLIT_PREFIX " (split "

/* Leaves room for a hash and a split. */
#define SPELLED_MAX (VKP_NAME_MAX - sizeof("\\~0123456789abcdef" SPLIT_PREFIX "4294967295)"))

uint64_t vkp_hash(const void *data, size_t bytes, uint64_t seed)
{
    uint64_t hash = XXH3_64bits_withSeed(data, bytes, seed);
    return hash ? hash : 1;
}

/*
 * The length of the printable character that starts the text, or zero. The C library's decoders
 * follow the locale, which is the measured program's to set.
 */
static size_t printable_length(const char *text, size_t left)
{
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] < 0x80)
        return bytes[0] >= ' ' && bytes[0] != 0x7f;

    size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    if (bytes[0] < 0xc2 || bytes[0] > 0xf4 || length > left)
        return 0;
    uint32_t point = bytes[0] & (0x7fu >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        point = point << 6 | (bytes[i] & 0x3fu);
    }
    static const uint32_t lowest[] = {[2] = 0xa0, [3] = 0x800, [4] = 0x10000};
    bool surrogate = point >= 0xd800 && point <= 0xdfff;
    bool breaks_or_reorders =
        (point >= 0x2028 && point <= 0x202e) || (point >= 0x2066 && point <= 0x2069);
    return point < lowest[length] || point > 0x10ffff || surrogate || breaks_or_reorders ? 0
                                                                                         : length;
}

size_t vkp_name_length_unsplit(const char *text, size_t length)
{
    if (length < 2 || text[length - 1] != ')')
        return length;
    size_t digits = length - 1;
    while (digits && text[digits - 1] >= '0' && text[digits - 1] <= '9')
        digits--;
    size_t prefix = strlen(SPLIT_PREFIX);
    bool split = digits >= prefix && !memcmp(text + digits - prefix, SPLIT_PREFIX, prefix);
    return split ? digits - prefix : length;
}

/* The bracket that would make the name pass for one of ours, or NULL. */
static const char *misleading_bracket(const char *raw, size_t length)
{
    if (!strcmp(raw, VKP_NAME_OTHER) || !strcmp(raw, VKP_NAME_UNTIMED) ||
        !strcmp(raw, VKP_NAME_UNNAMED))
        return raw;
    size_t unsplit = vkp_name_length_unsplit(raw, length);
    return unsplit < length ? raw + unsplit + 1 : NULL;
}

bool vkp_name_spell(vkp_name *name, const char *raw, bool is_section)
{
    if (!raw || !*raw) {
        *name = (vkp_name){sizeof VKP_NAME_UNNAMED - 1, VKP_NAME_UNNAMED};
        return false;
    }
    size_t length = strlen(raw);
    const char *bracket = misleading_bracket(raw, length);
    const char *from = raw, *end = raw + length;
    char *to = name->text;
    bool unchanged = true;
    while (from < end && (size_t)(to - name->text) + 4 <= SPELLED_MAX) {
        size_t bytes = printable_length(from, (size_t)(end - from));
        if (!bytes) {
            to += sprintf(to, "\\x%02x", (unsigned char)*from++);
            unchanged = false;
            continue;
        }
        if (*from == '\\' || (*from == '/' && is_section) || from == bracket) {
            *to++ = '\\';
            unchanged = false;
        }
        to = mempcpy(to, from, bytes);
        from += bytes;
    }
    if (from < end) {
        to += sprintf(to, "\\~%016" PRIx64, vkp_hash(raw, length, 0));
        unchanged = false;
    }
    *to = '\0';
    name->length = (uint32_t)(to - name->text);
    return unchanged;
}

void vkp_name_add_split(vkp_name *name, uint32_t run)
{
    name->length += (uint32_t)snprintf(name->text + name->length, sizeof name->text - name->length,
                                       SPLIT_PREFIX "%" PRIu32 ")", run);
}

bool vkp_name_is_valid(const char *text, size_t length, bool is_section)
{
    if (!length || length > VKP_NAME_MAX)
        return false;
    /* Most names are made of these alone. */
    size_t at = 0;
    while (at < length && text[at] >= '0' && text[at] <= '~' && text[at] != '\\')
        at++;
    bool escaped = false;
    for (size_t bytes; at < length; at += bytes) {
        bytes = printable_length(text + at, length - at);
        if (!bytes || (is_section && text[at] == '/' && !escaped))
            return false;
        escaped = !escaped && text[at] == '\\';
    }
    return !escaped;
}
