#include "exporter/formats/exposition.h"

#include <endian.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

/* A row with its label values, each ending in a zero byte, by which rows are sorted. */
typedef struct keyed_row {
    vkp_row row;
    const char *key;
    size_t key_bytes;
} keyed_row;

/* The rows of one source, for every app, kept while neighbouring metrics read it. */
typedef struct listing {
    const vkp_source *source;
    vkp_buffer rows;  /* of keyed_row */
    vkp_buffer trees; /* of pointers to derived trees */
    vkp_arena arena;
} listing;

typedef struct walk {
    const vkp_profile *profile;
    const vkp_format_options *options;
    const vkp_encoder *encoder;
    listing listing;
    vkp_buffer labels; /* those of the nodes above the one at hand */
    vkp_buffer key;    /* the same */
    bool failed;
} walk;

static void add_path_label(walk *state, const char *label, const vkp_node *node, size_t path_start)
{
    const char *path = state->key.data + path_start;
    size_t bytes = state->key.length - path_start;
    char shortened[VKP_PATH_LABEL_MAX + 1];
    if (bytes > VKP_PATH_LABEL_MAX) {
        int kept = VKP_PATH_LABEL_MAX - (int)sizeof "\\~0123456789abcdef";
        while ((path[kept] & 0xc0) == 0x80)
            kept--;
        bytes = (size_t)snprintf(shortened, sizeof shortened, "%.*s\\~%016" PRIx64, kept, path,
                                 node->key);
        path = shortened;
    }
    state->encoder->add_label(&state->labels, label, path, bytes);
}

static void add_row(walk *state, const vkp_node *node)
{
    if (!node->timing && !node->value_count)
        return;
    vkp_arena *arena = &state->listing.arena;
    keyed_row row = {
        .row = {node, vkp_arena_copy(arena, state->labels.data, state->labels.length),
                state->labels.length},
        .key = vkp_arena_copy(arena, state->key.data, state->key.length),
        .key_bytes = state->key.length,
    };
    if (!arena->failed)
        vkp_buffer_add(&state->listing.rows, &row, sizeof row);
}

/* The last label takes the whole path from its level down, which starts at `path_start`. */
static void list_children(walk *state, const vkp_node *parent, uint32_t levels, size_t path_start)
{
    const char *const *names = state->listing.source->labels;
    size_t labels_bytes = state->labels.length, key_bytes = state->key.length;
    VKP_FOR_EACH_CHILD (node, parent) {
        vkp_buffer_add(&state->key, node->name, node->name_length);
        if (state->key.failed)
            return;
        if (node->depth < levels) {
            state->encoder->add_label(&state->labels, names[node->depth - 1], node->name,
                                      node->name_length);
            vkp_buffer_add(&state->key, "", 1);
            list_children(state, node, levels, state->key.length);
        } else {
            add_path_label(state, names[levels - 1], node, path_start);
            add_row(state, node);
            state->labels.length = labels_bytes;
            vkp_buffer_add(&state->key, "/", 1);
            list_children(state, node, levels, path_start);
        }
        state->labels.length = labels_bytes;
        state->key.length = key_bytes;
    }
}

static int by_key(const void *left, const void *right)
{
    const keyed_row *a = left, *b = right;
    /* The arena pads each key with zeroes to a whole word. */
    for (size_t at = 0; at <= MIN(a->key_bytes, b->key_bytes); at += sizeof(uint64_t)) {
        uint64_t a_word, b_word;
        memcpy(&a_word, a->key + at, sizeof a_word);
        memcpy(&b_word, b->key + at, sizeof b_word);
        if (a_word != b_word)
            return be64toh(a_word) < be64toh(b_word) ? -1 : 1;
    }
    return 0;
}

static const vkp_node *root_of(walk *state, const vkp_app *app)
{
    listing *list = &state->listing;
    if (app && !list->source->derive)
        return &app->tree->roots[list->source->family];
    vkp_tree *tree = vkp_buffer_reserve(&list->trees, sizeof tree) ? vkp_tree_create() : NULL;
    if (!tree)
        return NULL;
    vkp_buffer_add(&list->trees, &tree, sizeof tree);
    /* Any family of counters will do. */
    vkp_node *root = &tree->roots[VKP_FAMILY_COMMAND];
    list->source->derive(
        &(vkp_derivation){state->profile, app, state->options->health, tree, root});
    return tree->arena.failed ? NULL : root;
}

