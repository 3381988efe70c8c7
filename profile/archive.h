/*
 * Folding dead segments into their app's archive. The archive is replaced by rename and lists the
 * segments that it absorbed, so the folding may be killed at any point without changing a total.
 */
#ifndef VKP_PROFILE_ARCHIVE_H
#define VKP_PROFILE_ARCHIVE_H

#include "profile/files.h"
#include "profile/folder.h"

/* Folding reads and writes the whole archive, so it waits for this many segments, or bytes. */
#define VKP_FOLD_SEGMENTS 8
#define VKP_FOLD_BYTES (4 << 20)

/* Whether a segment's process is running, or a `vkpulse run` has yet to report on it. */
bool vkp_file_is_in_use(const vkp_file *file, const vkp_folder *folder);

/*
 * Folds the dead among `files`, which are those of an app's folder that the caller has locked, if
 * there are enough of them or it is the `last_time`.
 */
void vkp_archive_fold(const vkp_folder *folder, int app_folder, const vkp_identity *identity,
                      const vkp_files *files, bool last_time);

#endif
