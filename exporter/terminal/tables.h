/* Whole profiles as tables. */
#ifndef VKP_EXPORTER_TERMINAL_TABLES_H
#define VKP_EXPORTER_TERMINAL_TABLES_H

#include "exporter/terminal/outline.h"
#include "exporter/terminal/style.h"

#define VKP_NOTHING_MEASURED \
    "No program has been measured. Start one with VKPULSE=1 or `vkpulse run`."

/* Every app, each followed by so many of its slowest frames. */
void vkp_print_profile(vkp_page *page, const vkp_profile *profile,
                       const vkp_outline_options *options, uint32_t slow_frame_count);

/* What `run` ends with: the costliest few of each kind, in the apps that ran longest. */
void vkp_print_summary(vkp_page *page, const vkp_profile *profile);

#endif
