/* Addresses to listen on, written as HOST:PORT, [IPv6]:PORT, or :PORT for every interface. */
#ifndef VKP_EXPORTER_HTTP_ADDRESS_H
#define VKP_EXPORTER_HTTP_ADDRESS_H

#include "exporter/formats/buffer.h"

#include <netdb.h>

#define VKP_DEFAULT_HOST "127.0.0.1"
#define VKP_DEFAULT_ADDRESS VKP_DEFAULT_HOST ":10464"

typedef struct vkp_address {
    char host[256]; /* without brackets */
    uint16_t port;
} vkp_address;

/* False if the text has another form. */
bool vkp_address_parse(vkp_address *address, const char *text);

typedef struct vkp_listener {
    int socket;
    bool is_loopback;
    vkp_address asked;
    vkp_address bound; /* in numbers, with the port that was picked */
} vkp_listener;

/* False with errno set, and a sentence in `problem`. */
bool vkp_listener_open(vkp_listener *listener, const char *address, vkp_buffer *problem);

/* Whether a descriptor is a socket on the listener's port. A forked child may call this. */
bool vkp_listener_owns(const vkp_listener *listener, int descriptor);

/*
 * Whether a request's `Host` names this listener. On loopback, any other name comes from a web page
 * whose DNS has been pointed at us. Elsewhere we cannot know our names, and accept all.
 */
bool vkp_listener_accepts_host(const vkp_listener *listener, const char *host);

#endif
