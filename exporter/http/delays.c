#include "exporter/http/delays.h"

#include <sys/socket.h>

void vkp_delays_init(vkp_delays *delays)
{
    *delays = (vkp_delays){.mutex = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
}

static void *sleep_and_resume(void *user)
{
    struct vkp_delay *delay = user;
    vkp_delays *all = delay->all;
    pthread_mutex_lock(&all->mutex);
    while (!all->is_cancelled &&
           !pthread_cond_clockwait(&all->changed, &all->mutex, CLOCK_MONOTONIC, &delay->end))
        continue;
    /* An early answer would pass for one that covers all the seconds. */
    if (all->is_cancelled)
        shutdown(MHD_get_connection_info(delay->connection, MHD_CONNECTION_INFO_CONNECTION_FD)
                     ->connect_fd,
                 SHUT_RDWR);
    MHD_resume_connection(delay->connection);
    all->sleeping_count--;
    pthread_cond_broadcast(&all->changed);
    pthread_mutex_unlock(&all->mutex);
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
    *delay = (struct vkp_delay){.all = delays, .connection = connection, .baseline = baseline};
    clock_gettime(CLOCK_MONOTONIC, &delay->end);
    delay->end.tv_sec += seconds;

    pthread_mutex_lock(&delays->mutex);
    bool begun =
        !delays->is_cancelled && !pthread_create(&delay->thread, NULL, sleep_and_resume, delay);
    if (begun) {
        MHD_suspend_connection(connection);
        delays->sleeping_count++;
    } else {
        delay->connection = NULL;
    }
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
    pthread_cond_broadcast(&delays->changed);
    while (delays->sleeping_count)
        pthread_cond_wait(&delays->changed, &delays->mutex);
    pthread_mutex_unlock(&delays->mutex);
}
