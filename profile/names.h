/*
 * Names as profiles hold them.
 *
 * A program may pass any bytes. They are spelled once, on the way into a segment, so that every
 * name in a profile is printable UTF-8 and different names stay different:
 *
 *   \\         a backslash
 *   \/         a slash in a section's name, where a bare one joins a path
 *   \xNN       a byte of a control character, or one that is not UTF-8
 *   \(         the bracket of a name that looks like one of ours, such as `(other)`
 *   \~HASH     the end of a name that was too long
 *
 * Quotes and the like are left for each format to escape.
 */
#ifndef VKP_PROFILE_NAMES_H
#define VKP_PROFILE_NAMES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The most bytes in a spelled name, without its terminator. */
#define VKP_NAME_MAX 255

#define VKP_NAME_OTHER "(other)"
#define VKP_NAME_UNTIMED "(untimed)"
#define VKP_NAME_UNNAMED "(unnamed)"
#define VKP_NAME_ENDED_THREADS "(ended threads)" /* a lane's */

typedef struct vkp_name {
    uint32_t length;
    char text[VKP_NAME_MAX + 1];
} vkp_name;

/* Spells a program's name, which may be NULL. Returns whether it needed no change. */
bool vkp_name_spell(vkp_name *name, const char *raw, bool is_section);

/* Appends ` (split N)`, for which a spelled name always has room. */
void vkp_name_add_split(vkp_name *name, uint32_t run);

/* The length of a spelled name without its ` (split N)`. */
size_t vkp_name_length_unsplit(const char *text, size_t length);

/* Whether untrusted text is printable, within the limit, and for a section has no bare slash. */
bool vkp_name_is_valid(const char *text, size_t length, bool is_section);

/* Never zero. Names are told apart by this alone: 100,000 of them collide once in 4e9 times. */
uint64_t vkp_hash(const void *data, size_t bytes, uint64_t seed);

#endif
