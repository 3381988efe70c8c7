#include "exporter/formats/formats.h"
#include "exporter/saved/load.h"
#include "tests/fuzz/cli/loader_fuzzer.h"
#include "tests/unit/cli/made_up.h"

#include <stdio.h>

static uint64_t seed = 1;

static uint64_t any(uint64_t bound)
{
    return test_random(&seed, bound);
}

/* Beyond what a double holds. */
static uint64_t any_large(void)
{
    return any(1 << 30) << 32 | any(1 << 30);
}

static void invent_timing(vkp_tree *tree, vkp_node *node, bool sums_only)
{
    if (sums_only) {
        vkp_tree_add_timing(tree, node,
                            &(vkp_timing){.calls = 2, .total_ns = any(999), .self_ns = 7});
        return;
    }
    for (uint64_t calls = 1 + any(5); calls--;)
        add_call(tree, node, any(UINT64_C(1) << any(31)));
    node->timing->self_ns /= 3;
    node->timing->last_end_ns = any_large();
    node->timing->window = any(2) ? (vkp_window){.calls = 3, .total_ns = any(999)}
                                  : (vkp_window){9, 8, 7, (double)any(999) / 7, 1.0 / 3, 5, 6};
}

static void invent_children(vkp_tree *tree, vkp_node *parent, bool sums_only)
{
    static const char *const names[] = {"a", "\"\\\\\"", "caf\xc3\xa9 \xf0\x9f\x8e\xae", "\\x1b",
                                        "x\\/y"};
    for (uint64_t left = parent->depth < 4 ? any(3) : 0;
         left && parent->depth < vkp_family_depth(parent->family); left--) {
        const char *name = names[any(5)];
        vkp_node *node = vkp_tree_child(tree, parent, name, strlen(name), any_large());
        uint64_t values[16];
        for (size_t i = 0; i < 16; i++)
            values[i] = any_large();
        if (any(4))
            invent_timing(tree, node, sums_only);
        if (!node->values)
            vkp_tree_add_values(tree, node, values, (uint32_t)any(17));
        vkp_tree_add_blob(tree, node, values, (uint32_t)any(9));
        invent_children(tree, node, sums_only);
    }
}

static vkp_tree *invent_tree(vkp_tree *tree, int family_count, bool sums_only)
{
    for (int family = 0; family < family_count; family++) {
        invent_children(tree, &tree->roots[family], sums_only);
        if (!vkp_family_depth(family) && any(2))
            invent_timing(tree, &tree->roots[family], sums_only);
    }
    return tree;
}

static vkp_profile *invent_profile(int family_count)
{
    static const vkp_label labels[] = {{"build", "412"}, {"model", "a \"b\""}};
    static const uint64_t frames_ns[] = {16, 0, 17};
    vkp_profile *profile = make_profile();
    vkp_arena *arena = &profile->arena;
    profile->rejected[VKP_REJECTED_CORRUPT] = 2;
    vkp_profile_thread thread = {NULL, "main", 12, true, invent_tree(vkp_tree_create(), 2, false)};
    vkp_slow_frame frame = {NULL, 3,    any_large(),
                            50,   true, invent_tree(vkp_tree_create(), 3, true)};
    vkp_profile_process process = {NULL,
                                   11,
                                   true,
                                   any_large(),
                                   900,
                                   vkp_arena_copy(arena, &thread, sizeof thread),
                                   vkp_arena_copy(arena, &frame, sizeof frame),
                                   40,
                                   frames_ns,
                                   3,
                                   NULL};
    *profile->apps = (vkp_app){NULL,
                               "game",
                               labels,
                               2,
                               1,
                               false,
                               any_large(),
                               any_large(),
                               1000,
                               vkp_arena_copy(arena, &process, sizeof process),
                               invent_tree(profile->apps->tree, family_count, false)};
    return profile;
}

static vkp_buffer save(const vkp_profile *profile)
{
    vkp_buffer text = {0};
    vkp_write_profile_json(&text, profile, &(vkp_format_options){.pretty = any(4) == 0});
    return text;
}

/* From one member up to another; the structures have no padding between those that are compared. */
#define assert_same_members(a, b, first, end) \
    assert_memory_equal(&(a)->first, &(b)->first, (size_t)((char *)&(a)->end - (char *)&(a)->first))

static void assert_same_timing(const vkp_timing *a, const vkp_timing *b)
{
    assert_same_members(a, b, calls, histogram.counts);
    if (a->histogram.length)
        assert_memory_equal(a->histogram.counts, b->histogram.counts, a->histogram.length * 8);
    assert_same_members(a, b, window.calls, window.frames);
    assert_int_equal(a->window.frames, b->window.frames);
    assert_same_members(a, b, window.ns_per_frame, window.frame_max_ns);
    assert_int_equal(a->window.frame_max_ns, b->window.frame_max_ns);
}

