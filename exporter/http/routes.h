/*
 * What each path answers: those in the table of formats, and the others in the table of routes.
 * This side knows no sockets; the server has already checked who is asking.
 */
#ifndef VKP_EXPORTER_HTTP_ROUTES_H
#define VKP_EXPORTER_HTTP_ROUTES_H

#include "exporter/formats/formats.h"

typedef struct vkp_parameter {
    const char *name;
    const char *value; /* empty if it had no `=` */
} vkp_parameter;

typedef struct vkp_request {
    vkp_registry *registry;
    const char *method;
    const char *path;
    const char *accept; /* or NULL */
    const vkp_parameter *parameters;
    size_t parameter_count;
    const vkp_profile *baseline; /* of the reply that asked to wait, once that time has passed */
} vkp_request;

typedef struct vkp_reply {
    unsigned status;
    const char *content_type;
    vkp_buffer body;
    uint64_t series; /* not zero for a scrape */

    /*
     * If set, there is no answer yet: ask again with this, which is the caller's, after the wait.
     */
    vkp_profile *baseline;
    uint32_t wait_seconds;
} vkp_reply;

/* Fills in a reply whose body is empty. */
void vkp_routes_answer(const vkp_request *request, vkp_reply *reply);

/* Makes the reply one line of plain text: `before`, a client's `text` made printable, `after`. */
void vkp_reply_text(vkp_reply *reply, unsigned status, const char *before, const char *text,
                    const char *after);

#endif
