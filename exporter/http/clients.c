#include "exporter/http/clients.h"

#include <sys/socket.h>

/* Cuts off the stalest clients, or holders of bodies, until the others than `spared` fit. */
static void make_room(vkp_clients *clients, const vkp_client *spared, bool for_bodies)
{
    for (;;) {
        vkp_client *stalest = NULL;
        size_t used = 0;
        for (vkp_client *at = clients->places; at < clients->places + VKP_CLIENT_PLACES; at++) {
            size_t use = for_bodies ? at->body.length : 1;
            if (!at->is_open || at->is_cut_off || at == spared || !use)
                continue;
            used += use;
            if (!stalest || at->turn < stalest->turn)
                stalest = at;
        }
        /* However large a body is, two scrapers at once must both get theirs. */
        if (!stalest || (for_bodies ? used - stalest->body.length <= VKP_UNSENT_MAX_BYTES
                                    : used < VKP_CLIENTS_MAX))
            return;
        shutdown(stalest->socket, SHUT_RDWR);
        stalest->is_cut_off = true;
    }
}

vkp_client *vkp_clients_add(vkp_clients *clients, int socket)
{
    for (vkp_client *at = clients->places; at < clients->places + VKP_CLIENT_PLACES; at++) {
        if (!at->is_open) {
            *at = (vkp_client){.is_open = true, .socket = socket, .turn = ++clients->turns};
            make_room(clients, at, false);
            return at;
        }
    }
    return NULL;
}

void vkp_clients_remove(vkp_clients *clients, vkp_client *client)
{
    client->is_open = false;
    vkp_clients_recycle(clients, &client->body);
}

void vkp_clients_hold(vkp_clients *clients, vkp_client *client, vkp_buffer *body)
{
    vkp_clients_recycle(clients, &client->body);
    client->body = *body;
    *body = (vkp_buffer){0};
    client->turn = ++clients->turns;
    make_room(clients, client, true);
}

static void swap(vkp_buffer *a, vkp_buffer *b)
{
    vkp_buffer kept = *a;
    *a = *b;
    *b = kept;
}

vkp_buffer vkp_clients_take_spare(vkp_clients *clients)
{
    vkp_buffer spare = {0};
    swap(&spare, &clients->spares[1]);
    swap(&spare, &clients->spares[0]);
    return spare;
}

/* The two largest are kept, the larger first. */
void vkp_clients_recycle(vkp_clients *clients, vkp_buffer *buffer)
{
    buffer->length = 0;
    buffer->failed = false;
    for (int i = 0; i < 2; i++) {
        if (buffer->capacity > clients->spares[i].capacity)
            swap(buffer, &clients->spares[i]);
    }
    vkp_buffer_finish(buffer);
}

void vkp_clients_finish(vkp_clients *clients)
{
    vkp_buffer_finish(&clients->spares[0]);
    vkp_buffer_finish(&clients->spares[1]);
}
