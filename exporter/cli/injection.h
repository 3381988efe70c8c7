/*
 * Getting this installation's layer and library into a program, with nothing installed system-wide.
 *
 * A private folder holds an implicit layer's manifest, since implicit layers stand above those that
 * the user asks for, and a link to our libvkpulse. The environment puts that folder first in the
 * searches of Vulkan's loader and of the dynamic linker, and keeps the rest of each.
 */
#ifndef VKP_EXPORTER_CLI_INJECTION_H
#define VKP_EXPORTER_CLI_INJECTION_H

#include <limits.h>
#include <stdbool.h>

#define VKP_INSTALLED_LAYER "VK_LAYER_VKPULSE_profiler"

typedef struct vkp_injection {
    char folder[PATH_MAX]; /* empty if it could not be made */
    char layer_name[64];
    bool is_ready;
} vkp_injection;

/* If something fails this says so, and the program can run without the layer. */
void vkp_injection_init(vkp_injection *injection);

/* Removes the folder with all that is in it. */
void vkp_injection_finish(vkp_injection *injection);

/* Changes this process's environment. */
void vkp_injection_apply(const vkp_injection *injection);

/* Sets a variable to `first`, the separator and `second`, or to whichever is not NULL or empty. */
void vkp_environment_join(const char *name, const char *first, char separator, const char *second);

#endif
