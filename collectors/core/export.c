/* What libvkpulse-serve needs of this library. They share private types, and so must be twins. */
#include "collectors/core/process.h"

#include <vkpulse/serve.h>

/* The server's thread must not be the one to make the segment: its descriptors are its own. */
static bool attach(void)
{
    vkp_process_segment();
    return vkp_process_is_enabled();
}

const vkp_exports_ *vkp_export_(const char *version)
{
    static const vkp_exports_ exports = {attach, vkp_process_read, vkp_warn};
    if (!strcmp(version, VKP_VERSION))
        return &exports;
    vkp_warn("libvkpulse-serve %s cannot serve libvkpulse " VKP_VERSION, version);
    return NULL;
}
