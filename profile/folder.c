#include "profile/folder.h"

#include "profile/clock.h"
#include "profile/names.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

void vkp_folder_list_defaults(vkp_folder_list *list)
{
    const char *chosen = secure_getenv("VKPULSE_DIR");
    snprintf(list->fallback, sizeof list->fallback, "/dev/shm/vkpulse-%u", geteuid());
    list->count = chosen && *chosen ? 1 : 2;
    list->paths[0] = list->count == 1 ? chosen : VKP_SYSTEM_FOLDER;
    list->paths[1] = list->fallback;
}

static void close_keeping_errno(int descriptor)
{
    int error = errno;
    close(descriptor);
    errno = error;
}

int vkp_folder_enter(int parent, const char *name, unsigned mode)
{
    if (mkdirat(parent, name, mode) && errno != EEXIST)
        return -1;
    /* Anyone may make a name in a shared folder, so it must prove to be ours. */
    int descriptor = openat(parent, name, VKP_OPEN_FOLDER | O_NOFOLLOW);
    struct stat status;
    if (descriptor >= 0 && (fstat(descriptor, &status) || status.st_uid != geteuid())) {
        close(descriptor);
        errno = EACCES;
        return -1;
    }
    return descriptor;
}

bool vkp_is_owner_name(const char *name)
{
    return !name[strspn(name, "0123456789")];
}

static bool has_other_owner(int top, const char *owner)
{
    DIR *entries = vkp_folder_entries(top);
    if (!entries)
        return true;
    const struct dirent *entry;
    do
        entry = readdir(entries);
    while (entry && (!vkp_is_owner_name(entry->d_name) || !strcmp(entry->d_name, owner)));
    bool found = entry;
    closedir(entries);
    return found;
}

/*
 * Our user as the machine outside knows it, since every rootless container has a root of its own.
 */
static unsigned long outer_user(void)
{
    unsigned long user = geteuid();
    FILE *map = fopen("/proc/self/uid_map", "re");
    for (char line[64], *at; map && (at = fgets(line, sizeof line, map));) {
        unsigned long inner = strtoul(at, &at, 10), outer = strtoul(at, &at, 10);
        if (user >= inner && user - inner < strtoul(at, NULL, 10)) {
            user += outer - inner;
            break;
        }
    }
    if (map)
        fclose(map);
    return user;
}

static bool open_subfolder(vkp_folder *folder, bool is_fallback)
{
    const char *path = folder->path;
    if (!is_fallback && strcmp(path, VKP_SYSTEM_FOLDER) != 0 && mkdir(path, 0700) &&
        errno != EEXIST)
        return false;
    int top = is_fallback ? vkp_folder_enter(AT_FDCWD, path, 0700) : open(path, VKP_OPEN_FOLDER);
    if (top < 0)
        return false;

    /* Under a default ACL the group bits are its mask, and let in the exporter that it names. */
    folder->mode = fgetxattr(top, "system.posix_acl_default", NULL, 0) > 0 ? 0750 : 0700;
    char owner[24];
    snprintf(owner, sizeof owner, "%lu", outer_user());
    folder->is_shared = has_other_owner(top, owner);
    folder->descriptor = vkp_folder_enter(top, owner, folder->mode);
    close_keeping_errno(top);

    /* A subfolder that is there already opens even on a read-only mount. */
    struct statvfs mount;
    if (folder->descriptor >= 0 && !fstatvfs(folder->descriptor, &mount) &&
        mount.f_flag & ST_RDONLY) {
        close(folder->descriptor);
        folder->descriptor = -1;
        errno = EROFS;
    }
    return folder->descriptor >= 0;
}

bool vkp_folder_open(vkp_folder *folder)
{
    vkp_folder_list list;
    vkp_folder_list_defaults(&list);
    folder->system_error = 0;
    for (size_t i = 0; i < list.count; i++) {
        snprintf(folder->path, sizeof folder->path, "%s", list.paths[i]);
        if (open_subfolder(folder, list.paths[i] == list.fallback))
            return true;
        if (!i && errno != ENOENT)
            folder->system_error = errno;
    }
    return false;
}

DIR *vkp_folder_entries(int folder)
{
    int descriptor = openat(folder, ".", VKP_OPEN_FOLDER);
    DIR *listing = descriptor < 0 ? NULL : fdopendir(descriptor);
    if (descriptor >= 0 && !listing)
        close_keeping_errno(descriptor);
    return listing;
}

int vkp_folder_begin_run(const vkp_folder *folder, uint64_t *run_id)
{
    *run_id = vkp_random_id();
    vkp_file_name name = vkp_file_name_of(*run_id, VKP_RUN_ENDING);
    return vkp_file_create_held(folder->descriptor, name.text, folder->mode);
}

void vkp_folder_end_run(const vkp_folder *folder, uint64_t run_id, int descriptor)
{
    unlinkat(folder->descriptor, vkp_file_name_of(run_id, VKP_RUN_ENDING).text, 0);
    close(descriptor);
}

bool vkp_folder_has_run(const vkp_folder *folder, uint64_t run_id)
{
    return vkp_file_is_held_at(folder->descriptor, vkp_file_name_of(run_id, VKP_RUN_ENDING).text);
}

int vkp_file_create_held(int folder, const char *name, unsigned mode)
{
    int descriptor = openat(folder, name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode & 0666);
    if (descriptor < 0 || !fcntl(descriptor, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}))
        return descriptor;
    int error = errno;
    unlinkat(folder, name, 0);
    close(descriptor);
    errno = error;
    return -1;
}

bool vkp_file_is_held(int descriptor)
{
    /* Asks about a read lock, so that only a writer's lock counts, which no reader can take. */
    struct flock lock = {.l_type = F_RDLCK};
    return !fcntl(descriptor, F_OFD_GETLK, &lock) && lock.l_type != F_UNLCK;
}

bool vkp_file_is_held_at(int folder, const char *name)
{
    int descriptor = openat(folder, name, VKP_OPEN_FILE);
    if (descriptor < 0)
        return errno != ENOENT && errno != ELOOP; /* in doubt, its holder keeps it */
    bool held = vkp_file_is_held(descriptor);
    close(descriptor);
    return held;
}

vkp_file_name vkp_file_name_of(uint64_t id, const char *ending)
{
    vkp_file_name name;
    snprintf(name.text, sizeof name.text, "%016" PRIx64 "%s", id, ending);
    return name;
}

uint64_t vkp_file_name_id(const char *name, const char *ending)
{
    bool matches = strspn(name, "0123456789abcdef") == 16 && !strcmp(name + 16, ending);
    return matches ? strtoull(name, NULL, 16) : 0;
}

uint64_t vkp_random_id(void)
{
    /* Early in a boot the kernel has no randomness, and a program must not wait for it. */
    uint64_t parts[3] = {vkp_unix_ns(), (uint64_t)gettid()};
    ssize_t random_bytes = getrandom(&parts[2], sizeof parts[2], GRND_NONBLOCK);
    return vkp_hash(parts, sizeof parts, (uint64_t)random_bytes);
}
