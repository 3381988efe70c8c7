/*
 * The limit on the series of all apps together.
 *
 * Apps and names take room in the order in which they were first seen, so until an app expires all
 * exporters decide alike, from the segments alone. An expiry would then make `(other)` fall in two
 * ways: names would leave it for the room that is freed, and an app in it would take its counts
 * along. The segments cannot tell of an app that is gone, so this is the one thing that an exporter
 * remembers. Freed room goes to newcomers only, and `(other)` keeps what has expired in it.
 */
#ifndef VKP_EXPORTER_REGISTRY_TOTAL_LIMIT_H
#define VKP_EXPORTER_REGISTRY_TOTAL_LIMIT_H

#include "profile/profile.h"

/* The most series that each thing can lead to, those of its `(other)` included. */
typedef struct vkp_series_costs {
    uint32_t name[VKP_FAMILY_COUNT];
    uint32_t app; /* without any name */
    uint32_t exporter;
} vkp_series_costs;

/* Zeroed, it remembers nothing. */
typedef struct vkp_admissions {
    vkp_map verdicts;          /* on each app and name of the last reading */
    struct vkp_late_app *late; /* what each app has given to `(other)`, the latest first */
    bool has_late_apps;        /* so that their histograms are kept, readings must not be coarse */
} vkp_admissions;

void vkp_admissions_finish(vkp_admissions *admissions);

/* `refused` rises by the apps and names that are under `(other)`. False when out of memory. */
bool vkp_total_limit(vkp_profile *profile, const vkp_series_costs *cost, uint64_t limit,
                     vkp_admissions *admissions, uint64_t *refused);

#endif
