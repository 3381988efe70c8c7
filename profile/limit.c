#include "profile/limit.h"

#include "profile/names.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    MANY_CHILDREN = 64,
    LATE_CHILDREN_MAX = 256
};

bool vkp_limit_admit(uint32_t *used, uint32_t limit, vkp_children *siblings, const char *name)
{
    if (*used >= limit)
        return false;
    if (*used >= limit / 2) {
        /* Under a small limit, one parent must not take the whole second half either. */
        uint32_t share = MAX(limit / 8, 4);
        bool numbered = strpbrk(name, "0123456789");
        if (siblings->late_count >= MIN(share, LATE_CHILDREN_MAX) ||
            (numbered && siblings->count >= MIN(share, MANY_CHILDREN)))
            return false;
        siblings->late_count++;
    }
    siblings->count++;
    ++*used;
    return true;
}

bool vkp_limit_allows_other(vkp_family family, uint32_t parent_depth, const char *parent_name)
{
    return !vkp_is_section_depth(family, parent_depth) || strcmp(parent_name, VKP_NAME_OTHER) != 0;
}

/* Where a node of the original went. */
typedef struct placement {
    const vkp_node *original;
    uint64_t first_seen_ns; /* never before its parent's */
    vkp_node *copy;
    bool absorbed; /* `copy` is an ancestor's, and takes only the self time */
} placement;

typedef struct limiter {
    vkp_tree *tree;
    const uint32_t *limits; /* or NULL, and then the time decides */
    uint64_t until_unix_ns;
    uint64_t omit_after_unix_ns, omit_until_unix_ns;
    uint32_t used[VKP_FAMILY_COUNT];
    vkp_children *children; /* by index in the copy */
    uint64_t refused;
} limiter;

static int by_first_seen(const void *left, const void *right)
{
    const placement *a = *(placement *const *)left, *b = *(placement *const *)right;
    if (a->first_seen_ns != b->first_seen_ns)
        return a->first_seen_ns < b->first_seen_ns ? -1 : 1;
    if (a->original->depth != b->original->depth)
        return a->original->depth < b->original->depth ? -1 : 1;
    return a->original->key < b->original->key ? -1 : a->original->key > b->original->key;
}

static bool admit(limiter *state, const placement *at, const vkp_node *under)
{
    vkp_family family = at->original->family;
    if (!state->limits)
        return at->first_seen_ns <= state->until_unix_ns;
    return vkp_limit_admit(&state->used[family], state->limits[family],
                           &state->children[under->index], at->original->name);
}

static void place(limiter *state, placement *at, const placement *parent)
{
    const vkp_node *node = at->original;
    bool is_omitted = node->first_seen_ns > state->omit_after_unix_ns &&
                      node->first_seen_ns <= state->omit_until_unix_ns;
    vkp_node *under = is_omitted ? NULL : parent->copy;
    at->copy = under;
    at->absorbed = true;
    if (!under || parent->absorbed)
        return;

    const char *name = node->name;
    bool is_other = !strcmp(name, VKP_NAME_OTHER);
    if (!is_other && !vkp_tree_find(state->tree, under, name, node->name_length) &&
        !admit(state, at, under)) {
        state->refused++;
        if (node->blob) {
            at->copy = NULL;
            return;
        }
        name = VKP_NAME_OTHER;
        is_other = true;
    }
    if (is_other && !vkp_limit_allows_other(node->family, under->depth, under->name))
        return;
    at->copy = vkp_tree_child(state->tree, under, name, strlen(name), node->first_seen_ns);
    at->absorbed = false;
}

static void copy_numbers(vkp_tree *tree, const placement *at)
{
    const vkp_node *node = at->original;
    if (!at->copy)
        return;
    if (at->absorbed) {
        if (node->timing)
            vkp_tree_add_timing(tree, at->copy, &(vkp_timing){.self_ns = node->timing->self_ns});
        return;
    }
    if (node->timing)
        vkp_tree_add_timing(tree, at->copy, node->timing);
    vkp_tree_add_values(tree, at->copy, node->values, node->value_count);
    vkp_tree_add_blob(tree, at->copy, node->blob, node->blob_bytes);
}

static void copy_tree(limiter *state, const vkp_tree *tree, placement *places, placement **order)
{
    size_t count = 0;
    for (int family = 0; family < VKP_FAMILY_COUNT; family++) {
        const vkp_node *root = &tree->roots[family];
        places[family] = (placement){.original = root, .copy = &state->tree->roots[family]};
        copy_numbers(state->tree, &places[family]);
        VKP_FOR_EACH_NODE (node, root) {
            uint64_t seen = MAX(node->first_seen_ns, places[node->parent->index].first_seen_ns);
            places[node->index] = (placement){.original = node, .first_seen_ns = seen};
            order[count++] = &places[node->index];
        }
    }
    qsort(order, count, sizeof *order, by_first_seen);
    for (size_t i = 0; i < count; i++) {
        place(state, order[i], &places[order[i]->original->parent->index]);
        copy_numbers(state->tree, order[i]);
    }
}

static vkp_tree *limit(const vkp_tree *tree, limiter state, uint64_t *refused)
{
    state.tree = vkp_tree_create();
    state.children = calloc(tree->node_count, sizeof *state.children);
    placement *places = calloc(tree->node_count, sizeof *places);
    placement **order = calloc(tree->node_count, sizeof *order);
    bool ready = state.tree && state.children && places && order;
    if (ready)
        copy_tree(&state, tree, places, order);
    free(order);
    free(places);
    free(state.children);
    if (!ready || state.tree->arena.failed) {
        vkp_tree_destroy(state.tree);
        return NULL;
    }
    if (refused)
        *refused += state.refused;
    return state.tree;
}

vkp_tree *vkp_tree_limit(const vkp_tree *tree, const uint32_t limits[VKP_FAMILY_COUNT],
                         uint64_t *refused)
{
    return limit(tree, (limiter){.limits = limits}, refused);
}

vkp_tree *vkp_tree_limit_until(const vkp_tree *tree, uint64_t until_unix_ns, uint64_t *refused)
{
    return limit(tree, (limiter){.until_unix_ns = until_unix_ns}, refused);
}

vkp_tree *vkp_tree_omit_between(const vkp_tree *tree, uint64_t after_unix_ns,
                                uint64_t until_unix_ns)
{
    limiter state = {.until_unix_ns = UINT64_MAX,
                     .omit_after_unix_ns = after_unix_ns,
                     .omit_until_unix_ns = until_unix_ns};
    return limit(tree, state, NULL);
}
