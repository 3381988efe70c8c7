/*
 * What this machine offers Vulkan programs. A child process does the trying, so that a bad driver
 * can neither crash nor hang us.
 */
#ifndef VKP_EXPORTER_CLI_DRIVERS_H
#define VKP_EXPORTER_CLI_DRIVERS_H

#include "exporter/cli/injection.h"
#include "profile/names.h"

#define VKP_PROBE_DEVICES_MAX 16

typedef enum vkp_probe_outcome {
    VKP_PROBE_BROKE, /* it crashed, hung or could not start */
    VKP_PROBE_NO_LOADER,
    VKP_PROBE_NO_DEVICE,
    VKP_PROBE_NO_INSTANCE, /* for another reason than that */
    VKP_PROBE_WORKS
} vkp_probe_outcome;

typedef struct vkp_probe {
    vkp_probe_outcome outcome;
    int result; /* the VkResult of making an instance */
    uint32_t loader_version;
    bool lists_installed_layer;
    uint32_t device_count;
    struct vkp_probed_device {
        vkp_name name;
        bool is_software;
        uint32_t queue_families; /* that draw or compute */
        uint32_t timed_families; /* of those */
        float tick_ns;
    } devices[VKP_PROBE_DEVICES_MAX];
} vkp_probe;

/* With an injection, it also makes a device under that layer, with segments in its folder. */
void vkp_drivers_probe(vkp_probe *probe, const vkp_injection *injection);

/* A sentence that says why no Vulkan program can run, or NULL. */
const char *vkp_drivers_problem(void);

#endif