/* `app` is NULL for a source that is about the exporter. */
static void list_app(walk *state, const vkp_app *app)
{
    const vkp_node *root = root_of(state, app);
    state->failed |= !root;
    if (!root)
        return;
    state->labels.length = state->key.length = 0;
    if (app)
        state->encoder->add_label(&state->labels, "app", app->name, strlen(app->name));
    for (uint32_t i = 0; app && i < app->label_count; i++) {
        const vkp_label *label = &app->labels[i];
        state->encoder->add_label(&state->labels, label->name, label->value, strlen(label->value));
    }

    vkp_buffer *rows = &state->listing.rows;
    size_t start = rows->length;
    uint32_t levels = vkp_source_label_count(state->listing.source);
    if (levels)
        list_children(state, root, levels, 0);
    else
        add_row(state, root);
    if (rows->length > start)
        qsort(rows->data + start, (rows->length - start) / sizeof(keyed_row), sizeof(keyed_row),
              by_key);
}

static void drop_listing(walk *state)
{
    listing *list = &state->listing;
    state->failed |= list->rows.failed || list->arena.failed;
    for (size_t i = 0; i < list->trees.length / sizeof(vkp_tree *); i++)
        vkp_tree_destroy(((vkp_tree **)list->trees.data)[i]);
    vkp_buffer_finish(&list->trees);
    vkp_buffer_finish(&list->rows);
    vkp_arena_finish(&list->arena);
}

static void list_source(walk *state, const vkp_source *source)
{
    drop_listing(state);
    state->listing.source = source;
    if (source->is_about_exporter) {
        list_app(state, NULL);
        return;
    }
    for (const vkp_app *app = state->profile->apps; app; app = app->next)
        list_app(state, app);
}

static void count_below(const vkp_histogram *histogram, bool is_coarse,
                        const vkp_boundary *boundaries, uint64_t below[VKP_BOUNDARY_COUNT])
{
    uint64_t sum = 0;
    int at = 0;
    for (int i = 0; i < VKP_BOUNDARY_COUNT; i++) {
        uint32_t bucket = (uint32_t)(boundaries[i].native_bucket - VKP_BUCKET_NATIVE_OFFSET);
        int last = (int)(is_coarse ? vkp_octave_of(bucket) : bucket) - (int)histogram->first;
        for (; at <= last && at < (int)histogram->length; at++)
            sum += histogram->counts[at];
        below[i] = sum;
    }
}

/* Sorted rows lie all over the tree, and each of three steps would wait for memory. */
static void prefetch_rows(const keyed_row *rows, size_t left)
{
    if (left <= 12)
        return;
    __builtin_prefetch(&rows[12].row.node->timing);
    __builtin_prefetch(rows[8].row.labels);
    const vkp_timing *timing = rows[8].row.node->timing;
    if (timing) {
        __builtin_prefetch(timing);
        __builtin_prefetch(&timing->window);
    }
    if ((timing = rows[4].row.node->timing))
        __builtin_prefetch(timing->histogram.counts);
}

/* Returns how many series it wrote. */
static uint64_t write_metric(vkp_buffer *out, const walk *state, const vkp_metric *metric)
{
    const vkp_encoder *encoder = state->encoder;
    const keyed_row *rows = (const keyed_row *)state->listing.rows.data;
    size_t written = 0, begun = 0, count = state->listing.rows.length / sizeof *rows;
    for (size_t i = 0; i < count; i++) {
        prefetch_rows(rows + i, count - i);
        const vkp_row *row = &rows[i].row;
        uint64_t value = 0, below[VKP_BOUNDARY_COUNT];
        if (metric->read ? !metric->read(row->node, metric->index, &value) : !row->node->timing)
            continue;
        if (!written++)
            begun = encoder->begin_metric(out, metric);
        if (metric->read) {
            encoder->add_value(out, metric, row, value);
        } else {
            bool is_coarse =
                state->profile->is_coarse && vkp_families[row->node->family].has_sections;
            count_below(&row->node->timing->histogram, is_coarse, metric->boundaries, below);
            encoder->add_histogram(out, metric, row, below);
        }
    }
    if (written && encoder->end_metric)
        encoder->end_metric(out, begun);
    return written * vkp_metric_series(metric);
}

void vkp_exposition_write(vkp_buffer *out, const vkp_profile *profile,
                          const vkp_format_options *options, const vkp_encoder *encoder)
{
    walk state = {.profile = profile, .options = options, .encoder = encoder};
    uint64_t series = 0;
    for (const vkp_metric *metric = vkp_metrics; metric < vkp_metrics + vkp_metric_count;
         metric++) {
        if (options->groups && !(options->groups >> metric->group & 1))
            continue;
        if (metric->source != state.listing.source)
            list_source(&state, metric->source);
        series += write_metric(out, &state, metric);
    }
    drop_listing(&state);
    out->failed |= state.failed || state.labels.failed || state.key.failed;
    vkp_buffer_finish(&state.labels);
    vkp_buffer_finish(&state.key);
    if (options->series)
        *options->series += series;
}
