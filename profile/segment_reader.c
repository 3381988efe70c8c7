/* One pass over a segment, which adds its nodes and cells to a tree. */
#include "profile/view.h"

#include "profile/names.h"
#include "profile/vector.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>

enum {
    LARGE_SEGMENT_NODES = 2048,
    TYPICAL_NODE_BYTES = 2048,
    PAGES_TO_FOUR_SECONDS = 16,
    CACHE_LINE_BYTES = 64
};

/* The state of one pass over a segment. */
typedef struct pass {
    vkp_view *view;
    const vkp_read_options *options;
    vkp_arena scratch;
    vkp_map tracks;      /* vkp_track_copy, by index plus one */
    vkp_map pending;     /* the first vkp_pending_sample, by cell */
    const vkp_map *only; /* if not NULL, just these cells matter; see `track_key` */
    uint64_t cell_bytes; /* of the cells read so far, with their histories */
    uint64_t now_ns;
    uint32_t window_frames;
    bool has_gauges;
} pass;

static bool is_sound(const pass *state)
{
    return state->view->rejection == VKP_ACCEPTED && !state->scratch.failed;
}

static void remember(pass *state, vkp_map *map, uint64_t key, const void *value)
{
    state->scratch.failed |= !vkp_map_put(map, key, (uintptr_t)value);
}

static void *recall(const vkp_map *map, uint64_t key)
{
    return (void *)(uintptr_t)vkp_map_get(map, key);
}

/* Stands in `only` for a track that has one of its cells. */
static uint64_t track_key(uint32_t index)
{
    return UINT64_C(1) << 32 | index;
}

static bool matters(const pass *state, uint64_t key)
{
    return !state->only || vkp_map_get(state->only, key);
}

static void copy_unfolded(pass *state, const vkp_track_record *track)
{
    /* A sample that is overwritten meanwhile was folded long before, and its cell has it. */
    vkp_sample samples[VKP_BATCH_SAMPLES];
    uint64_t tail = VKP_LOAD(track->tail), index = VKP_LOAD(track->head);
    uint32_t count = vkp_view_copy_samples(state->view, track, index,
                                           (uint32_t)MIN(index - tail, VKP_BATCH_SAMPLES), samples);
    while (count--) {
        uint32_t cell = (uint32_t)samples[count].place;
        index--;
        vkp_pending_sample *copy =
            matters(state, cell) ? vkp_arena_allocate(&state->scratch, sizeof *copy) : NULL;
        if (!copy)
            continue;
        *copy = (vkp_pending_sample){recall(&state->pending, cell), index, samples[count]};
        remember(state, &state->pending, cell, copy);
    }
}

static vkp_track_copy *copy_track(pass *state, const vkp_track_record *track, uint32_t index)
{
    vkp_track_copy *copy = vkp_arena_allocate(&state->scratch, sizeof *copy);
    if (!copy)
        return NULL;
    const vkp_frame_clock *frames =
        VKP_LOAD(track->frames.epoch) ? &track->frames : &state->view->header->frames;
    uint64_t epoch = VKP_LOAD(frames->epoch), pending_epoch = VKP_LOAD(track->pending_epoch);
    *copy = (vkp_track_copy){
        .marks = {VKP_LOAD(track->marks[0]), VKP_LOAD(track->marks[1])},
        .cleared = VKP_LOAD(track->cleared),
        .thread_first_frame = VKP_LOAD(track->first_frame),
        .complete_epoch = pending_epoch ? MIN(pending_epoch, epoch) : epoch,
        .first_frame = VKP_LOAD(frames->first_frame),
        .boundary_ns = VKP_LOAD(frames->boundary_ns),
    };
    uint64_t own_first_frame = VKP_LOAD(track->cleared_frame);
    copy->first_frame = MAX(copy->first_frame, own_first_frame);
    copy_unfolded(state, track);
    copy->latest_epoch = VKP_LOAD(frames->epoch);
    remember(state, &state->tracks, (uint64_t)index + 1, copy);
    return copy;
}

static vkp_profile_thread *describe_thread(pass *state, const vkp_track_record *track,
                                           vkp_arena *arena)
{
    vkp_profile_thread *thread = vkp_arena_allocate(arena, sizeof *thread);
    if (!thread || !(thread->name = vkp_track_name(track, arena)) ||
        !(thread->tree = vkp_tree_create())) {
        state->scratch.failed = true;
        return NULL;
    }
    thread->id = VKP_LOAD(track->thread_id);
    thread->ended = VKP_LOAD(track->ended) || !state->view->running;
    return thread;
}

