/* vkp_report_every: a job of the background thread, which no exit waits for. */
#include "collectors/core/background.h"
#include "collectors/core/process.h"
#include "profile/descriptors.h"
#include "profile/lock.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <vkpulse/vkpulse.h>

#define TICK_NS (VKP_SECOND_NS / 20)
#define SECONDS_MIN 0.1
#define SECONDS_MAX 1e9

/* The lock is held through a write, so no file changes after a call that ends its reports. */
static struct {
    pthread_mutex_t lock;
    char path[PATH_MAX]; /* absolute, since the program may change its working folder */
    uint64_t period_ns;  /* zero for no reports */
    uint64_t due_ns;
} periodic = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* A child would overwrite its parent's report. */
static void forget(void)
{
    periodic.lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    periodic.period_ns = 0;
}

__attribute__((constructor)) static void on_load(void)
{
    vkp_process_at_fork(forget);
}

/* A pipe or a device could hold up the thread, which has other work. */
static bool write_report(const char *path)
{
    struct stat status;
    if (!stat(path, &status) && !S_ISREG(status.st_mode)) {
        errno = S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
        return false;
    }
    vkp_snapshot *snapshot = vkp_snapshot_take(VKP_ALL_THREADS);
    bool written = vkp_report_file(snapshot, VKP_REPORT_TEXT, path);
    int error = errno;
    vkp_snapshot_free(snapshot);
    errno = error;
    return written;
}

/* The background thread needs the program's descriptors, for the segment and for warnings. */
static void *write_apart(void *error)
{
    vkp_descriptors_set_apart(-1);
    *(int *)error = write_report(periodic.path) ? 0 : errno;
    return NULL;
}

static bool write_on_a_thread(void)
{
    pthread_t writer;
    int write_error = 0, error = pthread_create(&writer, NULL, write_apart, &write_error);
    if (!error)
        pthread_join(writer, NULL);
    errno = error ? error : write_error;
    return !errno;
}

static bool tick(void)
{
    vkp_lock(&periodic.lock);
    bool is_on = periodic.period_ns;
    if (is_on && vkp_monotonic_ns() >= periodic.due_ns) {
        periodic.due_ns = vkp_monotonic_ns() + periodic.period_ns - TICK_NS / 2;
        if (!write_on_a_thread())
            VKP_WARN_ONCE("cannot write the report %s: %m", periodic.path);
    }
    vkp_unlock(&periodic.lock);
    return is_on;
}

static bool start(const char *path, double seconds)
{
    static vkp_job job = {.run = tick, .period_ns = TICK_NS};
    char absolute[PATH_MAX];
    if (!write_report(path) || !realpath(path, absolute))
        return false;
    memcpy(periodic.path, absolute, strlen(absolute) + 1);
    periodic.period_ns = (uint64_t)(seconds * VKP_SECOND_NS);
    periodic.due_ns = vkp_monotonic_ns() + periodic.period_ns;
    vkp_job_wake(&job);
    return true;
}

bool vkp_report_every(const char *path, double seconds)
{
    if (path && !(seconds >= SECONDS_MIN && seconds <= SECONDS_MAX)) {
        errno = EINVAL;
        return false;
    }
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    vkp_lock(&periodic.lock);
    bool is_done = !path || start(path, seconds);
    if (!path)
        periodic.period_ns = 0;
    vkp_unlock(&periodic.lock);
    pthread_setcancelstate(cancel_state, NULL);
    return is_done;
}
