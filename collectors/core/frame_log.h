/*
 * The process's latest frame times, and its slowest recent frames with all that happened in them.
 *
 * A slow frame is summed up from the tracks' rings as it ends, again once the GPU's results are in,
 * and a few frames on, for the sections that reach across its end. So sections pay nothing for
 * it, and an ordinary frame pays one comparison. A kept frame counts for half as much every ten
 * minutes, so that start-up does not hold the places for ever.
 */
#ifndef VKP_COLLECTORS_CORE_FRAME_LOG_H
#define VKP_COLLECTORS_CORE_FRAME_LOG_H

#include <stdint.h>

/* Only whoever moves the process's frame clock may call this. */
void vkp_frame_log_add(uint64_t number, uint64_t end_ns, uint64_t duration_ns);

#endif
