/*
 * Reads the members of a saved profile's objects, checking each. The first fault is described and
 * the rest of the reading gives zeroes, so callers need to check only once.
 */
#ifndef VKP_EXPORTER_SAVED_MEMBERS_H
#define VKP_EXPORTER_SAVED_MEMBERS_H

#include "exporter/saved/document.h"

typedef struct vkp_loading {
    vkp_buffer *problem;
    const char *place; /* the name of what is being read; printable */
    bool failed;
} vkp_loading;

/* Says that the member `key`, one of our own words, has this `fault`. */
void vkp_loading_fail(vkp_loading *loading, const char *key, const char *fault);
void vkp_loading_run_out(vkp_loading *loading); /* of memory */

/* The value itself if it has this type; otherwise NULL. A NULL value is no fault. */
vkp_value *vkp_loading_check(vkp_loading *loading, vkp_value *value, const char *key,
                             vkp_value_type type);

/* A member that may be absent, and one that may not. */
vkp_value *vkp_load_optional(vkp_loading *loading, vkp_value *object, const char *key,
                             vkp_value_type type);
vkp_value *vkp_load_required(vkp_loading *loading, vkp_value *object, const char *key,
                             vkp_value_type type);

uint64_t vkp_load_count(vkp_loading *loading, vkp_value *object, const char *key);
uint32_t vkp_load_small_count(vkp_loading *loading, vkp_value *object, const char *key);
double vkp_load_real(vkp_loading *loading, vkp_value *object, const char *key);
bool vkp_load_boolean(vkp_loading *loading, vkp_value *object, const char *key);

/* The member `name`, which must be spelled as names.h says, and becomes the place. Or NULL. */
const char *vkp_load_name(vkp_loading *loading, vkp_value *object, bool is_section);

/* Adds the counts in an array, which may be NULL, to a buffer of uint64_t. */
void vkp_load_counts(vkp_loading *loading, vkp_value *array, vkp_buffer *counts);

#endif
