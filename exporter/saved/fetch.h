/*
 * Gets a page from an exporter. libcurl is loaded at the first use: it brings some thirty libraries
 * with it, which every `vkpulse run` would otherwise wait for.
 */
#ifndef VKP_EXPORTER_SAVED_FETCH_H
#define VKP_EXPORTER_SAVED_FETCH_H

#include "exporter/formats/buffer.h"

/* Whether text starts with http:// or https://. */
bool vkp_is_url(const char *text);

/* False, with the end of a sentence about the URL in `problem`. */
bool vkp_fetch(const char *url, long patience_seconds, vkp_buffer *body, vkp_buffer *problem);

#endif
