/*
 * The registry: where servers and reports get their profiles. It reads from a source, sums
 * processes into apps, applies the limits on series, and keeps the exporter's own numbers.
 *
 * Any thread may use it. One mutex makes readings take turns, so a later one never shows less than
 * an earlier one. It keeps no totals, so losing it loses nothing, and it does no work until it is
 * asked.
 */
#ifndef VKP_EXPORTER_REGISTRY_REGISTRY_H
#define VKP_EXPORTER_REGISTRY_REGISTRY_H

#include "exporter/registry/series_limit.h"
#include "profile/reader.h"

typedef struct vkp_registry_options {
    /* The source is this function if it is set, else the folders, which the caller keeps. */
    vkp_profile *(*read)(const vkp_read_options *options);
    const char *const *folders;
    size_t folder_count;
    vkp_read_options reading;
    vkp_series_limits limits;
} vkp_registry_options;

/* What a format needs of a profile. */
enum {
    VKP_NEEDS_THREADS = 1,
    VKP_NEEDS_LIMITS = 2, /* it becomes series in somebody's database */
    VKP_NEEDS_TRACE = 4,  /* never with limits: events point into the trees as they were read */
    VKP_NEEDS_LESS = 8    /* a coarse profile will do */
};

typedef struct vkp_registry vkp_registry;

/* NULL when out of memory. */
vkp_registry *vkp_registry_create(const vkp_registry_options *options);
void vkp_registry_destroy(vkp_registry *registry);

/* A new profile, for the caller to destroy, or NULL with errno set. `health` may be NULL. */
vkp_profile *vkp_registry_read(vkp_registry *registry, unsigned needs, vkp_health *health);

void vkp_registry_note_scrape(vkp_registry *registry, uint64_t duration_ns, uint64_t series);

#endif
