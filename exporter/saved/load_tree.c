#include "exporter/saved/load_tree.h"

#include "exporter/formats/json.h"
#include "exporter/formats/json_families.h"

#include <stdlib.h>
#include <sys/param.h>

typedef struct tree_loading {
    vkp_loading *loading;
    vkp_tree *tree;
    bool sums_only;
    vkp_buffer scratch;
    uint64_t buckets[VKP_BUCKET_COUNT]; /* all zero between timings */
} tree_loading;

static vkp_window load_window(vkp_loading *loading, vkp_value *object)
{
    vkp_window window = {0};
    if (!object)
        return window;
    window.calls = vkp_load_count(loading, object, "calls");
    window.total_ns = vkp_load_count(loading, object, "total_ns");
    if (vkp_value_member(object, "frames")) {
        window.frames = vkp_load_small_count(loading, object, "frames");
        window.ns_per_frame = vkp_load_real(loading, object, "ns_per_frame");
        window.calls_per_frame = vkp_load_real(loading, object, "calls_per_frame");
        window.frame_min_ns = vkp_load_count(loading, object, "frame_min_ns");
        window.frame_max_ns = vkp_load_count(loading, object, "frame_max_ns");
    }
    return window;
}

static vkp_histogram load_histogram(tree_loading *state, vkp_value *object, uint64_t calls)
{
    uint32_t first = VKP_BUCKET_COUNT, end = 0;
    bool overflowed = false;
    VKP_FOR_EACH_VALUE (count, object) {
        char *rest;
        long native = strtol(count->key, &rest, 10);
        if (*rest || rest == count->key || native < VKP_BUCKET_NATIVE_OFFSET ||
            native >= VKP_BUCKET_NATIVE_OFFSET + VKP_BUCKET_COUNT)
            vkp_loading_fail(state->loading, "histogram", "has a key that is no bucket's number");
        if (!vkp_loading_check(state->loading, count, "histogram", VKP_VALUE_COUNT))
            break;
        uint32_t bucket = (uint32_t)(native - VKP_BUCKET_NATIVE_OFFSET);
        state->buckets[bucket] += count->count;
        overflowed |= __builtin_sub_overflow(calls, count->count, &calls);
        first = MIN(first, bucket);
        end = MAX(end, bucket + 1);
    }
    if (calls || overflowed)
        vkp_loading_fail(state->loading, "histogram", "does not add up to `calls`");
    return end ? (vkp_histogram){first, end - first, state->buckets + first} : (vkp_histogram){0};
}

static void load_timing(tree_loading *state, vkp_value *object, vkp_node *node)
{
    vkp_loading *loading = state->loading;
    vkp_timing timing = {.calls = vkp_load_count(loading, object, "calls")};
    timing.total_ns = vkp_load_count(loading, object, "total_ns");
    timing.self_ns = vkp_load_count(loading, object, "self_ns");
    if (!state->sums_only) {
        timing.min_ns = vkp_load_count(loading, object, "min_ns");
        timing.max_ns = vkp_load_count(loading, object, "max_ns");
        timing.last_ns = vkp_load_count(loading, object, "last_ns");
        timing.last_end_ns = vkp_load_count(loading, object, "last_end_ns");
        timing.window =
            load_window(loading, vkp_load_optional(loading, object, "window", VKP_VALUE_OBJECT));
        timing.histogram = load_histogram(
            state, vkp_load_required(loading, object, "histogram", VKP_VALUE_OBJECT), timing.calls);
    }
    vkp_tree_add_timing(state->tree, node, &timing);
    if (timing.histogram.length)
        memset(timing.histogram.counts, 0, timing.histogram.length * sizeof *state->buckets);
}

