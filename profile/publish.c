#include "profile/publish.h"

#include "profile/archive.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* A file is locked just after it is made. An older one that is unlocked is abandoned. */
    ABANDONED_SECONDS = 60,
    /* Starts that are closer together than this share the work of tidying a crowded folder. */
    BUSY_SECONDS = 10,
    FILES_PER_START = 16
};

static time_t seconds_since(time_t then)
{
    return (time_t)(vkp_unix_ns() / VKP_SECOND_NS) - then;
}

static time_t age_seconds(int folder, const char *name)
{
    struct stat status;
    return fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) ? 0 : seconds_since(status.st_mtime);
}

static void delete_if_abandoned(int folder, const char *name)
{
    if (age_seconds(folder, name) > ABANDONED_SECONDS && !vkp_file_is_held_at(folder, name))
        unlinkat(folder, name, 0);
}

static void delete_abandoned_drafts(int app_folder)
{
    DIR *entries = vkp_folder_entries(app_folder);
    if (!entries)
        return;
    for (const struct dirent *entry; (entry = readdir(entries));) {
        const char *ending = strrchr(entry->d_name, '.');
        if (ending && !strcmp(ending, VKP_UNFINISHED_ENDING))
            delete_if_abandoned(app_folder, entry->d_name);
    }
    closedir(entries);
}

/*
 * Tidying opens every file, so with many processes of one app each start would cost as much as all
 * before it. Each start adds a file, which makes their number a counter of turns.
 */
static bool is_our_turn(int app_folder)
{
    bool is_busy = age_seconds(app_folder, ".") < BUSY_SECONDS;
    DIR *entries = is_busy ? vkp_folder_entries(app_folder) : NULL;
    if (!entries)
        return true;
    size_t count = 0, stride = 1;
    while (readdir(entries))
        count++;
    closedir(entries);
    while (count / (2 * stride) >= FILES_PER_START)
        stride *= 2;
    return count % stride == 0;
}

/* Returns whether none of the files was in use, and so all are gone. */
static bool delete_unless_in_use(const vkp_folder *folder, int app_folder, const vkp_files *files)
{
    for (size_t i = 0; i < files->count; i++) {
        if (vkp_file_is_in_use(files->items[i], folder))
            return false;
    }
    for (size_t i = 0; i < files->count; i++) {
        uint64_t id = files->items[i]->id;
        vkp_file_name segment = vkp_file_name_of(id, VKP_SEGMENT_ENDING);
        unlinkat(app_folder, id ? segment.text : VKP_ARCHIVE_FILE, 0);
    }
    return true;
}

static const vkp_identity *any_identity(const vkp_files *files)
{
    for (size_t i = 0; i < files->count; i++) {
        if (files->items[i]->view.rejection == VKP_ACCEPTED)
            return &files->items[i]->identity;
    }
    return NULL;
}

/*
 * Expires an app if it is due, or whenever it is idle if `evict`. Our own app, whose `identity` is
 * given, is folded otherwise. Returns whether its files are gone.
 *
 * Another user may be running the same app, where we cannot see it, and our numbers are part of its
 * counters. So in a shared folder an expired app keeps its archive, and readers decide.
 */
static bool tidy_app(const vkp_folder *folder, int app_folder, const vkp_identity *identity,
                     bool evict)
{
    if (flock(app_folder, LOCK_EX | LOCK_NB))
        return false;
    delete_abandoned_drafts(app_folder);
    vkp_files files = {.limit = SIZE_MAX, .only_ended = true};
    bool deleted = false;
    if (vkp_files_add_folder(&files, app_folder, geteuid())) {
        bool expired = vkp_files_have_expired(files.items, files.count);
        const vkp_identity *known = identity ? identity : any_identity(&files);
        /* Another app is looked at only after a day without change, which settles unknown ones. */
        if (evict || (expired && !folder->is_shared) || !known)
            deleted = delete_unless_in_use(folder, app_folder, &files);
        else if (identity || expired)
            vkp_archive_fold(folder, app_folder, known, &files, expired);
    }
    vkp_files_truncate(&files, 0);
    flock(app_folder, LOCK_UN);
    return deleted;
}

