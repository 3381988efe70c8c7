/*
 * Gets a page from an exporter. libcurl is loaded at the first use: it brings some thirty libraries
 * with it, which every `vkpulse run` would otherwise wait for.
 */
#ifndef VKP_EXPORTER_SAVED_FETCH_H
#define VKP_EXPORTER_SAVED_FETCH_H

#include "exporter/formats/buffer.h"

/* Whether text starts with http:// or https://. */
bool vkp_is_url(const char *text);

typedef struct vkp_fetch_options {
    long patience_seconds;
    /* Only to learn who has a port here: no proxy, any certificate, and so no password either. */
    bool is_probe;
} vkp_fetch_options;

/* False, with the end of a sentence about the URL in `problem`. */
bool vkp_fetch(const char *url, vkp_fetch_options options, vkp_buffer *body, vkp_buffer *problem);

#endif
