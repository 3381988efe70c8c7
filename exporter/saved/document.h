/*
 * A JSON document as one array of values, each container followed by its contents.
 *
 * yajl parses. jansson's tree takes an allocation for each value and a hash table for each object,
 * which for a profile of 100,000 sections is several seconds.
 */
#ifndef VKP_EXPORTER_SAVED_DOCUMENT_H
#define VKP_EXPORTER_SAVED_DOCUMENT_H

#include "exporter/formats/buffer.h"
#include "profile/arena.h"

typedef enum vkp_value_type {
    VKP_VALUE_NULL,
    VKP_VALUE_BOOLEAN,
    VKP_VALUE_COUNT, /* a whole number that is not negative, however it was written */
    VKP_VALUE_REAL,  /* any other number */
    VKP_VALUE_STRING,
    VKP_VALUE_ARRAY,
    VKP_VALUE_OBJECT
} vkp_value_type;

typedef struct vkp_value {
    const char *key; /* in an object */
    vkp_value_type type;
    uint32_t span; /* how many values further its next sibling stands */
    union {
        uint64_t count; /* also a boolean */
        double real;
        const char *text;
        uint32_t cursor; /* where an object's last search ended */
    };
} vkp_value;

typedef struct vkp_document {
    vkp_value *top;
    vkp_buffer values;
    vkp_arena texts;
} vkp_document;

/*
 * Arrays under the key `unwanted`, unless that is NULL, come out empty. False with the end of a
 * sentence in `problem`. Finish the document either way.
 */
bool vkp_document_parse(vkp_document *document, const char *text, size_t bytes,
                        const char *unwanted, vkp_buffer *problem);
void vkp_document_finish(vkp_document *document);

/* An object's member, or NULL. It is quickest when members are asked for in their order. */
vkp_value *vkp_value_member(vkp_value *object, const char *key);

/* The container may be NULL. */
#define VKP_FOR_EACH_VALUE(value, container)                         \
    for (vkp_value * (value) = (container) ? (container) + 1 : NULL; \
         (value) && (value) < (container) + (container)->span; (value) += (value)->span)

#endif