/* Lists the threads in `threads`, unless that is NULL. */
static void copy_tracks(pass *state, vkp_profile_thread **threads, vkp_arena *arena)
{
    const uint32_t only = state->options->only_track;
    uint32_t index = 0;
    size_t end = 0;
    VKP_FOR_EACH_TRACK (track, state->view, end) {
        bool wanted = only ? (const char *)track == (const char *)state->view->header + only
                           : matters(state, track_key(index));
        vkp_track_copy *copy = wanted ? copy_track(state, track, index) : NULL;
        index++;
        if (copy && threads && VKP_LOAD(track->thread_id) &&
            (copy->thread = *threads = describe_thread(state, track, arena)))
            threads = &copy->thread->next;
    }
}

static void read_cell(pass *state, const vkp_cell *cell, uint32_t offset, vkp_tree *tree,
                      vkp_node *node)
{
    /* A track that began after the copying has nothing that an earlier reading showed. */
    const vkp_track_copy *track = recall(&state->tracks, (uint64_t)cell->track_index + 1);
    if (!track)
        return;
    vkp_cell_query query = {
        .track = track,
        .pending = recall(&state->pending, offset),
        .now_ns = state->now_ns,
        .window_frames = state->window_frames,
        .since_reset = state->options->since_reset,
        .is_coarse = state->options->is_coarse && vkp_families[node->family].has_sections,
        .this_thread = state->options->only_track,
    };
    vkp_timing timing;
    uint64_t buckets[VKP_BUCKET_COUNT];
    if (!vkp_cell_read(state->view, cell, &query, &timing, buckets))
        return;
    vkp_tree_add_timing(tree, node, &timing);

    query.this_thread = true;
    if (!track->thread || (track->marks[VKP_MARK_ADOPTED] &&
                           !vkp_cell_read(state->view, cell, &query, &timing, buckets)))
        return;
    vkp_node *own = vkp_tree_counterpart(track->thread->tree, node);
    if (own)
        vkp_tree_add_timing(track->thread->tree, own, &timing);
    state->scratch.failed |= track->thread->tree->arena.failed;
}

static void read_cells(pass *state, uint32_t record_offset, vkp_tree *tree, vkp_node *node)
{
    vkp_view *view = state->view;
    const vkp_node_record *record = (const void *)((const char *)view->header + record_offset);
    uint32_t above = UINT32_MAX;
    for (uint32_t offset = VKP_LOAD(record->first_cell); offset && is_sound(state);) {
        const vkp_cell *cell = vkp_view_at(view, offset, sizeof *cell);
        /* Cells that share their space could make a small file take very long. */
        if (cell)
            state->cell_bytes +=
                sizeof *cell + (VKP_LOAD(cell->frames.history) >> 32) * sizeof(uint64_t);
        if (!cell || offset + sizeof *cell > above || cell->node != record_offset ||
            state->cell_bytes > view->mapped_bytes) {
            view->rejection = VKP_REJECTED_CORRUPT;
            return;
        }
        read_cell(state, cell, offset, tree, node);
        above = offset;
        offset = VKP_LOAD(cell->next);
    }
}

static void read_values(pass *state, const vkp_node_record *record, uint32_t count, vkp_tree *tree,
                        vkp_node *node)
{
    if (!count || (vkp_families[node->family].rule != VKP_COUNTER && !state->has_gauges))
        return;
    uint64_t few[32];
    uint64_t *values = count <= 32 ? few : vkp_arena_allocate(&state->scratch, count * sizeof *few);
    if (!values)
        return;
    for (uint32_t i = 0; i < count; i++)
        values[i] = VKP_LOAD(record->values[i]);
    vkp_tree_add_values(tree, node, values, count);
}

/* Names are short and padded, and memcpy would take longer to start than this does to finish. */
static const char *copy_words(char *to, const char *from, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += sizeof(uint64_t))
        memcpy(to + at, &(uint64_t){VKP_LOAD(*(const uint64_t *)(from + at))}, sizeof(uint64_t));
    return to;
}

/* Finds or makes the tree's node for a record that is no root, and moves `*end` past the record. */
static vkp_node *read_node(pass *state, uint32_t offset, vkp_tree *tree, vkp_node *parent,
                           size_t *end)
{
    vkp_view *view = state->view;
    const char *start = (const char *)view->header + offset;
    const vkp_node_record *record = (const void *)start;
    uint32_t value_count = VKP_LOAD(record->value_count), length = VKP_LOAD(record->name_length);
    uint32_t blob_bytes = VKP_LOAD(record->blob_bytes);
    size_t blob_offset = vkp_node_blob_offset(value_count, length);
    *end = offset + blob_offset + blob_bytes;

    char name[VKP_NAME_MAX + 1];
    if (!parent || parent->depth >= vkp_family_depth(parent->family) || length > VKP_NAME_MAX ||
        !vkp_view_at(view, offset, blob_offset + blob_bytes) ||
        !vkp_name_is_valid(copy_words(name, start + vkp_node_name_offset(value_count), length),
                           length, vkp_is_section_depth(parent->family, parent->depth + 1))) {
        view->rejection = VKP_REJECTED_CORRUPT;
        return NULL;
    }
    vkp_node *node = vkp_tree_child(tree, parent, name, length, record->first_seen_unix_ns);
    if (node) {
        read_values(state, record, value_count, tree, node);
        vkp_tree_add_blob(tree, node, start + blob_offset, blob_bytes);
    }
    return node;
}

