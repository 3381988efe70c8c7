#include "profile/archive.h"

#include "profile/ring.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

bool vkp_file_is_in_use(const vkp_file *file, const vkp_folder *folder)
{
    if (file->view.running)
        return true;
    for (int i = 0; file->view.rejection == VKP_ACCEPTED && i < VKP_RUN_MAX; i++) {
        uint64_t run_id = file->view.header->runs[i];
        if (run_id && !file->archived && vkp_folder_has_run(folder, run_id))
            return true;
    }
    return false;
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

static bool write_header(vkp_segment *archive, const vkp_app *app, vkp_file *const *dead,
                         size_t dead_count)
{
    vkp_segment_header *header = archive->header;
    header->started_unix_ns = app->first_seen_unix_ns;
    header->started_ns = 0;
    header->active_ns = app->active_unix_ns - app->first_seen_unix_ns;
    header->archived_elapsed_ns = app->elapsed_ns;
    header->absorbed = vkp_segment_allocate(archive, dead_count * sizeof(uint64_t));
    if (!header->absorbed)
        return false;
    uint64_t *ids = vkp_segment_at(archive, header->absorbed);
    for (size_t i = 0; i < dead_count; i++)
        ids[header->absorbed_count++] = dead[i]->id;
    return true;
}

static bool replace_archive(const vkp_folder *folder, int app_folder, const vkp_identity *identity,
                            const vkp_app *app, vkp_file *const *dead, size_t dead_count)
{
    uint32_t limits[VKP_FAMILY_COUNT];
    for (int family = 0; family < VKP_FAMILY_COUNT; family++)
        limits[family] = vkp_families[family].node_limit;
    vkp_tree *tree = vkp_tree_limit(app->tree, limits, NULL);

    /* Only the holder of the folder's lock uses this name. */
    const char *draft = VKP_ARCHIVE_FILE VKP_UNFINISHED_ENDING;
    unlinkat(app_folder, draft, 0);
    vkp_segment archive;
    bool replaced = false;
    if (tree && vkp_segment_init(&archive, vkp_file_create_held(app_folder, draft, folder->mode),
                                 identity)) {
        archive.may_fill_folder = true;
        replaced = write_tree(&archive, tree) && write_header(&archive, app, dead, dead_count) &&
                   !renameat(app_folder, draft, app_folder, VKP_ARCHIVE_FILE);
        vkp_segment_finish(&archive);
    }
    if (!replaced)
        unlinkat(app_folder, draft, 0);
    vkp_tree_destroy(tree);
    return replaced;
}

/* `dead` are the segments to delete. `sources` are those that no archive has yet, and the archive.
 */
static void fold(const vkp_folder *folder, int app_folder, const vkp_identity *identity,
                 vkp_file *const *dead, size_t dead_count, vkp_file *const *sources,
                 size_t source_count)
{
    vkp_profile *profile = vkp_profile_create();
    if (!profile)
        return;
    const vkp_app *app = profile->apps =
        vkp_files_read_app(sources, source_count, &(vkp_read_options){0}, profile);
    if (app &&
        (!app->tree || replace_archive(folder, app_folder, identity, app, dead, dead_count))) {
        for (size_t i = 0; i < dead_count; i++)
            unlinkat(app_folder, vkp_file_name_of(dead[i]->id, VKP_SEGMENT_ENDING).text, 0);
    }
    vkp_profile_destroy(profile);
}

void vkp_archive_fold(const vkp_folder *folder, int app_folder, const vkp_identity *identity,
                      const vkp_files *files, bool last_time)
{
    vkp_file **dead = calloc(2 * files->count + 1, sizeof *dead);
    if (!dead)
        return;
    vkp_file **sources = dead + files->count;
    size_t dead_count = 0, source_count = 0, dead_bytes = 0;
    bool can_replace = true;
    for (size_t i = 0; i < files->count; i++) {
        vkp_file *file = files->items[i];
        if (file->view.rejection == VKP_REJECTED_UNREADABLE) {
            can_replace &= !file->view.is_archive;
            continue;
        }
        if (vkp_file_is_in_use(file, folder))
            continue;
        if (!file->archived)
            sources[source_count++] = file;
        if (!file->view.is_archive) {
            dead[dead_count++] = file;
            dead_bytes += file->bytes;
        }
    }
    if (can_replace &&
        (dead_count >= (last_time ? 1 : VKP_FOLD_SEGMENTS) || dead_bytes >= VKP_FOLD_BYTES))
        fold(folder, app_folder, identity, dead, dead_count, sources, source_count);
    free(dead);
}
