/*
 * What version 1 of the JSON profile calls each family and its values. Saved profiles must open in
 * every later release, so a name here never changes and is never used for anything else.
 */
#ifndef VKP_EXPORTER_FORMATS_JSON_FAMILIES_H
#define VKP_EXPORTER_FORMATS_JSON_FAMILIES_H

#include "profile/families.h"

#define VKP_JSON_FORMAT "vkpulse-profile"
#define VKP_JSON_VERSION 1

typedef struct vkp_json_family {
    const char *key;
    /* The names of a node's first values, ending in NULL. Any others stand in `values`. */
    const char *const *value_keys;
} vkp_json_family;

vkp_json_family vkp_json_family_of(vkp_family family);

#endif
