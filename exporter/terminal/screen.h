/* The interactive screen of `top`, on ncurses. */
#ifndef VKP_EXPORTER_TERMINAL_SCREEN_H
#define VKP_EXPORTER_TERMINAL_SCREEN_H

#include "exporter/terminal/feed.h"
#include "exporter/terminal/outline.h"

/*
 * Shows a feed that has had its first reading, until the user quits or `count` readings have been
 * shown, unless that is zero. A signal that ends it takes effect once the terminal is restored.
 * False if ncurses does not know the terminal.
 */
bool vkp_screen_run(vkp_feed *feed, const vkp_outline_options *options, uint64_t interval_ns,
                    uint32_t count);

#endif
