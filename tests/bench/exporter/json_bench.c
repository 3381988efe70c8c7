/*
 * A profile of 10,000 sections as JSON: our writer, and jansson building and dumping a whole tree.
 */
#include "exporter/formats/formats.h"
#include "tests/bench/bench.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    SECTIONS = 10000,
    BUCKETS = 16
};

static vkp_profile *profile;
static json_t *document;
static vkp_buffer written;

static void add_section(vkp_tree *tree, vkp_node *node, uint64_t typical_ns)
{
    uint64_t counts[BUCKETS], calls = 0;
    for (int i = 0; i < BUCKETS; i++)
        calls += counts[i] = 1 + (uint64_t)random() % 5000;
    vkp_timing timing = {
        .calls = calls,
        .total_ns = calls * typical_ns,
        .self_ns = calls * typical_ns / 2,
        .min_ns = typical_ns / 2,
        .max_ns = typical_ns * 2,
        .last_ns = typical_ns,
        .last_end_ns = profile->taken_ns,
        .histogram = {vkp_bucket_of(typical_ns / 2), BUCKETS, counts},
        .window = {128, 128 * typical_ns + 1, 128, (double)typical_ns + 1 / 128.0, 1,
                   typical_ns / 2, typical_ns * 2},
    };
    vkp_tree_add_timing(tree, node, &timing);
}

static void make_profile(void)
{
    static vkp_app app = {.name = "game"};
    profile = vkp_profile_create();
    profile->apps = &app;
    app.tree = vkp_tree_create();
    vkp_node *root = &app.tree->roots[VKP_FAMILY_CPU_SECTION], *parent = root;
    for (int i = 0; i < SECTIONS; i++) {
        char name[32];
        size_t length = (size_t)snprintf(name, sizeof name, "section_%d", i);
        vkp_node *node =
            vkp_tree_child(app.tree, i % 100 ? parent : root, name, length, profile->taken_unix_ns);
        add_section(app.tree, node, 1000 + (uint64_t)random() % 1000000);
        parent = i % 100 ? parent : node;
    }
}

static double with_our_writer(void)
{
    double start_ns = bench_now_ns();
    vkp_buffer_finish(&written);
    vkp_write_profile_json(&written, profile, &(vkp_format_options){0});
    return (bench_now_ns() - start_ns) / SECTIONS;
}

/* Copying builds the same document value by value, with no numbers to work out. */
static double with_a_whole_tree(void)
{
    double start_ns = bench_now_ns();
    json_t *tree = json_deep_copy(document);
    free(json_dumps(tree, JSON_COMPACT));
    json_decref(tree);
    /* malloc merges freed blocks at the next large request, which must not be the next case's. */
    void *volatile large = malloc(4096);
    free(large);
    return (bench_now_ns() - start_ns) / SECTIONS;
}

int main(void)
{
    make_profile();
    with_our_writer();
    if (!(document = json_loadb(written.data, written.length, 0, NULL)))
        return EXIT_FAILURE;
    const bench_case cases[] = {
        {"jansson, whole tree built and dumped", with_a_whole_tree, 0},
        {"vkpulse", with_our_writer, 0.5},
    };
    bench_compare("a section of a 10,000-section JSON profile", cases, 2, 15);
    return EXIT_SUCCESS;
}
