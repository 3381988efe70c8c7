/*
 * Keeps a profile within a number of series, for each app and for all together.
 *
 * Both limits admit names in the order in which they were first seen, which the segments store. So
 * a name never moves into or out of `(other)` later, unless an app expires.
 */
#ifndef VKP_EXPORTER_REGISTRY_SERIES_LIMIT_H
#define VKP_EXPORTER_REGISTRY_SERIES_LIMIT_H

#include "exporter/registry/health.h"
#include "profile/profile.h"

/* Zero stands for no limit. */
typedef struct vkp_series_limits {
    uint32_t app;
    uint32_t total;
} vkp_series_limits;

/* Replaces each zero by its default. The default for all apps never holds back one app alone. */
vkp_series_limits vkp_series_limits_with_defaults(vkp_series_limits limits);

/* Sums the excess under `(other)`, and notes in `health` how much. False when out of memory. */
bool vkp_series_limit(vkp_profile *profile, const vkp_series_limits *limits, vkp_health *health);

#endif
