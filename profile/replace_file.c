#include "profile/replace_file.h"

#include "profile/folder.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Closes the descriptor, which may be the -1 of a failed open. Returns zero or an errno. */
static int write_and_close(int descriptor, const char *data, size_t bytes)
{
    if (descriptor < 0)
        return errno;
    /* Not a stream: see descriptors.h. */
    ssize_t written = 0;
    for (size_t at = 0; at < bytes && written >= 0; at += (size_t)written)
        written = TEMP_FAILURE_RETRY(write(descriptor, data + at, bytes - at));
    int error = written < 0 ? errno : 0;
    return close(descriptor) && !error ? errno : error;
}

/* `old` is NULL if there is no such file yet. Returns zero or an errno. */
static int write_and_rename(const char *path, const struct stat *old, const void *data,
                            size_t bytes)
{
    char *draft;
    if (asprintf(&draft, "%s.%s", path, vkp_file_name_of(vkp_random_id(), "").text) < 0)
        return ENOMEM;
    int descriptor = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, old ? 0600 : 0666);
    if (descriptor >= 0 && old)
        fchmod(descriptor, old->st_mode & 0777);
    int error = write_and_close(descriptor, data, bytes);
    if (!error && rename(draft, path))
        error = errno;
    if (error && descriptor >= 0)
        unlink(draft);
    free(draft);
    return error;
}

bool vkp_replace_file(const char *path, const void *data, size_t bytes)
{
    struct stat old;
    bool exists = !stat(path, &old);
    int error;
    if (exists && !S_ISREG(old.st_mode)) {
        error = write_and_close(open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY), data, bytes);
    } else {
        char *target = realpath(path, NULL);
        error = write_and_rename(target ? target : path, exists ? &old : NULL, data, bytes);
        free(target);
    }
    errno = error;
    return !error;
}
