#include "profile/files.h"

#include "profile/folder.h"
#include "profile/names.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

uint64_t vkp_identity_folder_id(const vkp_identity *identity)
{
    return vkp_hash(identity->text, identity->bytes, VKP_SEGMENT_VERSION);
}

static void check_contents(vkp_file *file, int descriptor)
{
    /* A running process may use more than the file had a moment ago. */
    struct stat status;
    while (!vkp_view_check(&file->view, file->bytes)) {
        if (!file->view.running || file->view.rejection != VKP_REJECTED_TRUNCATED ||
            fstat(descriptor, &status) || (size_t)status.st_size <= file->bytes ||
            status.st_size > VKP_SEGMENT_MAX_BYTES)
            return;
        file->bytes = (size_t)status.st_size;
    }
    file->identity = file->view.header->identity;
    /* A copy of a segment under another name would count twice. */
    if (file->identity.bytes > sizeof file->identity.text ||
        (file->id && file->view.header->id != file->id))
        file->view.rejection = VKP_REJECTED_CORRUPT;
}

/* False when out of memory. */
static bool map_file(vkp_file *file, int descriptor, uid_t owner)
{
    vkp_view *view = &file->view;
    struct stat status;
    if (fstat(descriptor, &status) || !S_ISREG(status.st_mode))
        view->rejection = VKP_REJECTED_NOT_A_FILE;
    else if (status.st_uid != owner)
        view->rejection = VKP_REJECTED_WRONG_OWNER;
    else if ((size_t)status.st_size <= file->start)
        view->rejection = VKP_REJECTED_TRUNCATED;
    else if (status.st_size > VKP_SEGMENT_MAX_BYTES)
        view->rejection = VKP_REJECTED_FOREIGN;
    if (view->rejection != VKP_ACCEPTED)
        return true;

    file->bytes = (size_t)status.st_size - file->start;
    view->mapped_bytes = view->running ? VKP_SEGMENT_MAX_BYTES : file->bytes;
    void *mapping =
        mmap(NULL, view->mapped_bytes, PROT_READ, MAP_SHARED, descriptor, (off_t)file->start);
    if (mapping == MAP_FAILED) {
        view->rejection = VKP_REJECTED_UNREADABLE;
        return errno != ENOMEM;
    }
    view->header = mapping;
    view->is_own_mapping = true;
    check_contents(file, descriptor);
    return true;
}

static vkp_file *append(vkp_files *files, uint64_t id)
{
    vkp_file *file = VKP_RESERVE(files->list, 1) ? calloc(1, sizeof *file) : NULL;
    if (!file)
        return NULL;
    *file = (vkp_file){.id = id, .view = {.is_archive = !id, .rejection = VKP_ACCEPTED}};
    return files->list.at[files->list.count++] = file;
}

/* Maps a file, and any further parts as files of their own. False when out of memory. */
static bool map_parts(vkp_files *files, vkp_file *file, int descriptor, uid_t owner)
{
    while (map_file(file, descriptor, owner)) {
        vkp_view *view = &file->view;
        if (files->for_tidying && view->header)
            madvise((void *)view->header, view->mapped_bytes, MADV_DONTFORK);
        bool may_go_on = view->is_archive && view->rejection == VKP_ACCEPTED;
        size_t step = may_go_on ? VKP_LOAD(view->header->next_part) : 0, start = file->start + step;
        if (step % VKP_PART_ALIGNMENT)
            view->rejection = VKP_REJECTED_CORRUPT;
        if (!step || view->rejection != VKP_ACCEPTED)
            return true;
        if (files->list.count >= files->limit) {
            files->left_out++;
            return true;
        }
        if (!(file = append(files, 0)))
            return false;
        file->start = start;
    }
    return false;
}

/* Adds nothing if the file does not exist. */
static bool add_file(vkp_files *files, int folder, const char *name, uint64_t id, uid_t owner)
{
    int descriptor = openat(folder, name, VKP_OPEN_FILE);
    int error = descriptor < 0 ? errno : 0;
    if (error == ENOENT || vkp_is_shortage(error))
        return error == ENOENT;

    vkp_file *file = append(files, id);
    if (error) {
        if (file)
            file->view.rejection = error == ELOOP || error == ENXIO ? VKP_REJECTED_NOT_A_FILE
                                                                    : VKP_REJECTED_UNREADABLE;
        return file;
    }
    /* Before the size: once a process has ended, its file no longer grows. */
    if (file)
        file->view.running = id && vkp_file_is_held(descriptor);
    bool mapped = file && ((file->view.running && files->for_tidying) ||
                           map_parts(files, file, descriptor, owner));
    close(descriptor);
    if (!mapped)
        errno = ENOMEM;
    return mapped;
}

static bool add_segments(vkp_files *files, int folder, uid_t owner, vkp_map *by_id)
{
    DIR *entries = vkp_folder_entries(folder);
    if (!entries)
        return !vkp_is_shortage(errno);
    bool complete = true;
    for (const struct dirent *entry; complete && (entry = readdir(entries));) {
        uint64_t id = vkp_file_name_id(entry->d_name, VKP_SEGMENT_ENDING);
        size_t index = files->list.count;
        if (!id || vkp_map_get(by_id, id))
            continue;
        if (index >= files->limit) {
            files->left_out++;
            continue;
        }
        complete = add_file(files, folder, entry->d_name, id, owner) &&
                   (index == files->list.count ||
                    vkp_map_put(by_id, id, (uintptr_t)files->list.at[index]));
    }
    closedir(entries);
    return complete;
}

