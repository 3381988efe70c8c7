#include "exporter/http/delays.h"

#include "profile/clock.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>

void vkp_delays_init(vkp_delays *delays)
{
    *delays = (vkp_delays){.mutex = PTHREAD_MUTEX_INITIALIZER, .resumed = PTHREAD_COND_INITIALIZER};
}

/* False if the client leaves or is cut off first, which libmicrohttpd does not watch for now. */
static bool sleep_to_the_end(const struct vkp_delay *delay)
{
    struct pollfd client = {.fd = delay->socket, .events = POLLRDHUP};
    for (uint64_t now_ns; (now_ns = vkp_monotonic_ns()) < delay->end_ns;) {
        struct timespec left = vkp_timespec_of(delay->end_ns - now_ns);
        int ready = ppoll(&client, 1, &left, NULL);
        if (ready > 0 || (ready < 0 && errno != EINTR))
            return false;
    }
    return true;
}

static void *sleep_and_resume(void *user)
{
    struct vkp_delay *delay = user;
    /* An early answer would pass for one that covers all the seconds. */
    if (!sleep_to_the_end(delay))
        shutdown(delay->socket, SHUT_RDWR);
    pthread_mutex_lock(&delay->all->mutex);
    MHD_resume_connection(delay->connection);
    delay->is_suspended = false;
    pthread_cond_signal(&delay->all->resumed);
    pthread_mutex_unlock(&delay->all->mutex);
    return NULL;
}

static struct vkp_delay *find(vkp_delays *delays, const struct MHD_Connection *connection)
{
    for (int i = 0; i < VKP_DELAYS_MAX; i++) {
        if (delays->places[i].connection == connection)
            return &delays->places[i];
    }
    return NULL;
}

bool vkp_delays_begin(vkp_delays *delays, struct MHD_Connection *connection, vkp_profile *baseline,
                      uint32_t seconds)
{
    struct vkp_delay *delay = find(delays, NULL);
    if (!delay)
        return false;
    pthread_mutex_lock(&delays->mutex);
    *delay = (struct vkp_delay){
        .all = delays,
        .connection = connection,
        .socket =
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd,
        .baseline = baseline,
        .end_ns = vkp_monotonic_ns() + seconds * VKP_SECOND_NS,
    };
    bool begun =
        !delays->is_cancelled && !pthread_create(&delay->thread, NULL, sleep_and_resume, delay);
    delay->is_suspended = begun;
    if (begun)
        MHD_suspend_connection(connection);
    else
        delay->connection = NULL;
    pthread_mutex_unlock(&delays->mutex);
    return begun;
}

vkp_profile *vkp_delays_end(vkp_delays *delays, const struct MHD_Connection *connection)
{
    struct vkp_delay *delay = find(delays, connection);
    if (!delay)
        return NULL;
    pthread_join(delay->thread, NULL);
    delay->connection = NULL;
    return delay->baseline;
}

void vkp_delays_cancel(vkp_delays *delays)
{
    pthread_mutex_lock(&delays->mutex);
    delays->is_cancelled = true;
    for (struct vkp_delay *at = delays->places; at < delays->places + VKP_DELAYS_MAX; at++) {
        while (at->is_suspended) {
            shutdown(at->socket, SHUT_RDWR);
            pthread_cond_wait(&delays->resumed, &delays->mutex);
        }
    }
    pthread_mutex_unlock(&delays->mutex);
}
