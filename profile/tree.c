#include "profile/tree.h"

#include "profile/names.h"

#include <stdlib.h>

vkp_tree *vkp_tree_create(void)
{
    vkp_tree *tree = calloc(1, sizeof *tree);
    if (!tree)
        return NULL;
    for (uint32_t family = 0; family < VKP_FAMILY_COUNT; family++) {
        tree->roots[family] =
            (vkp_node){.name = "", .index = family, .family = family, .key = family};
    }
    tree->node_count = VKP_FAMILY_COUNT;
    return tree;
}

void vkp_tree_destroy(vkp_tree *tree)
{
    if (!tree)
        return;
    vkp_map_finish(&tree->nodes_by_key);
    vkp_arena_finish(&tree->arena);
    free(tree);
}

static vkp_node *find_by_key(const vkp_tree *tree, uint64_t key)
{
    return (vkp_node *)(uintptr_t)vkp_map_get(&tree->nodes_by_key, key);
}

vkp_node *vkp_tree_find(const vkp_tree *tree, const vkp_node *parent, const char *name,
                        size_t length)
{
    return find_by_key(tree, vkp_hash(name, length, parent->key));
}

vkp_node *vkp_tree_child(vkp_tree *tree, vkp_node *parent, const char *name, size_t length,
                         uint64_t first_seen_ns)
{
    uint64_t key = vkp_hash(name, length, parent->key);
    vkp_node *node = find_by_key(tree, key);
    if (node) {
        if (first_seen_ns < node->first_seen_ns)
            node->first_seen_ns = first_seen_ns;
        return node;
    }

    node = vkp_arena_allocate(&tree->arena, sizeof *node + length + 1);
    if (!node || !vkp_map_put(&tree->nodes_by_key, key, (uintptr_t)node)) {
        tree->arena.failed = true;
        return NULL;
    }
    node->parent = parent;
    node->name = memcpy(node + 1, name, length);
    node->name_length = (uint32_t)length;
    node->index = tree->node_count++;
    node->family = parent->family;
    node->depth = parent->depth + 1;
    node->key = key;
    node->first_seen_ns = first_seen_ns;
    *(parent->last_child ? &parent->last_child->next_sibling : &parent->first_child) = node;
    parent->last_child = node;
    tree->family_sizes[node->family]++;
    if (first_seen_ns > tree->latest_name_ns)
        tree->latest_name_ns = first_seen_ns;
    return node;
}

vkp_node *vkp_tree_find_counterpart(const vkp_tree *tree, const vkp_node *node)
{
    return node->parent ? find_by_key(tree, node->key) : (vkp_node *)&tree->roots[node->family];
}

vkp_node *vkp_tree_counterpart(vkp_tree *tree, const vkp_node *node)
{
    vkp_node *found = vkp_tree_find_counterpart(tree, node);
    vkp_node *parent = found ? NULL : vkp_tree_counterpart(tree, node->parent);
    return parent ? vkp_tree_child(tree, parent, node->name, node->name_length, node->first_seen_ns)
                  : found;
}

void vkp_tree_add_timing(vkp_tree *tree, vkp_node *node, const vkp_timing *timing)
{
    if (!node->timing)
        node->timing = vkp_arena_allocate(&tree->arena, sizeof *node->timing);
    if (node->timing)
        vkp_timing_merge(node->timing, timing, &tree->arena);
}

static uint64_t combine(vkp_merge_rule rule, uint64_t ours, uint64_t theirs)
{
    switch (rule) {
    case VKP_GAUGE_MAX:
        return theirs > ours ? theirs : ours;
    case VKP_GAUGE_OLDEST:
        return theirs && (!ours || theirs < ours) ? theirs : ours;
    default:
        return ours + theirs;
    }
}

void vkp_tree_add_values(vkp_tree *tree, vkp_node *node, const uint64_t *values, uint32_t count)
{
    if (count > node->value_count) {
        uint64_t *grown = vkp_arena_allocate(&tree->arena, count * sizeof *grown);
        if (!grown)
            return;
        if (node->values)
            memcpy(grown, node->values, node->value_count * sizeof *grown);
        node->values = grown;
        node->value_count = count;
    }
    for (uint32_t i = 0; i < count; i++)
        node->values[i] = combine(vkp_families[node->family].rule, node->values[i], values[i]);
}

void vkp_tree_add_blob(vkp_tree *tree, vkp_node *node, const void *blob, uint32_t bytes)
{
    if (node->blob || !bytes)
        return;
    node->blob = vkp_arena_copy(&tree->arena, blob, bytes);
    node->blob_bytes = node->blob ? bytes : 0;
}

static void add_subtree(vkp_tree *tree, vkp_node *node, const vkp_node *other)
{
    if (other->timing)
        vkp_tree_add_timing(tree, node, other->timing);
    vkp_tree_add_values(tree, node, other->values, other->value_count);
    vkp_tree_add_blob(tree, node, other->blob, other->blob_bytes);
    VKP_FOR_EACH_CHILD (child, other) {
        vkp_node *own =
            vkp_tree_child(tree, node, child->name, child->name_length, child->first_seen_ns);
        if (own)
            add_subtree(tree, own, child);
    }
}

void vkp_tree_add_tree(vkp_tree *tree, const vkp_tree *other)
{
    for (int family = 0; family < VKP_FAMILY_COUNT; family++)
        add_subtree(tree, &tree->roots[family], &other->roots[family]);
}

vkp_node *vkp_node_next(const vkp_node *node, const vkp_node *top)
{
    if (node->first_child)
        return node->first_child;
    while (node != top && !node->next_sibling)
        node = node->parent;
    return node == top ? NULL : node->next_sibling;
}
