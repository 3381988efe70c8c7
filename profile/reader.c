#include "profile/reader.h"

#include "profile/files.h"
#include "profile/folder.h"
#include "profile/names.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

/* Keeps one user from using up the 65,530 mappings that a process may have. */
enum {
    FILES_PER_OWNER = 16384
};

typedef struct gathering {
    const vkp_read_options *options;
    vkp_profile *profile;
    vkp_files files;
    vkp_map folders_seen;
    uid_t owner;
} gathering;

static __thread const vkp_files *files_being_read;

/* Puts zeroes in the file's place, so that the reading goes on harmlessly to its end. */
static void on_bus_error(int number, siginfo_t *info, void *context)
{
    (void)context;
    const vkp_files *files = files_being_read;
    for (size_t i = 0; files && info->si_code > 0 && i < files->list.count; i++) {
        vkp_file *file = files->list.at[i];
        void *start = (void *)file->view.header;
        if (start && (uintptr_t)info->si_addr - (uintptr_t)start < file->view.mapped_bytes &&
            mmap(start, file->view.mapped_bytes, PROT_READ, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS,
                 -1, 0) == start) {
            file->ended_too_soon = true;
            return;
        }
    }
    signal(number, SIG_DFL);
    raise(number);
}

void vkp_reader_guard_against_truncation(void)
{
    struct sigaction action = {.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO};
    sigaction(SIGBUS, &action, NULL);
}

/* Each of these returns false, with errno set, only when we ran out of something. */
typedef bool folder_visitor(gathering *state, int folder);

static bool visit_subfolders(gathering *state, int folder, bool (*is_wanted)(const char *name),
                             folder_visitor *visit)
{
    DIR *entries = vkp_folder_entries(folder);
    if (!entries)
        return !vkp_is_shortage(errno);
    int error = 0;
    for (const struct dirent *entry; !error && (entry = readdir(entries));) {
        if (!is_wanted(entry->d_name))
            continue;
        /* Most failures are other users' folders, which are none of our business. */
        int subfolder = openat(folder, entry->d_name, VKP_OPEN_FOLDER | O_NOFOLLOW);
        if (subfolder < 0) {
            error = vkp_is_shortage(errno) ? errno : 0;
            state->profile->rejected[VKP_REJECTED_NOT_A_FILE] += errno == ENOTDIR || errno == ELOOP;
            continue;
        }
        error = visit(state, subfolder) ? 0 : errno;
        close(subfolder);
    }
    closedir(entries);
    errno = error;
    return !error;
}

static bool is_app_name(const char *name)
{
    return vkp_file_name_id(name, "");
}

static bool visit_app(gathering *state, int folder)
{
    if (state->files.list.count >= state->files.limit) {
        state->files.left_out++;
        return true;
    }
    return vkp_files_add_folder(&state->files, folder, state->owner);
}

static bool visit_owner(gathering *state, int folder)
{
    /* Its name need not be its owner's id as we see it: a container may have ids of its own. */
    struct stat status;
    if (fstat(folder, &status) || status.st_mode & S_IWOTH) {
        state->profile->rejected[VKP_REJECTED_WRONG_OWNER]++;
        return true;
    }
    uint64_t key = vkp_hash(&status.st_ino, sizeof status.st_ino, status.st_dev);
    if (vkp_map_get(&state->folders_seen, key))
        return true;
    state->owner = status.st_uid;
    state->files.limit = state->files.list.count + FILES_PER_OWNER;
    return vkp_map_put(&state->folders_seen, key, 1) &&
           visit_subfolders(state, folder, is_app_name, visit_app);
}

static bool gather(gathering *state, const char *path)
{
    int folder = open(path, VKP_OPEN_FOLDER);
    if (folder < 0)
        return !vkp_is_shortage(errno);
    int error = visit_subfolders(state, folder, vkp_is_owner_name, visit_owner) ? 0 : errno;
    close(folder);
    errno = error;
    return !error;
}

static bool is_wanted(const vkp_file *file, uint64_t run_id)
{
    if (file->view.rejection != VKP_ACCEPTED || file->archived)
        return false;
    for (int i = 0; run_id && i < VKP_RUN_MAX; i++) {
        if (file->view.header->runs[i] == run_id)
            return true;
    }
    return !run_id;
}

static int compare_identities(const vkp_identity *a, const vkp_identity *b)
{
    int order = memcmp(a->text, b->text, MIN(a->bytes, b->bytes));
    return order ? order : (int)a->bytes - (int)b->bytes;
}

static int by_identity_then_age(const void *left, const void *right)
{
    const vkp_file *a = *(vkp_file *const *)left, *b = *(vkp_file *const *)right;
    int order = compare_identities(&a->identity, &b->identity);
    uint64_t a_ns = a->view.header->started_unix_ns, b_ns = b->view.header->started_unix_ns;
    return order ? order : (a_ns > b_ns) - (a_ns < b_ns);
}

static bool read_apps(gathering *state)
{
    vkp_file **wanted = calloc(state->files.list.count + 1, sizeof *wanted);
    if (!wanted)
        return false;
    size_t count = 0;
    for (size_t i = 0; i < state->files.list.count; i++) {
        if (is_wanted(state->files.list.at[i], state->options->run_id))
            wanted[count++] = state->files.list.at[i];
    }
    qsort(wanted, count, sizeof *wanted, by_identity_then_age);

    vkp_app **link = &state->profile->apps;
    size_t first = 0;
    for (size_t end = 0; first < count; first = end) {
        while (end < count && !compare_identities(&wanted[first]->identity, &wanted[end]->identity))
            end++;
        /* For all its owners together, or its counters would fall by one owner's part. */
        if (!state->options->run_id && vkp_files_have_expired(wanted + first, end - first))
            continue;
        vkp_app *app =
            vkp_files_read_app(wanted + first, end - first, state->options, state->profile);
        if (!app)
            break;
        if (app->tree) {
            *link = app;
            link = &app->next;
        }
    }
    free(wanted);
    return first == count;
}

vkp_profile *vkp_read_folders(const char *const *folders, size_t folder_count,
                              const vkp_read_options *options)
{
    gathering state = {.options = options, .profile = vkp_profile_create()};
    files_being_read = &state.files;
    bool complete = state.profile;
    for (size_t i = 0; complete && i < folder_count; i++)
        complete = gather(&state, folders[i]);
    complete = complete && read_apps(&state);
    files_being_read = NULL;

    int error = errno;
    if (complete) {
        state.profile->rejected[VKP_REJECTED_TOO_MANY] = (uint32_t)state.files.left_out;
        for (size_t i = 0; i < state.files.list.count; i++) {
            vkp_rejection rejection = state.files.list.at[i]->view.rejection;
            if (rejection != VKP_ACCEPTED)
                state.profile->rejected[rejection]++;
        }
    } else {
        vkp_profile_destroy(state.profile);
    }
    vkp_files_truncate(&state.files, 0);
    vkp_map_finish(&state.folders_seen);
    errno = error;
    return complete ? state.profile : NULL;
}
