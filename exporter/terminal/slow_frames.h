/* An app's slowest frames, each with what took longer in it than in the other frames. */
#ifndef VKP_EXPORTER_TERMINAL_SLOW_FRAMES_H
#define VKP_EXPORTER_TERMINAL_SLOW_FRAMES_H

#include "exporter/terminal/style.h"
#include "profile/profile.h"

/* At most `count` of them, from all its processes, with at most `cause_count` lines below each. */
void vkp_print_slow_frames(vkp_page *page, const vkp_app *app, uint32_t count,
                           uint32_t cause_count);

#endif
