/*
 * The limit on the series of all apps together.
 *
 * Apps and names take room in the order in which they were first seen, and the room closes to all
 * at one moment. That moment follows from the segments alone, so every exporter finds the same one,
 * before and after a restart. Only an app's expiry moves it.
 */
#ifndef VKP_EXPORTER_REGISTRY_TOTAL_LIMIT_H
#define VKP_EXPORTER_REGISTRY_TOTAL_LIMIT_H

#include "profile/profile.h"

/* The most series that each thing can lead to, those of its `(other)` included. */
typedef struct vkp_series_costs {
    uint32_t name[VKP_FAMILY_COUNT];
    uint32_t app;      /* without any name */
    uint64_t full_app; /* with all the names that its own limit admits */
    uint32_t exporter;
} vkp_series_costs;

/*
 * `refused` rises by the apps and names that are under `(other)`. If the names of a process that
 * was too busy to read could move the moment, every app `lacks_a_process`. False when out of
 * memory.
 */
bool vkp_total_limit(vkp_profile *profile, const vkp_series_costs *cost, uint64_t limit,
                     uint64_t *refused);

#endif