/* Keeps what has been read out of our resident memory. A page that is needed again comes back. */
static void give_back_pages(const vkp_view *view)
{
    if (view->is_own_mapping)
        madvise((void *)view->header, view->mapped_bytes, MADV_DONTNEED);
}

static inline void prefetch(const vkp_view *view, size_t offset, size_t bytes)
{
#pragma GCC unroll 16
    for (size_t at = 0; at < bytes; at += CACHE_LINE_BYTES)
        __builtin_prefetch((const char *)view->header + offset + at, 0, 0);
}

/* The record at an offset, or NULL; whether that is a fault is found out when it is read. */
static const void *peek(const vkp_view *view, uint32_t offset, size_t bytes)
{
    vkp_view trial = *view;
    return vkp_view_at(&trial, offset, bytes);
}

/*
 * A segment is not in our cache, and a cell's parts lie far apart. Waiting for each in turn would
 * take longer than all the reading does, so the next node's are asked for together.
 */
static void prefetch_next(const pass *state, const vkp_node_record *record)
{
    const vkp_view *view = state->view;
    const vkp_node_record *next = peek(view, VKP_LOAD(record->next), sizeof *next);
    if (!next)
        return;
    const size_t node_bytes = CACHE_LINE_BYTES + sizeof(vkp_cell);
    prefetch(view, VKP_LOAD(next->next) + 2 * node_bytes, node_bytes);
    const vkp_cell *cell = peek(view, VKP_LOAD(next->first_cell), sizeof *cell);
    if (!cell)
        return;
#pragma GCC unroll 16
    for (int i = 0; i < PAGES_TO_FOUR_SECONDS; i++)
        prefetch(view, VKP_LOAD(cell->pages[i]), sizeof(vkp_page));
    uint32_t history = (uint32_t)VKP_LOAD(cell->frames.history);
    if (history && state->window_frames)
        prefetch(view, history, VKP_WINDOW_FRAMES_DEFAULT * sizeof(uint64_t));
}

/* The caller frees the index. */
static vkp_node_index read_nodes(pass *state, vkp_tree *tree)
{
    VKP_VECTOR(vkp_node *) nodes = {0};
    size_t end = 0;
    uint32_t offset = VKP_LOAD(state->view->header->first_node);
    size_t used_bytes = MIN(VKP_LOAD(state->view->header->used_bytes), state->view->mapped_bytes);
    vkp_map_reserve(&tree->nodes_by_key, (uint32_t)(used_bytes / TYPICAL_NODE_BYTES));
    for (const vkp_node_record *record;
         is_sound(state) && (record = vkp_view_follow(state->view, offset, sizeof *record, &end));
         offset = VKP_LOAD(record->next)) {
        if ((state->scratch.failed = !VKP_RESERVE(nodes, nodes.count ? 1 : 256)))
            break;
        prefetch_next(state, record);
        uint32_t parent = VKP_LOAD(record->parent_index);
        vkp_node *node = nodes.count < VKP_FAMILY_COUNT
                             ? &tree->roots[nodes.count]
                             : read_node(state, offset, tree,
                                         parent < nodes.count ? nodes.at[parent] : NULL, &end);
        if (!node)
            break;
        nodes.at[nodes.count++] = node;
        read_cells(state, offset, tree, node);
        /* At powers of two only, so that no order of records makes pages come back often. */
        if (nodes.count >= LARGE_SEGMENT_NODES && !(nodes.count & (nodes.count - 1)))
            give_back_pages(state->view);
    }
    if (nodes.count < VKP_FAMILY_COUNT && is_sound(state))
        state->view->rejection = VKP_REJECTED_CORRUPT;
    return (vkp_node_index){nodes.at, nodes.count};
}

