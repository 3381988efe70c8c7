#include "exporter/cli/reporter.h"

#include "profile/clock.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

void vkp_reporter_add_path(vkp_reporter *reporter, const vkp_command *command)
{
    vkp_report_file_check(command, optarg);
    if (reporter->count == VKP_REPORTS_MAX)
        vkp_usage_error(command, "--report may be given at most %d times", VKP_REPORTS_MAX);
    reporter->paths[reporter->count++] = optarg;
}

void vkp_reporter_set_period(vkp_reporter *reporter, const vkp_command *command)
{
    reporter->period_ns = vkp_flag_seconds_ns(command, "--report-every", 0.1);
}

void vkp_reporter_check(const vkp_reporter *reporter, const vkp_command *command)
{
    if (reporter->period_ns && !reporter->count)
        vkp_usage_error(command, "--report-every needs a --report FILE to rewrite");
}

vkp_profile *vkp_reporter_read(const vkp_reporter *reporter, vkp_registry *registry)
{
    unsigned needs = VKP_NEEDS_THREADS;
    for (size_t i = 0; i < reporter->count; i++)
        needs |= vkp_format_for_file(reporter->paths[i])->needs & VKP_NEEDS_TRACE;
    return registry ? vkp_registry_read(registry, needs, NULL) : NULL;
}

bool vkp_reporter_write(const vkp_reporter *reporter, const vkp_profile *profile)
{
    bool written = profile || !reporter->count;
    if (!written)
        vkp_complain("cannot read the segments, so no report is written");
    uint32_t missed = profile ? profile->rejected[VKP_REJECTED_TOO_MANY] +
                                    profile->rejected[VKP_REJECTED_CHANGING]
                              : 0;
    if (missed)
        vkp_complain("%u segments were too many or too busy to read; their numbers are missing",
                     missed);
    for (size_t i = 0; profile && i < reporter->count; i++)
        written &= vkp_report_file_write(reporter->paths[i], profile);
    return written;
}

/* A pipe cannot be rewritten and may block, so it gets the last report only. */
static bool is_stream(const char *path)
{
    struct stat status;
    return !stat(path, &status) && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
}

/* A failure is told once, and again only after the file has been written in between. */
static void rewrite(const vkp_reporter *reporter, bool is_failing[VKP_REPORTS_MAX])
{
    vkp_profile *profile = vkp_reporter_read(reporter, reporter->registry);
    for (size_t i = 0; profile && i < reporter->count; i++) {
        const char *path = reporter->paths[i];
        if (!is_stream(path))
            is_failing[i] =
                !(is_failing[i] ? vkp_report_file_try : vkp_report_file_write)(path, profile);
    }
    vkp_profile_destroy(profile);
}

static void *keep_rewriting(void *user)
{
    vkp_reporter *reporter = user;
    bool is_failing[VKP_REPORTS_MAX] = {0};
    for (;;) {
        struct timespec due = vkp_timespec_of(vkp_monotonic_ns() + reporter->period_ns);
        if (!TEMP_FAILURE_RETRY(sem_clockwait(&reporter->stopping, CLOCK_MONOTONIC, &due)))
            return NULL;
        rewrite(reporter, is_failing);
    }
}

void vkp_reporter_start(vkp_reporter *reporter, vkp_registry *registry)
{
    if (!reporter->period_ns || !registry)
        return;
    reporter->registry = registry;
    sem_init(&reporter->stopping, 0, 0);
    errno = pthread_create(&reporter->thread, NULL, keep_rewriting, reporter);
    reporter->has_thread = !errno;
    if (errno)
        vkp_complain("cannot start a thread: %m; reports are written at the end only");
}

void vkp_reporter_stop(vkp_reporter *reporter)
{
    if (!reporter->has_thread)
        return;
    sem_post(&reporter->stopping);
    pthread_join(reporter->thread, NULL);
    reporter->has_thread = false;
}
