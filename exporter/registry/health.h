/* What the exporter knows about itself and about the process that it runs in. */
#ifndef VKP_EXPORTER_REGISTRY_HEALTH_H
#define VKP_EXPORTER_REGISTRY_HEALTH_H

#include <stdint.h>

enum {
    VKP_OWN_SCRAPES,
    VKP_OWN_LAST_SCRAPE_NS,
    VKP_OWN_LAST_SERIES,
    /* The rest come from /proc. */
    VKP_OWN_CPU_NS,
    VKP_OWN_MAX_DESCRIPTORS,
    VKP_OWN_OPEN_DESCRIPTORS,
    VKP_OWN_RESIDENT_BYTES,
    VKP_OWN_VIRTUAL_BYTES,
    VKP_OWN_STARTED_UNIX_NS,
    VKP_OWN_VALUES
};

typedef struct vkp_health {
    uint64_t values[VKP_OWN_VALUES];
    uint32_t value_count; /* how many are known */
    uint64_t limited_in_apps;
    uint64_t limited_in_total;
} vkp_health;

/* Sets the values that come from /proc, if it can be read, and `value_count`. */
void vkp_health_read_process(vkp_health *health);

#endif
