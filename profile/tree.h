/*
 * The tree of measurements in private memory: what one thread, process or app has done. See
 * families.h for what its nodes mean. A tree owns all that it points to. Any number of threads may
 * read one that nobody changes.
 */
#ifndef VKP_PROFILE_TREE_H
#define VKP_PROFILE_TREE_H

#include "profile/arena.h"
#include "profile/families.h"
#include "profile/map.h"
#include "profile/timing.h"

typedef struct vkp_node {
    struct vkp_node *parent;
    struct vkp_node *first_child, *last_child, *next_sibling; /* in the order of their making */
    const char *name;                                         /* spelled; empty for a root */
    uint32_t name_length;
    uint32_t index; /* below the tree's node_count, and above its parent's */
    vkp_family family;
    uint32_t depth;         /* 0 for a root */
    uint64_t key;           /* a hash of the family and every name down to here */
    uint64_t first_seen_ns; /* Unix time */
    vkp_timing *timing;     /* NULL if nothing was timed here */
    uint64_t *values;       /* NULL for a gauge whose processes have all ended */
    uint32_t value_count;
    uint32_t blob_bytes;
    const void *blob; /* aligned to 8 bytes; as its program wrote it, so not to be trusted */
} vkp_node;

typedef struct vkp_tree {
    vkp_node roots[VKP_FAMILY_COUNT];
    uint32_t node_count;
    uint32_t family_sizes[VKP_FAMILY_COUNT]; /* roots aside */
    uint64_t latest_name_ns;                 /* no node was first seen later */
    vkp_map nodes_by_key;
    vkp_arena arena; /* `arena.failed`: memory ran out, and the tree lacks something */
} vkp_tree;

/* NULL when out of memory. */
vkp_tree *vkp_tree_create(void);
void vkp_tree_destroy(vkp_tree *tree);

/* The child with this spelled name, or NULL. */
vkp_node *vkp_tree_find(const vkp_tree *tree, const vkp_node *parent, const char *name,
                        size_t length);

/* The same, made if need be. It keeps its earliest `first_seen_ns`. NULL when out of memory. */
vkp_node *vkp_tree_child(vkp_tree *tree, vkp_node *parent, const char *name, size_t length,
                         uint64_t first_seen_ns);

/* The node that stands where `node` stands in another tree, or NULL. */
vkp_node *vkp_tree_find_counterpart(const vkp_tree *tree, const vkp_node *node);

/* The same, made if need be. NULL without memory. */
vkp_node *vkp_tree_counterpart(vkp_tree *tree, const vkp_node *node);

/* These combine numbers with a node's own, values by the family's rule. The first blob stays. */
void vkp_tree_add_timing(vkp_tree *tree, vkp_node *node, const vkp_timing *timing);
void vkp_tree_add_values(vkp_tree *tree, vkp_node *node, const uint64_t *values, uint32_t count);
void vkp_tree_add_blob(vkp_tree *tree, vkp_node *node, const void *blob, uint32_t bytes);

/* Adds all of another tree. */
void vkp_tree_add_tree(vkp_tree *tree, const vkp_tree *other);

/* The node after this one, parents before their children; NULL at the end of `top`'s subtree. */
vkp_node *vkp_node_next(const vkp_node *node, const vkp_node *top);

#define VKP_FOR_EACH_CHILD(child, parent) \
    for (vkp_node * (child) = (parent)->first_child; (child); (child) = (child)->next_sibling)

/* Every node below `top`. */
#define VKP_FOR_EACH_NODE(node, top) \
    for (vkp_node * (node) = (top)->first_child; (node); (node) = vkp_node_next((node), (top)))

static inline uint64_t vkp_node_value(const vkp_node *node, uint32_t index)
{
    return node && index < node->value_count ? node->values[index] : 0;
}

#endif
