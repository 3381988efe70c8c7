/*
 * Reads segments and archives into a profile.
 *
 * A reader never writes, deletes or locks, so there may be any number of them, and none can make a
 * program wait. It keeps no state: counters never fall because the files' own totals never do. It
 * trusts nothing that it reads; a file with anything wrong adds nothing, and is counted.
 */
#ifndef VKP_PROFILE_READER_H
#define VKP_PROFILE_READER_H

#include "profile/profile.h"

typedef struct vkp_read_options {
    uint64_t run_id;     /* if not zero, only the descendants of this `vkpulse run` */
    bool with_threads;   /* also a tree for each thread, and the recent and the slowest frames */
    bool with_trace;     /* also each thread's and queue's latest samples */
    bool final_gauges;   /* ended processes keep the windows and gauges that they ended with */
    bool since_reset;    /* timings start at the program's last reset, so they can fall */
    bool is_coarse;      /* only what the text formats of /metrics need; see vkp_profile */
    uint32_t only_track; /* if not zero, only the timings of the thread that has this track now */
} vkp_read_options;

/*
 * Reads every owner's files that this user may read below the folders. A folder that does not exist
 * yet is empty. NULL, with errno set, when memory or descriptors ran out: a partial profile would
 * show counters falling.
 */
vkp_profile *vkp_read_folders(const char *const *folders, size_t folder_count,
                              const vkp_read_options *options);

/* Reads one running process's segment from memory. NULL when out of memory. */
vkp_profile *vkp_read_memory(const void *segment, size_t bytes, const vkp_read_options *options);

/* Adds the timings of the records at `offsets` in this process's segment to a tree's `nodes`. */
bool vkp_read_nodes(const void *segment, const uint32_t *offsets, vkp_node *const *nodes,
                    size_t count, const vkp_read_options *options, vkp_tree *tree);

/*
 * Installs a SIGBUS handler, so that a file which ends too soon, because its owner truncates or
 * corrupts it meanwhile, is rejected and not fatal. A program that reads folders must call this.
 */
void vkp_reader_guard_against_truncation(void);

#endif
