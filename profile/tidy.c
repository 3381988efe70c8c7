#include "profile/tidy.h"

#include "profile/archive.h"

#include <stdlib.h>
#include <sys/file.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* A file is locked just after it is made. An older one that is unlocked is abandoned. */
    ABANDONED_SECONDS = 60,
    /* Starts that are closer together than this share the work of tidying a crowded folder. */
    BUSY_SECONDS = 10,
    FILES_PER_START = 16,
    /* Each takes about two milliseconds. */
    QUICK_FILES = 48,
    QUICK_BYTES = 1 << 20
};

/* In an app's folder, one for each process that has begun the chores that are left. */
#define TRY_ENDING ".try"

typedef struct tidying {
    const vkp_folder *folder;
    vkp_files *files; /* of every app so far if it is quick, else of the one at hand */
    bool is_quick;
    size_t bytes_left; /* to fold or to free */
    bool is_unfinished;
} tidying;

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

static void forget_tries(int app_folder)
{
    for (uint64_t try = 1; try <= VKP_CHORES_TRIES; try++)
        unlinkat(app_folder, vkp_file_name_of(try, TRY_ENDING).text, 0);
}

/* Returns whether none of the files was in use, and so all are gone. */
static bool delete_unless_in_use(tidying *state, int app_folder, vkp_file *const *files,
                                 size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (vkp_file_is_in_use(files[i], state->folder))
            return false;
    }
    for (size_t i = 0; i < count; i++) {
        vkp_file_name segment = vkp_file_name_of(files[i]->id, VKP_SEGMENT_ENDING);
        unlinkat(app_folder, files[i]->id ? segment.text : VKP_ARCHIVE_FILE, 0);
        state->is_unfinished |= files[i]->bytes > state->bytes_left;
        state->bytes_left -= MIN(state->bytes_left, files[i]->bytes);
    }
    forget_tries(app_folder);
    return true;
}

static const vkp_identity *any_identity(vkp_file *const *files, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (files[i]->view.rejection == VKP_ACCEPTED)
            return &files[i]->identity;
    }
    return NULL;
}

/*
 * Expires a locked app if it is due, or whenever it is idle if `evict`. Our own app, whose
 * `identity` is given, is folded otherwise. Returns whether its files are gone.
 *
 * Another user may be running the same app, where we cannot see it, and our numbers are part of its
 * counters. So in a shared folder an expired app keeps its archive, and readers decide.
 */
static bool tidy_app(tidying *state, int app_folder, const vkp_identity *identity, bool evict)
{
    if (!state->is_quick)
        vkp_files_truncate(state->files, 0);
    delete_abandoned_drafts(app_folder);
    size_t first = state->files->list.count;
    bool listed = vkp_files_add_folder(state->files, app_folder, geteuid());
    state->is_unfinished |= state->files->left_out > 0;
    if (!listed || state->files->left_out)
        return false;
    size_t count = state->files->list.count - first;
    vkp_file *const *files = count ? state->files->list.at + first : NULL;

    bool expired = vkp_files_have_expired(files, count);
    const vkp_identity *known = identity ? identity : any_identity(files, count);
    /* Another app is looked at only after a day without change, which settles unknown ones. */
    if (evict || (expired && !state->folder->is_shared) || !known)
        return delete_unless_in_use(state, app_folder, files, count);
    if (identity || expired)
        state->is_unfinished |= !vkp_archive_fold(state->folder, app_folder, known, files, count,
                                                  (vkp_fold_options){expired, state->bytes_left});
    return false;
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

static void expire_apps(tidying *state, other_app *apps, size_t count)
{
    const vkp_folder *folder = state->folder;
    qsort(apps, count, sizeof *apps, oldest_first);
    for (size_t i = 0, left = count; i < count; i++) {
        bool evict = left >= VKP_APPS_PER_OWNER;
        if (!evict && seconds_since(apps[i].looked_at) <= VKP_EXPIRY_SECONDS)
            continue;
        if (state->files->list.count >= state->files->limit) {
            state->is_unfinished = true;
            return;
        }
        vkp_file_name name = vkp_file_name_of(apps[i].id, "");
        int app_folder = openat(folder->descriptor, name.text, VKP_OPEN_FOLDER | O_NOFOLLOW);
        if (app_folder < 0)
            continue;
        if (!flock(app_folder, LOCK_EX | LOCK_NB)) {
            if (tidy_app(state, app_folder, NULL, evict))
                left -= !unlinkat(folder->descriptor, name.text, AT_REMOVEDIR);
            else if (!state->is_unfinished)
                futimens(app_folder, (struct timespec[]){{.tv_nsec = UTIME_OMIT}, apps[i].started});
            flock(app_folder, LOCK_UN);
        }
        close(app_folder);
    }
}

static void tidy_other_apps(tidying *state, uint64_t own_id)
{
    const vkp_folder *folder = state->folder;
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
        expire_apps(state, apps, count);
    free(apps);
}

void vkp_tidy_thoroughly(const vkp_folder *folder, int app_folder, const vkp_identity *identity)
{
    vkp_files files = {.limit = SIZE_MAX, .for_tidying = true};
    tidying state = {folder, &files, .bytes_left = SIZE_MAX};
    tidy_other_apps(&state, vkp_identity_folder_id(identity));
    if (app_folder >= 0 && !flock(app_folder, LOCK_EX | LOCK_NB)) {
        tidy_app(&state, app_folder, identity, false);
        forget_tries(app_folder);
        flock(app_folder, LOCK_UN);
    }
    vkp_files_truncate(&files, 0);
}

/* Takes one of the tries, if any is left. They are empty files, which need no room. */
static bool take_try(int app_folder)
{
    for (uint64_t try = 1; try <= VKP_CHORES_TRIES; try++) {
        int file = openat(app_folder, vkp_file_name_of(try, TRY_ENDING).text,
                          VKP_OPEN_FILE | O_CREAT | O_EXCL, 0600);
        if (file >= 0)
            return !close(file);
    }
    return false;
}

bool vkp_tidy_quickly(vkp_chores *chores, const vkp_folder *folder, int app_folder,
                      const vkp_identity *identity)
{
    if (!is_our_turn(app_folder) || flock(app_folder, LOCK_EX | LOCK_NB))
        return false;
    vkp_files files = {.limit = QUICK_FILES, .for_tidying = true};
    tidying state = {folder, &files, .is_quick = true, .bytes_left = QUICK_BYTES};
    tidy_app(&state, app_folder, identity, false);
    tidy_other_apps(&state, vkp_identity_folder_id(identity));
    if (state.is_unfinished && take_try(app_folder)) {
        chores->app_folder = app_folder;
        chores->folder = *folder;
        chores->identity = *identity;
        chores->files = files;
        return true;
    }
    vkp_files_truncate(&files, 0);
    if (state.is_unfinished)
        vkp_tidy_thoroughly(folder, app_folder, identity);
    flock(app_folder, LOCK_UN);
    return false;
}

void vkp_chores_finish(vkp_chores *chores)
{
    vkp_files_truncate(&chores->files, 0);
    chores->folder.descriptor = openat(chores->app_folder, "..", VKP_OPEN_FOLDER);
    if (chores->folder.descriptor >= 0) {
        vkp_tidy_thoroughly(&chores->folder, chores->app_folder, &chores->identity);
        close(chores->folder.descriptor);
    }
    flock(chores->app_folder, LOCK_UN);
    close(chores->app_folder);
    chores->app_folder = -1;
}
