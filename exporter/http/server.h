/*
 * The HTTP server: libmicrohttpd on one thread, which sleeps until a client comes. Requests are
 * answered in turn, so however many there are, the exporter takes at most one core.
 */
#ifndef VKP_EXPORTER_HTTP_SERVER_H
#define VKP_EXPORTER_HTTP_SERVER_H

#include "exporter/http/address.h"
#include "exporter/registry/registry.h"

#define VKP_DEFAULT_TIMEOUT_SECONDS 120

typedef struct vkp_server_options {
    const char *address;
    const char *certificate_file; /* with `key_file`, both in PEM, it turns TLS on */
    const char *key_file;
    const char *password_file; /* turns basic authentication on */
    unsigned timeout_seconds;  /* for a silent client; zero for the default */
    bool is_in_program;        /* keeps its descriptors from the program, as descriptors.h says */
} vkp_server_options;

typedef struct vkp_server vkp_server;

/* The registry must outlast it. NULL with errno set, and a sentence in `problem`. */
vkp_server *vkp_server_start(const vkp_server_options *options, vkp_registry *registry,
                             vkp_buffer *problem);
void vkp_server_stop(vkp_server *server);

const vkp_listener *vkp_server_listener(const vkp_server *server);

/* Prints `listening on URL` on standard error. */
void vkp_server_announce(const vkp_server *server);

/* False if it is shared, and was closed. Then stopping would make libmicrohttpd abort. */
bool vkp_server_has_its_socket(const vkp_server *server);

/* In a forked child, closes its copies of the sockets. Stopping would end the parent's serving. */
void vkp_server_abandon(const vkp_server *server);

#endif