static pass begin_pass(vkp_view *view, const vkp_read_options *options)
{
    pass state = {
        .view = view,
        .options = options,
        .now_ns = view->running ? vkp_monotonic_ns() : vkp_view_active_ns(view),
        .has_gauges = view->running || (options->final_gauges && !view->is_archive),
    };
    uint32_t window_frames = VKP_LOAD(view->header->window_frames);
    state.window_frames = state.has_gauges ? MIN(window_frames, VKP_WINDOW_FRAMES_MAX) : 0;
    return state;
}

/* Returns whether memory lasted. */
static bool end_pass(pass *state, const vkp_tree *tree)
{
    bool failed = state->scratch.failed || tree->arena.failed;
    vkp_map_finish(&state->tracks);
    vkp_map_finish(&state->pending);
    vkp_arena_finish(&state->scratch);
    return !failed;
}

bool vkp_view_read(vkp_view *view, const vkp_read_options *options, vkp_profile *profile,
                   vkp_app *app)
{
    const vkp_segment_header *header = view->header;
    pass state = begin_pass(view, options);
    uint64_t elapsed_ns = state.now_ns - MIN(state.now_ns, header->started_ns);
    profile->is_coarse = options->is_coarse;
    app->running_count += view->running;
    app->elapsed_ns += view->is_archive ? header->archived_elapsed_ns : elapsed_ns;
    app->active_unix_ns = MAX(app->active_unix_ns, header->started_unix_ns + elapsed_ns);
    if (!app->first_seen_unix_ns || header->started_unix_ns < app->first_seen_unix_ns)
        app->first_seen_unix_ns = header->started_unix_ns;

    vkp_profile_process *process =
        view->is_archive ? NULL : vkp_arena_allocate(&profile->arena, sizeof *process);
    if (process) {
        *process = (vkp_profile_process){.next = app->processes,
                                         .pid = header->pid,
                                         .running = view->running,
                                         .started_unix_ns = header->started_unix_ns,
                                         .elapsed_ns = elapsed_ns};
        app->processes = process;
    }
    copy_tracks(&state, process && options->with_threads ? &process->threads : NULL,
                &profile->arena);
    vkp_node_index index = read_nodes(&state, app->tree);
    if (process && options->with_threads)
        vkp_view_read_frames(view, &index, process, &profile->arena);
    if (process && options->with_trace)
        vkp_view_read_lanes(view, &index, process, &profile->arena);
    free(index.nodes);
    give_back_pages(view);
    return end_pass(&state, app->tree) && !profile->arena.failed;
}

vkp_profile *vkp_read_memory(const void *segment, size_t bytes, const vkp_read_options *options)
{
    vkp_view view = {.header = segment, .mapped_bytes = bytes, .running = true};
    vkp_profile *profile = vkp_profile_create();
    vkp_app *app = profile ? vkp_arena_allocate(&profile->arena, sizeof *app) : NULL;
    if (!app || !(app->tree = vkp_tree_create()))
        goto out_of_memory;
    profile->apps = app;

    if (vkp_view_check(&view, bytes)) {
        if (!vkp_identity_unpack(&view.header->identity, app, &profile->arena))
            view.rejection = VKP_REJECTED_CORRUPT;
        else if (!vkp_view_read(&view, options, profile, app))
            goto out_of_memory;
    }
    if (view.rejection != VKP_ACCEPTED) {
        vkp_app_destroy_trees(app);
        profile->apps = NULL;
        profile->rejected[view.rejection]++;
    }
    return profile;

out_of_memory:
    vkp_profile_destroy(profile);
    return NULL;
}

/* The segment is our own, so its offsets need no checking. */
static void note_cells(pass *state, uint32_t record_offset, vkp_map *only)
{
    const char *start = (const char *)state->view->header;
    const vkp_node_record *record = (const void *)(start + record_offset);
    for (uint32_t offset = VKP_LOAD(record->first_cell); offset;) {
        const vkp_cell *cell = (const void *)(start + offset);
        remember(state, only, offset, cell);
        remember(state, only, track_key(cell->track_index), cell);
        offset = cell->next;
    }
}

bool vkp_read_nodes(const void *segment, const uint32_t *offsets, vkp_node *const *nodes,
                    size_t count, const vkp_read_options *options, vkp_tree *tree)
{
    vkp_view view = {segment, VKP_SEGMENT_MAX_BYTES, .running = true, .rejection = VKP_ACCEPTED};
    pass state = begin_pass(&view, options);
    vkp_map only = {0};
    for (size_t i = 0; i < count; i++)
        note_cells(&state, offsets[i], &only);
    state.only = &only;
    copy_tracks(&state, NULL, NULL);
    vkp_map_finish(&only);
    for (size_t i = 0; i < count; i++)
        read_cells(&state, offsets[i], tree, nodes[i]);
    return end_pass(&state, tree) && view.rejection == VKP_ACCEPTED;
}
