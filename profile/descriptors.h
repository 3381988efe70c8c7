/*
 * A program may close every descriptor at any time, and open its own under the same numbers. So a
 * thread of ours that uses any has a table of its own, which a forked child does not inherit
 * either. Such a thread may not open a file as a stream: the program's fflush(NULL) or exit() would
 * flush that to the same number in the program's table.
 */
#ifndef VKP_PROFILE_DESCRIPTORS_H
#define VKP_PROFILE_DESCRIPTORS_H

#include <stdbool.h>

/*
 * Gives the calling thread, and those that it starts, a table that holds only `kept`, or nothing
 * for -1. The program's copy stays open. False if the table is still shared, as before Linux 5.9.
 */
bool vkp_descriptors_set_apart(int kept);

#endif
