/* Programs' names as they stand in formats that have no quoting of their own. */
#ifndef VKP_EXPORTER_FORMATS_TITLES_H
#define VKP_EXPORTER_FORMATS_TITLES_H

#include "exporter/formats/buffer.h"
#include "profile/identity.h"

typedef struct vkp_app_title {
    char text[sizeof(vkp_identity) + 2];
} vkp_app_title;

/* `name{label=value,...}`, so that apps of one name can be told apart. */
vkp_app_title vkp_app_title_of(const vkp_app *app);

/* Adds a spelled name, with each of the `reserved` characters spelled as \xNN too. */
void vkp_buffer_add_name(vkp_buffer *out, const char *name, const char *reserved);

/* Adds the names of the sections down to a node, joined with `/`; for any other node, its name. */
void vkp_buffer_add_path(vkp_buffer *out, const vkp_node *node);

#endif
