/*
 * Where segments live:
 *
 *   FOLDER/UID/APP/ID.segment   a process; it is running while it holds a lock on the file
 *   FOLDER/UID/APP/archive      the sum of the app's folded segments
 *   FOLDER/UID/APP/N.try        a process has begun chores that are not done yet; see tidy.h
 *   FOLDER/UID/ID.run           locked by a `vkpulse run` whose numbers must stay apart
 *
 * APP is a hash of the app's name and labels.
 */
#ifndef VKP_PROFILE_FOLDER_H
#define VKP_PROFILE_FOLDER_H

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define VKP_SYSTEM_FOLDER "/run/vkpulse"
#define VKP_ARCHIVE_FILE "archive"
#define VKP_SEGMENT_ENDING ".segment"
#define VKP_RUN_ENDING ".run"
#define VKP_UNFINISHED_ENDING ".new" /* a segment or archive until it is renamed into place */

#define VKP_OPEN_FOLDER (O_RDONLY | O_DIRECTORY | O_CLOEXEC)
/* Follows no link, and does not wait at a FIFO. */
#define VKP_OPEN_FILE (O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)

/* Holds the ids of the runs that a process descends from, in hexadecimal, with commas between. */
#define VKP_RUNS_VARIABLE "VKPULSE_RUNS"

typedef struct vkp_folder_list {
    size_t count;
    const char *paths[2];
    char fallback[32];
} vkp_folder_list;

/* The folders to try, in order: VKPULSE_DIR alone if set, else the system's and this user's. */
void vkp_folder_list_defaults(vkp_folder_list *list);

typedef struct vkp_folder {
    int descriptor;      /* of this user's subfolder */
    unsigned mode;       /* for what is made in it: 0750 under a default ACL, else 0700 */
    bool is_shared;      /* another user has a subfolder too */
    int system_error;    /* why the system's folder, though it exists, was passed over; or zero */
    char path[PATH_MAX]; /* of the folder that was used, or tried last */
} vkp_folder;

/* A warning's format, for the text of `system_error` and the path. */
#define VKP_PASSED_OVER(what) \
    "cannot use " VKP_SYSTEM_FOLDER ": %s; only this user's exporter will see " what ", in %s"

/* Opens this user's subfolder of the first usable default, making it. False with errno set. */
bool vkp_folder_open(vkp_folder *folder);

/* Opens a folder of this user's, making it if need be. -1 with errno set. */
int vkp_folder_enter(int parent, const char *name, unsigned mode);

/* Whether an errno says that we ran out of something, and so says nothing about a file. */
static inline bool vkp_is_shortage(int error)
{
    return error == EMFILE || error == ENFILE || error == ENOMEM;
}

/* Whether an entry of the folder itself is named as a user's subfolder is. */
bool vkp_is_owner_name(const char *name);

/* A listing with a descriptor of its own. NULL with errno set. */
DIR *vkp_folder_entries(int folder);

/*
 * Starts a run: its descendants' numbers stay apart until vkp_folder_end_run, or until this
 * process ends. Returns a descriptor, or -1 with errno set.
 */
int vkp_folder_begin_run(const vkp_folder *folder, uint64_t *run_id);
void vkp_folder_end_run(const vkp_folder *folder, uint64_t run_id, int descriptor);
bool vkp_folder_has_run(const vkp_folder *folder, uint64_t run_id);

/* Makes a file with the lock that says "running", which lasts while it is open or mapped. */
int vkp_file_create_held(int folder, const char *name, unsigned mode);
bool vkp_file_is_held(int descriptor);
bool vkp_file_is_held_at(int folder, const char *name);

/* A file's name: sixteen hexadecimal digits and an ending. */
typedef struct vkp_file_name {
    char text[32];
} vkp_file_name;

vkp_file_name vkp_file_name_of(uint64_t id, const char *ending);

/* The id in such a name, or zero. */
uint64_t vkp_file_name_id(const char *name, const char *ending);

/* A new id for a segment or run. Never zero. */
uint64_t vkp_random_id(void);

#endif
