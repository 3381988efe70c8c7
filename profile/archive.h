/*
 * Folding dead segments into their app's archive. The archive is replaced by rename and lists the
 * segments that it absorbed, so the folding may be killed at any point without changing a total.
 *
 * A `vkpulse run` reports on its own descendants, so while it lasts their sum is a part of its own
 * in the archive. The last few to end stay unfolded, with their threads, windows and traces.
 */
#ifndef VKP_PROFILE_ARCHIVE_H
#define VKP_PROFILE_ARCHIVE_H

#include "profile/files.h"
#include "profile/folder.h"

/* Folding reads and writes the whole archive, so it waits for this many segments, or bytes. */
#define VKP_FOLD_SEGMENTS 8
#define VKP_FOLD_BYTES (4 << 20)

/* A run keeps an app's last segments until it has this many, or this many bytes. */
#define VKP_RUN_KEEPS_SEGMENTS 16
#define VKP_RUN_KEEPS_BYTES (64 << 20)

/* Whether a file's process is running, or a `vkpulse run` has yet to report on its numbers. */
bool vkp_file_is_in_use(vkp_file *file, const vkp_folder *folder);

typedef struct vkp_fold_options {
    bool is_last_time; /* fold however few there are */
    size_t most_bytes; /* do nothing if there is more than this to read */
} vkp_fold_options;

/*
 * Folds the dead among `files`, which are all those of an app's folder that the caller has locked,
 * if there are enough of them. False if that is due, but is too much.
 */
bool vkp_archive_fold(const vkp_folder *folder, int app_folder, const vkp_identity *identity,
                      vkp_file *const *files, size_t count, vkp_fold_options options);

#endif