/* A value that a later release has added is absent from an earlier one's file. */
static void load_values(tree_loading *state, vkp_value *object, vkp_node *node)
{
    const char *const *keys = vkp_json_family_of(node->family).value_keys;
    uint64_t *values;
    uint32_t count = 0;
    state->scratch.length = 0;
    for (uint32_t i = 0; keys[i]; i++) {
        vkp_value *value = vkp_load_optional(state->loading, object, keys[i], VKP_VALUE_COUNT);
        vkp_buffer_add(&state->scratch, &(uint64_t){value ? value->count : 0}, sizeof *values);
        count = value ? i + 1 : count;
    }
    vkp_value *rest = vkp_load_optional(state->loading, object, "values", VKP_VALUE_ARRAY);
    vkp_load_counts(state->loading, rest, &state->scratch);
    values = (uint64_t *)state->scratch.data;
    if (rest)
        count = (uint32_t)(state->scratch.length / sizeof *values);
    if (!state->scratch.failed)
        vkp_tree_add_values(state->tree, node, values, count);
}

static void load_blob(tree_loading *state, const char *text, vkp_node *node)
{
    size_t digits = strspn(text, VKP_BASE64_DIGITS), length = strlen(text);
    if (length % 4 || length - digits > 2 || strspn(text + digits, "=") != length - digits ||
        length > UINT32_MAX) {
        vkp_loading_fail(state->loading, "blob", "is not base64");
        return;
    }
    state->scratch.length = 0;
    uint32_t bits = 0;
    for (size_t i = 0; i < digits; i++) {
        static const char alphabet[] = VKP_BASE64_DIGITS;
        bits = bits << 6 | (uint32_t)(strchr(alphabet, text[i]) - alphabet);
        if (i % 4)
            vkp_buffer_add(&state->scratch, &(uint8_t){(uint8_t)(bits >> (6 - i % 4 * 2))}, 1);
    }
    vkp_tree_add_blob(state->tree, node, state->scratch.data, (uint32_t)state->scratch.length);
}

/* NULL on failure. */
static vkp_node *load_node(tree_loading *state, vkp_value *object, vkp_node *parent)
{
    vkp_loading *loading = state->loading;
    const char *name =
        vkp_load_name(loading, object, vkp_is_section_depth(parent->family, parent->depth + 1));
    uint64_t first_seen_ns = vkp_load_count(loading, object, "first_seen_unix_ns");
    uint32_t next_index = state->tree->node_count;
    vkp_node *node =
        name ? vkp_tree_child(state->tree, parent, name, strlen(name), first_seen_ns) : NULL;
    if (!node)
        return NULL;
    if (node->index != next_index)
        vkp_loading_fail(loading, "name", "is also that of a sibling");
    if (node->depth > vkp_family_depth(node->family))
        vkp_loading_fail(loading, "name", "stands deeper than its kind can");
    if (vkp_value_member(object, "calls") || vkp_value_member(object, "total_ns"))
        load_timing(state, object, node);
    load_values(state, object, node);
    const vkp_value *blob = vkp_load_optional(loading, object, "blob", VKP_VALUE_STRING);
    if (blob)
        load_blob(state, blob->text, node);
    return loading->failed ? NULL : node;
}

static void load_children(tree_loading *state, vkp_value *object, const char *key, vkp_node *parent)
{
    const char *place = state->loading->place;
    vkp_value *array = vkp_load_optional(state->loading, object, key, VKP_VALUE_ARRAY);
    VKP_FOR_EACH_VALUE (item, array) {
        vkp_node *node = vkp_loading_check(state->loading, item, key, VKP_VALUE_OBJECT)
                             ? load_node(state, item, parent)
                             : NULL;
        if (!node)
            return;
        load_children(state, item, "children", node);
        state->loading->place = place;
    }
}

vkp_tree *vkp_load_tree(vkp_loading *loading, vkp_value *object, bool sums_only)
{
    tree_loading state = {.loading = loading, .tree = vkp_tree_create(), .sums_only = sums_only};
    for (int family = 0; state.tree && family < VKP_FAMILY_COUNT; family++) {
        const char *key = vkp_json_family_of(family).key;
        vkp_value *timing = NULL;
        if (vkp_family_depth(family))
            load_children(&state, object, key, &state.tree->roots[family]);
        else if ((timing = vkp_load_optional(loading, object, key, VKP_VALUE_OBJECT)))
            load_timing(&state, timing, &state.tree->roots[family]);
    }
    if (!state.tree || state.tree->arena.failed || state.scratch.failed)
        vkp_loading_run_out(loading);
    vkp_buffer_finish(&state.scratch);
    return state.tree;
}
