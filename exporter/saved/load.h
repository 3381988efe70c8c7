/*
 * Turns /profile.json back into the profile that it was written from.
 *
 * Members may stand in any order, and those that this release does not know are passed over. What
 * is loaded keeps every promise of a live profile, such as printable names, whatever the text was.
 */
#ifndef VKP_EXPORTER_SAVED_LOAD_H
#define VKP_EXPORTER_SAVED_LOAD_H

#include "exporter/formats/buffer.h"
#include "profile/profile.h"

/*
 * Threads are half of a profile, and few readers need them. NULL, with the end of a sentence about
 * the text in `problem`: "is truncated: ...".
 */
vkp_profile *vkp_profile_load(const char *text, size_t bytes, bool with_threads,
                              vkp_buffer *problem);

#endif
