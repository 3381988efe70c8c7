/*
 * A tree's sections as rows, with CPU and GPU side by side: by path, and flat by name. It is what
 * the C API's snapshots hold, and what the text and CSV reports print.
 */
#ifndef VKP_PROFILE_LISTING_H
#define VKP_PROFILE_LISTING_H

#include "profile/tree.h"

#include <vkpulse/vkpulse.h>

struct vkp_snapshot {
    const char *app;
    vkp_summary summary;
    struct vkp_rows {
        vkp_section *rows;
        size_t count;
        vkp_map by_path;
    } listings[2]; /* by vkp_listing */
    char *shaders; /* the text report's part on executed instructions, or NULL */
    vkp_arena arena;
};

/*
 * Lists a tree, to which the result keeps no reference. Of the summary it sets what a tree holds:
 * the frames, the time in sections and the timing errors. NULL when out of memory.
 */
vkp_snapshot *vkp_snapshot_create(const vkp_tree *tree, const char *app);
void vkp_snapshot_destroy(vkp_snapshot *snapshot);

/*
 * A tree's sections by name alone, with recursion counted once in a total. In the result,
 * `first_seen_ns` only orders the names as the source first had them. NULL when out of memory.
 */
vkp_tree *vkp_tree_flatten(const vkp_tree *tree);

/* NULL gives zeroes. */
vkp_stats vkp_stats_of(const vkp_timing *timing);

#endif
