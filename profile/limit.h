/*
 * Which names get a node of their own, and which join `(other)`.
 *
 * Segments, archives and the exporter all apply this one rule to names in the order in which they
 * were first seen, so a decision never changes afterwards. The first half of a family's limit is
 * open to any name. The second half is kept from names that breed: a parent that has many children
 * takes no more with a digit in them (a frame number, an address), and only so many others.
 */
#ifndef VKP_PROFILE_LIMIT_H
#define VKP_PROFILE_LIMIT_H

#include "profile/tree.h"

typedef struct vkp_children {
    uint32_t count;
    uint32_t late_count; /* those admitted in the second half */
} vkp_children;

/* Whether a new child is admitted while `used` of `limit` are taken; if so, both counts rise. */
bool vkp_limit_admit(uint32_t *used, uint32_t limit, vkp_children *siblings, const char *name);

/*
 * Whether a parent may have an `(other)`, which counts against no limit. All may but a section that
 * is `(other)` itself: what it has no room for stays in its self time.
 */
bool vkp_limit_allows_other(vkp_family family, uint32_t parent_depth, const char *parent_name);

/*
 * A copy of a tree with at most `limits[family]` names in each family, and the rest summed under
 * `(other)`. A node with a blob cannot be summed, so past the limit it is left out.
 * `refused`, unless NULL, rises by the names that lost their node. NULL when out of memory.
 */
vkp_tree *vkp_tree_limit(const vkp_tree *tree, const uint32_t limits[VKP_FAMILY_COUNT],
                         uint64_t *refused);

/* The same with no limit but a time: every name that was first seen after it loses its node. */
vkp_tree *vkp_tree_limit_until(const vkp_tree *tree, uint64_t until_unix_ns, uint64_t *refused);

/* A copy that leaves out the names that were first seen after one time and up to another. */
vkp_tree *vkp_tree_omit_between(const vkp_tree *tree, uint64_t after_unix_ns,
                                uint64_t until_unix_ns);

#endif