static void mark_absorbed(vkp_file *archive, const vkp_map *by_id)
{
    if (archive->view.rejection != VKP_ACCEPTED)
        return;
    uint32_t count = VKP_LOAD(archive->view.header->absorbed_count);
    const uint64_t *ids =
        count ? vkp_view_at(&archive->view, archive->view.header->absorbed, count * sizeof *ids)
              : NULL;
    for (uint32_t i = 0; ids && i < count; i++) {
        vkp_file *segment = (vkp_file *)(uintptr_t)vkp_map_get(by_id, ids[i]);
        if (segment)
            segment->archived = true;
    }
}

/* Marks the segments whose files have gone. Returns whether there were any. */
static bool mark_deleted(vkp_file *const *segments, size_t count, int folder)
{
    bool any = false;
    for (size_t i = 0; i < count; i++) {
        struct stat status;
        vkp_file_name name = vkp_file_name_of(segments[i]->id, VKP_SEGMENT_ENDING);
        if (!segments[i]->archived && fstatat(folder, name.text, &status, AT_SYMLINK_NOFOLLOW) &&
            errno == ENOENT)
            any = segments[i]->archived = true;
    }
    return any;
}

/*
 * The archiver renames a new archive into place and then deletes the segments that it lists. So a
 * segment that was gone before we opened the archive is in it, and one that still exists afterwards
 * is in it only if listed. For one that goes in between, we open the archive again.
 */
bool vkp_files_add_folder(vkp_files *files, int app_folder, uid_t owner)
{
    size_t first = files->list.count;
    vkp_map by_id = {0};
    bool complete = add_segments(files, app_folder, owner, &by_id);
    for (size_t end = files->list.count; complete; vkp_files_truncate(files, end)) {
        complete = add_file(files, app_folder, VKP_ARCHIVE_FILE, 0, owner);
        if (files->list.count > end)
            mark_absorbed(files->list.at[end], &by_id);
        if (end == first || !mark_deleted(files->list.at + first, end - first, app_folder))
            break;
    }
    vkp_map_finish(&by_id);
    return complete;
}

/*
 * A process reads the date once, at its start. After a suspend or a step of the clock all its later
 * dates are too early, so while its boot lasts the monotonic clock must agree.
 */
static bool was_active_lately(vkp_view *view)
{
    const uint64_t expiry_ns = VKP_EXPIRY_SECONDS * VKP_SECOND_NS;
    if (vkp_view_active_unix_ns(view) >= vkp_unix_ns() - expiry_ns)
        return true;
    return view->header->boot_id && view->header->boot_id == vkp_boot_id() &&
           vkp_monotonic_ns() - vkp_view_active_ns(view) <= expiry_ns;
}

bool vkp_files_have_expired(vkp_file *const *files, size_t count)
{
    bool any = false;
    for (size_t i = 0; i < count; i++) {
        vkp_view *view = &files[i]->view;
        if (view->running)
            return false;
        if (view->rejection != VKP_ACCEPTED)
            continue;
        if (was_active_lately(view))
            return false;
        any = true;
    }
    return any;
}

void vkp_files_truncate(vkp_files *files, size_t first)
{
    while (files->list.count > first) {
        vkp_file *file = files->list.at[--files->list.count];
        if (file->view.header)
            munmap((void *)file->view.header, file->view.mapped_bytes);
        free(file);
    }
    if (!first) {
        free(files->list.at);
        files->list.at = NULL;
        files->list.capacity = 0;
    }
}

typedef enum outcome {
    ALL_READ,
    SOME_REJECTED,
    OUT_OF_MEMORY
} outcome;

static outcome read_accepted(vkp_file *const *files, size_t count, const vkp_read_options *options,
                             vkp_profile *profile, vkp_app *app)
{
    outcome result = ALL_READ;
    /* From the back, because each process goes to the front of the app's list. */
    for (size_t i = count; i--;) {
        vkp_view *view = &files[i]->view;
        app->lacks_a_process |= view->rejection == VKP_REJECTED_CHANGING;
        if (view->rejection != VKP_ACCEPTED)
            continue;
        if (!app->tree && !(app->tree = vkp_tree_create()))
            return OUT_OF_MEMORY;
        if (!app->name && !vkp_identity_unpack(&files[i]->identity, app, &profile->arena))
            view->rejection = VKP_REJECTED_CORRUPT;
        else if (!vkp_view_read(view, options, profile, app))
            return OUT_OF_MEMORY;
        if (files[i]->ended_too_soon)
            view->rejection = VKP_REJECTED_TRUNCATED;
        if (view->rejection != VKP_ACCEPTED)
            result = SOME_REJECTED;
    }
    return profile->arena.failed ? OUT_OF_MEMORY : result;
}

vkp_app *vkp_files_read_app(vkp_file *const *files, size_t count, const vkp_read_options *options,
                            vkp_profile *profile)
{
    /* Files are read straight into the sum, which is made again in the rare case of a bad one. */
    vkp_app *app = vkp_arena_allocate(&profile->arena, sizeof *app);
    while (app) {
        outcome result = read_accepted(files, count, options, profile, app);
        if (result == ALL_READ)
            return app;
        vkp_app_destroy_trees(app);
        *app = (vkp_app){0};
        if (result == OUT_OF_MEMORY)
            break;
    }
    errno = ENOMEM;
    return NULL;
}
