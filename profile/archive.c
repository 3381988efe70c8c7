#include "profile/archive.h"

#include "profile/ring.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

/* A file of an ended process, or a part of the archive. */
typedef struct candidate {
    vkp_file *file;
    uint64_t runs[VKP_RUN_MAX]; /* those of its runs that go on, and then zeroes */
    uint64_t active_unix_ns;
} candidate;

typedef struct folding {
    const vkp_folder *folder;
    int app_folder;
    const vkp_identity *identity;
    candidate *candidates; /* those of one part stand together */
    size_t count;
} folding;

static candidate consider(vkp_file *file, const vkp_folder *folder)
{
    candidate result = {.file = file};
    if (file->view.rejection != VKP_ACCEPTED || file->archived)
        return result;
    for (int i = 0, count = 0; i < VKP_RUN_MAX; i++) {
        uint64_t run_id = file->view.header->runs[i];
        if (run_id && vkp_folder_has_run(folder, run_id))
            result.runs[count++] = run_id;
    }
    return result;
}

bool vkp_file_is_in_use(vkp_file *file, const vkp_folder *folder)
{
    return file->view.running || consider(file, folder).runs[0];
}

static int compare_runs(const candidate *a, const candidate *b)
{
    return memcmp(a->runs, b->runs, sizeof a->runs);
}

static int by_runs_then_latest(const void *left, const void *right)
{
    const candidate *a = left, *b = right;
    int order = compare_runs(a, b);
    return order
               ? order
               : (a->active_unix_ns < b->active_unix_ns) - (a->active_unix_ns > b->active_unix_ns);
}

/* Sorts the candidates, and takes out those that runs keep. */
static void spare_the_latest(folding *state)
{
    candidate *all = state->candidates;
    for (candidate *at = all; at < all + state->count; at++)
        at->active_unix_ns = at->runs[0] ? vkp_view_active_unix_ns(&at->file->view) : 0;
    qsort(all, state->count, sizeof *all, by_runs_then_latest);
    size_t left = 0, kept = 0, kept_bytes = 0;
    candidate previous = {0};
    for (size_t i = 0; i < state->count; i++) {
        if (compare_runs(&previous, &all[i]))
            kept = kept_bytes = 0;
        previous = all[i];
        if (all[i].runs[0] && all[i].file->id && kept++ < VKP_RUN_KEEPS_SEGMENTS &&
            kept_bytes < VKP_RUN_KEEPS_BYTES)
            kept_bytes += all[i].file->bytes;
        else
            all[left++] = all[i];
    }
    state->count = left;
}

static bool write_numbers(vkp_segment *archive, uint32_t offset, const vkp_node *node)
{
    vkp_node_record *record = vkp_segment_at(archive, offset);
    if (node->value_count)
        memcpy(record->values, node->values, node->value_count * sizeof *node->values);
    if (!node->timing)
        return true;
    uint32_t cell = vkp_segment_add_cell(archive, offset, 0);
    return cell && vkp_cell_fill(archive, cell, node->timing);
}

static bool write_tree(vkp_segment *archive, const vkp_tree *tree)
{
    uint32_t *offsets = calloc(tree->node_count, sizeof *offsets);
    bool written = offsets && vkp_segment_add_track(archive);
    for (int family = 0; written && family < VKP_FAMILY_COUNT; family++) {
        const vkp_node *root = &tree->roots[family];
        offsets[family] = archive->roots[family];
        written = write_numbers(archive, offsets[family], root);
        for (const vkp_node *node = root; written && (node = vkp_node_next(node, root));) {
            offsets[node->index] =
                vkp_segment_add_node(archive, offsets[node->parent->index], node);
            written = offsets[node->index] && write_numbers(archive, offsets[node->index], node);
        }
    }
    free(offsets);
    return written;
}

static bool list_absorbed(vkp_segment *part, const folding *state)
{
    vkp_segment_header *header = part->header;
    header->absorbed = vkp_segment_allocate(part, state->count * sizeof(uint64_t));
    uint64_t *ids = vkp_segment_at(part, header->absorbed);
    for (size_t i = 0; header->absorbed && i < state->count; i++) {
        if (state->candidates[i].file->id)
            ids[header->absorbed_count++] = state->candidates[i].file->id;
    }
    return header->absorbed;
}

