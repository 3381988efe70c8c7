/*
 * A thread for the chores of profile/tidy.h, which ends when they are done. It is not the
 * background thread, because it needs descriptors of its own: the program may close all that it has
 * and open others under their numbers, or fork and so keep our locks.
 */
#ifndef VKP_COLLECTORS_CORE_TIDIER_H
#define VKP_COLLECTORS_CORE_TIDIER_H

#include "profile/tidy.h"

/* Once in a process. The chores have static storage. */
void vkp_tidier_start(vkp_chores *chores);

/* Also called at exit, or a program that is shorter than its chores would never get them done. */
void vkp_tidier_await(void);

#endif
