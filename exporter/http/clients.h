/*
 * The open connections, and the bodies that they have yet to receive.
 *
 * libmicrohttpd would refuse newcomers at its limit, and its time-out spares a client that sends a
 * byte now and then. So when places or memory run short, the client that has gone longest without
 * a request is cut off instead: slow clients make way for a scrape, never the reverse.
 *
 * Only the server's thread uses this.
 */
#ifndef VKP_EXPORTER_HTTP_CLIENTS_H
#define VKP_EXPORTER_HTTP_CLIENTS_H

#include "exporter/formats/buffer.h"

#define VKP_CLIENTS_MAX 256
/* Those that have been cut off keep their place until libmicrohttpd has noticed. */
#define VKP_CLIENT_PLACES (VKP_CLIENTS_MAX + 64)
#define VKP_UNSENT_MAX_BYTES ((size_t)64 << 20)

typedef struct vkp_client {
    bool is_open;
    bool is_cut_off;
    int socket;
    uint64_t turn; /* when it connected or last asked */
    vkp_buffer body;
} vkp_client;

/* Zeroed, it is empty. */
typedef struct vkp_clients {
    vkp_client places[VKP_CLIENT_PLACES];
    uint64_t turns;
    /* Bodies that have been sent. Fresh pages would cost as much as formatting a scrape does. */
    vkp_buffer spares[2];
} vkp_clients;

/* NULL if there is no place. */
vkp_client *vkp_clients_add(vkp_clients *clients, int socket);
void vkp_clients_remove(vkp_clients *clients, vkp_client *client);

/* Takes over a body, until vkp_clients_recycle is called on `client->body`. */
void vkp_clients_hold(vkp_clients *clients, vkp_client *client, vkp_buffer *body);

/* An empty buffer, which may have room already; and the way to give one back. */
vkp_buffer vkp_clients_take_spare(vkp_clients *clients);
void vkp_clients_recycle(vkp_clients *clients, vkp_buffer *buffer);

void vkp_clients_finish(vkp_clients *clients);

#endif