/* Adds a part to the draft. `last` is the one before, if it has a header, and becomes this one. */
static bool write_part(const folding *state, int draft, const vkp_app *app,
                       const uint64_t runs[VKP_RUN_MAX], vkp_segment *last)
{
    vkp_segment part;
    if (!vkp_segment_init(&part, fcntl(draft, F_DUPFD_CLOEXEC, 0), state->identity))
        return false;
    madvise(part.header, VKP_SEGMENT_MAX_BYTES, MADV_DONTFORK);
    part.may_fill_folder = true;
    vkp_segment_header *header = part.header;
    memcpy(header->runs, runs, sizeof header->runs);
    header->started_unix_ns = app->first_seen_unix_ns;
    header->started_ns = header->boot_id = 0;
    header->active_ns = app->active_unix_ns - app->first_seen_unix_ns;
    header->archived_elapsed_ns = app->elapsed_ns;

    uint32_t limits[VKP_FAMILY_COUNT];
    for (int family = 0; family < VKP_FAMILY_COUNT; family++)
        limits[family] = vkp_families[family].node_limit;
    vkp_tree *tree = vkp_tree_limit(app->tree, limits, NULL);
    bool written = tree && write_tree(&part, tree) && (last->header || list_absorbed(&part, state));
    vkp_tree_destroy(tree);
    if (last->header) {
        last->header->next_part = part.start - last->start;
        vkp_segment_finish(last);
    }
    *last = part;
    return written;
}

/* Sums the candidates from `*next` that have the same runs, and moves `*next` past them. */
static bool fold_part(const folding *state, int draft, size_t *next, vkp_segment *last)
{
    const candidate *first = &state->candidates[*next];
    vkp_file **sources = calloc(state->count, sizeof *sources);
    vkp_profile *profile = sources ? vkp_profile_create() : NULL;
    size_t count = 0;
    for (; profile && *next < state->count && !compare_runs(first, &state->candidates[*next]);
         ++*next) {
        if (!state->candidates[*next].file->archived)
            sources[count++] = state->candidates[*next].file;
    }
    const vkp_app *app = NULL;
    if (profile)
        app = profile->apps = vkp_files_read_app(sources, count, &(vkp_read_options){0}, profile);
    bool folded = app && (!app->tree || write_part(state, draft, app, first->runs, last));
    vkp_profile_destroy(profile);
    free(sources);
    return folded;
}

static void fold(const folding *state)
{
    /* Only the holder of the folder's lock uses this name. */
    const char *name = VKP_ARCHIVE_FILE VKP_UNFINISHED_ENDING;
    int app_folder = state->app_folder;
    unlinkat(app_folder, name, 0);
    int draft = vkp_file_create_held(app_folder, name, state->folder->mode);
    if (draft < 0)
        return;
    vkp_segment last = {0};
    bool folded = true;
    for (size_t next = 0; folded && next < state->count;)
        folded = fold_part(state, draft, &next, &last);
    /* With no part, every file was bad. */
    if (last.header) {
        folded = folded && !renameat(app_folder, name, app_folder, VKP_ARCHIVE_FILE);
        vkp_segment_finish(&last);
    }
    unlinkat(app_folder, name, 0);
    close(draft);
    for (size_t i = 0; folded && i < state->count; i++) {
        uint64_t id = state->candidates[i].file->id;
        if (id)
            unlinkat(app_folder, vkp_file_name_of(id, VKP_SEGMENT_ENDING).text, 0);
    }
}

/* How many bytes the folding would read; zero if it is not due. */
static size_t bytes_due(const folding *state, bool is_last_time)
{
    size_t dead = 0, dead_bytes = 0, archive_bytes = 0;
    for (size_t i = 0; i < state->count; i++) {
        const vkp_file *file = state->candidates[i].file;
        dead += file->id != 0;
        dead_bytes += file->id ? file->bytes : 0;
        archive_bytes += file->id || file->start ? 0 : file->bytes;
    }
    bool is_due = dead >= (is_last_time ? 1 : VKP_FOLD_SEGMENTS) || dead_bytes >= VKP_FOLD_BYTES;
    return is_due ? MAX(dead_bytes + archive_bytes, 1) : 0;
}

bool vkp_archive_fold(const vkp_folder *folder, int app_folder, const vkp_identity *identity,
                      vkp_file *const *files, size_t count, vkp_fold_options options)
{
    folding state = {folder, app_folder, identity, calloc(count + 1, sizeof(candidate)), 0};
    bool can_replace = state.candidates;
    for (size_t i = 0; can_replace && i < count; i++) {
        const vkp_view *view = &files[i]->view;
        if (view->rejection == VKP_REJECTED_UNREADABLE)
            can_replace = !view->is_archive;
        else if (!view->running)
            state.candidates[state.count++] = consider(files[i], folder);
    }
    size_t bytes = 0;
    if (can_replace) {
        spare_the_latest(&state);
        bytes = bytes_due(&state, options.is_last_time);
    }
    if (bytes && bytes <= options.most_bytes)
        fold(&state);
    free(state.candidates);
    return bytes <= options.most_bytes;
}