static void assert_same_tree(const vkp_tree *left, const vkp_tree *right)
{
    assert_int_equal(left->node_count, right->node_count);
    for (int family = 0; family < VKP_FAMILY_COUNT; family++) {
        const vkp_node *a = &left->roots[family], *b = &right->roots[family];
        for (; a; a = vkp_node_next(a, &left->roots[family]),
                  b = vkp_node_next(b, &right->roots[family])) {
            assert_string_equal(a->name, b->name);
            assert_same_members(a, b, family, timing);
            assert_same_members(a, b, value_count, blob);
            assert_int_equal(!a->timing, !b->timing);
            if (a->timing && b->timing)
                assert_same_timing(a->timing, b->timing);
            for (uint32_t i = 0; i < a->value_count; i++)
                assert_int_equal(a->values[i], b->values[i]);
            if (a->blob)
                assert_memory_equal(a->blob, b->blob, a->blob_bytes);
        }
    }
}

static void assert_same_process(const vkp_profile_process *a, const vkp_profile_process *b)
{
    assert_true(b->pid == 11 && b->running && b->frame_count == 40 && b->recent_frame_count == 3);
    assert_same_members(a, b, started_unix_ns, threads);
    assert_memory_equal(a->recent_frames_ns, b->recent_frames_ns, 3 * sizeof(uint64_t));
    assert_true(!strcmp(b->threads->name, "main") && b->threads->id == 12 && b->threads->ended);
    assert_same_tree(a->threads->tree, b->threads->tree);
    assert_same_members(a, b, slow_frames->number, slow_frames->complete);
    assert_true(b->slow_frames->complete);
    assert_same_tree(a->slow_frames->tree, b->slow_frames->tree);
}

static void any_profile_loads_as_it_was_saved(void **unused)
{
    (void)unused;
    for (int round = 0; round < 100; round++) {
        vkp_profile *a = invent_profile(VKP_FAMILY_COUNT);
        vkp_buffer text = save(a), problem = {0};
        vkp_profile *b = vkp_profile_load(text.data, text.length, true, &problem);
        assert_string_equal(problem.length ? problem.data : "", "");
        assert_same_members(a, b, taken_unix_ns, apps);
        assert_memory_equal(a->rejected, b->rejected, sizeof a->rejected);
        assert_same_members(a, b, apps->label_count, apps->processes);
        assert_string_equal(b->apps->labels[1].name, "model");
        assert_string_equal(b->apps->labels[1].value, "a \"b\"");
        assert_same_tree(a->apps->tree, b->apps->tree);
        assert_same_process(a->apps->processes, b->apps->processes);
        vkp_buffer_finish(&text);
        vkp_profile_destroy(a);
        vkp_profile_destroy(b);
    }
}

static void a_file_cut_anywhere_is_called_truncated(void **unused)
{
    (void)unused;
    vkp_profile *profile = invent_profile(2);
    vkp_buffer text = save(profile);
    for (size_t length = 1; length < text.length - 1; length++) {
        vkp_buffer problem = {0};
        assert_null(vkp_profile_load(text.data, length, length % 2, &problem));
        assert_non_null(strstr(problem.data, "is truncated"));
        vkp_buffer_finish(&problem);
    }
    vkp_buffer_finish(&text);
    vkp_profile_destroy(profile);
}

static void the_deepest_sections_load(void **unused)
{
    (void)unused;
    vkp_profile *profile = invent_profile(0);
    vkp_tree *tree = profile->apps->processes->slow_frames->tree;
    vkp_node *node = &tree->roots[VKP_FAMILY_GPU_SECTION];
    for (int depth = 0; depth <= VKP_DEPTH_MAX + 1; depth++) {
        node = vkp_tree_child(tree, node, "deep", 4, 0);
        if (depth < VKP_DEPTH_MAX)
            continue;
        vkp_buffer text = save(profile);
        assert_int_equal(try_saved_profile(text.data, text.length), depth == VKP_DEPTH_MAX);
        vkp_buffer_finish(&text);
    }
    vkp_profile_destroy(profile);
}

static void a_damaged_file_is_refused_or_is_safe_to_show(void **unused)
{
    (void)unused;
    static const char damage[] = "0199999-.e\"\\/{}[],:\x1b\xff";
    int loaded = 0, rounds = 1500;
    for (int round = 0; round < rounds; round++) {
        vkp_profile *profile = invent_profile(round % 10 ? 4 : VKP_FAMILY_COUNT);
        vkp_buffer text = save(profile);
        text.data[any(text.length)] = damage[any(sizeof damage)];
        loaded += try_saved_profile(text.data, text.length);
        vkp_buffer_finish(&text);
        vkp_profile_destroy(profile);
    }
    assert_in_range(loaded, rounds / 10, rounds - rounds / 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_profile_loads_as_it_was_saved),
        cmocka_unit_test(a_file_cut_anywhere_is_called_truncated),
        cmocka_unit_test(the_deepest_sections_load),
        cmocka_unit_test(a_damaged_file_is_refused_or_is_safe_to_show),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
