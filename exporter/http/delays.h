/*
 * Requests that wait for their `seconds`. Each is suspended, so that the server goes on answering
 * others, and has a sleeping thread to resume it, since libmicrohttpd has no timers. A client
 * that closes its side meanwhile gives up its place.
 *
 * Only the server's thread begins and ends them.
 */
#ifndef VKP_EXPORTER_HTTP_DELAYS_H
#define VKP_EXPORTER_HTTP_DELAYS_H

#include "profile/profile.h"

#include <microhttpd.h>
#include <pthread.h>

#define VKP_DELAYS_MAX 8

typedef struct vkp_delays {
    pthread_mutex_t mutex;
    pthread_cond_t resumed;
    bool is_cancelled;
    struct vkp_delay {
        struct vkp_delays *all;
        struct MHD_Connection *connection; /* NULL in a free place */
        int socket;
        bool is_suspended;
        vkp_profile *baseline;
        uint64_t end_ns;
        pthread_t thread;
    } places[VKP_DELAYS_MAX];
} vkp_delays;

void vkp_delays_init(vkp_delays *delays);

/* Takes over the baseline, unless it returns false because there is no place. */
bool vkp_delays_begin(vkp_delays *delays, struct MHD_Connection *connection, vkp_profile *baseline,
                      uint32_t seconds);

/* Hands back the baseline of a connection that has been resumed. NULL for any other. */
vkp_profile *vkp_delays_end(vkp_delays *delays, const struct MHD_Connection *connection);

/* Resumes them all and refuses more: libmicrohttpd aborts if it is stopped with any suspended. */
void vkp_delays_cancel(vkp_delays *delays);

#endif
