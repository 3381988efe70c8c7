/* --report and --report-every: the files that a command writes at its end, and meanwhile. */
#ifndef VKP_EXPORTER_CLI_REPORTER_H
#define VKP_EXPORTER_CLI_REPORTER_H

#include "exporter/cli/report_file.h"

#include <pthread.h>
#include <semaphore.h>

#define VKP_REPORTS_MAX 32

/* Zeroed, it has no reports. */
typedef struct vkp_reporter {
    const char *paths[VKP_REPORTS_MAX];
    size_t count;
    uint64_t period_ns; /* zero for reports at the end only */

    vkp_registry *registry;
    sem_t stopping;
    pthread_t thread;
    bool has_thread;
} vkp_reporter;

/* These take the two flags from `optarg`, and then check that they fit. They exit if not. */
void vkp_reporter_add_path(vkp_reporter *reporter, const vkp_command *command);
void vkp_reporter_set_period(vkp_reporter *reporter, const vkp_command *command);
void vkp_reporter_check(const vkp_reporter *reporter, const vkp_command *command);

/* Rewrites the files on a thread, if there is a period. Stopping does not wait for it to pass. */
void vkp_reporter_start(vkp_reporter *reporter, vkp_registry *registry);
void vkp_reporter_stop(vkp_reporter *reporter);

/* A reading with all that the reports need, or NULL. */
vkp_profile *vkp_reporter_read(const vkp_reporter *reporter, vkp_registry *registry);

/*
 * Writes the last reports, from one reading, so that they agree. Says why, if any is not written.
 */
bool vkp_reporter_write(const vkp_reporter *reporter, const vkp_profile *profile);

#endif
