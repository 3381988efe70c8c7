/* Repeated readings of the segment folders or of an exporter, and what happened between them. */
#ifndef VKP_EXPORTER_TERMINAL_FEED_H
#define VKP_EXPORTER_TERMINAL_FEED_H

#include "exporter/formats/buffer.h"
#include "exporter/registry/registry.h"

/* Set `url` or `registry`, and perhaps `app`; zero the rest. */
typedef struct vkp_feed {
    const char *url;
    vkp_registry *registry;
    const char *app; /* only the apps of this name */

    vkp_profile *totals; /* the latest reading */
    vkp_profile *recent; /* what it adds to the one before; NULL after the first */
    vkp_buffer problem;  /* a sentence, if the last update failed */
} vkp_feed;

/* On failure the profiles stay as they were. */
bool vkp_feed_update(vkp_feed *feed);
void vkp_feed_finish(vkp_feed *feed);

#endif