typedef struct other_app {
    uint64_t id;
    struct timespec started; /* its folder's mtime */
    time_t looked_at;        /* and ctime */
} other_app;

static int oldest_first(const void *left, const void *right)
{
    const other_app *a = left, *b = right;
    return (a->started.tv_sec > b->started.tv_sec) - (a->started.tv_sec < b->started.tv_sec);
}

static void expire_apps(const vkp_folder *folder, other_app *apps, size_t count)
{
    qsort(apps, count, sizeof *apps, oldest_first);
    for (size_t i = 0, left = count; i < count; i++) {
        bool evict = left >= VKP_APPS_PER_OWNER;
        if (!evict && seconds_since(apps[i].looked_at) <= VKP_EXPIRY_SECONDS)
            continue;
        vkp_file_name name = vkp_file_name_of(apps[i].id, "");
        int app_folder = openat(folder->descriptor, name.text, VKP_OPEN_FOLDER | O_NOFOLLOW);
        if (app_folder < 0)
            continue;
        if (tidy_app(folder, app_folder, NULL, evict))
            left -= !unlinkat(folder->descriptor, name.text, AT_REMOVEDIR);
        else
            futimens(app_folder, (struct timespec[]){{.tv_nsec = UTIME_OMIT}, apps[i].started});
        close(app_folder);
    }
}

static void tidy_other_apps(const vkp_folder *folder, uint64_t own_id)
{
    DIR *entries = vkp_folder_entries(folder->descriptor);
    if (!entries)
        return;
    /* Each start adds at most one app, so whatever this leaves out is soon reached. */
    const size_t capacity = 4 * VKP_APPS_PER_OWNER;
    other_app *apps = malloc(capacity * sizeof *apps);
    size_t count = 0;
    for (const struct dirent *entry; apps && count < capacity && (entry = readdir(entries));) {
        uint64_t id = vkp_file_name_id(entry->d_name, "");
        struct stat status;
        if (id && id != own_id &&
            !fstatat(folder->descriptor, entry->d_name, &status, AT_SYMLINK_NOFOLLOW))
            apps[count++] = (other_app){id, status.st_mtim, status.st_ctime};
        else if (vkp_file_name_id(entry->d_name, VKP_RUN_ENDING))
            delete_if_abandoned(folder->descriptor, entry->d_name);
    }
    closedir(entries);
    if (apps)
        expire_apps(folder, apps, count);
    free(apps);
}

/* Returns zero or an errno. */
static int create_segment(vkp_segment *segment, int app_folder, unsigned mode,
                          const vkp_identity *identity, const uint64_t runs[VKP_RUN_MAX])
{
    vkp_file_name draft = vkp_file_name_of(vkp_random_id(), VKP_UNFINISHED_ENDING);
    int error;
    if (vkp_segment_init(segment, vkp_file_create_held(app_folder, draft.text, mode), identity)) {
        memcpy(segment->header->runs, runs, sizeof segment->header->runs);
        vkp_file_name name = vkp_file_name_of(segment->header->id, VKP_SEGMENT_ENDING);
        if (!renameat(app_folder, draft.text, app_folder, name.text))
            return 0;
        error = errno;
        vkp_segment_finish(segment);
    } else {
        error = errno;
    }
    unlinkat(app_folder, draft.text, 0);
    return error;
}

bool vkp_segment_publish(vkp_segment *segment, const vkp_folder *folder,
                         const vkp_identity *identity, const uint64_t runs[VKP_RUN_MAX])
{
    uint64_t app_id = vkp_identity_folder_id(identity);
    tidy_other_apps(folder, app_id);

    /* Another process may expire the app's folder just as we enter it; tidying may make room. */
    int error = ENOENT;
    for (int try = 0; try < 3 && (error == ENOENT || error == ENOSPC); try++) {
        int app_folder =
            vkp_folder_enter(folder->descriptor, vkp_file_name_of(app_id, "").text, folder->mode);
        if (app_folder < 0) {
            error = errno;
            continue;
        }
        if (try || is_our_turn(app_folder))
            tidy_app(folder, app_folder, identity, false);
        error = create_segment(segment, app_folder, folder->mode, identity, runs);
        close(app_folder);
    }
    errno = error;
    return !error;
}
