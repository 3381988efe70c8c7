/* Opens the profile that a user names: a file, `-` for standard input, or an exporter's URL. */
#ifndef VKP_EXPORTER_SAVED_SOURCE_H
#define VKP_EXPORTER_SAVED_SOURCE_H

#include "exporter/formats/buffer.h"
#include "profile/profile.h"

/*
 * A URL with no path stands for its /profile.json. NULL, with a sentence in `problem` that starts
 * with the source's name.
 */
vkp_profile *vkp_source_open(const char *source, bool with_threads, vkp_buffer *problem);

/* Drops the apps that have another name. NULL keeps them all. */
void vkp_profile_keep_app(vkp_profile *profile, const char *name);

#endif
