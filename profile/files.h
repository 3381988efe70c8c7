/*
 * The files of apps' folders, mapped for reading. Readers and the archiver share this, so they
 * agree on which segments an archive stands for and on when an app has expired.
 */
#ifndef VKP_PROFILE_FILES_H
#define VKP_PROFILE_FILES_H

#include "profile/vector.h"
#include "profile/view.h"

#include <signal.h>
#include <sys/types.h>

#define VKP_EXPIRY_SECONDS (24 * 60 * 60)

typedef struct vkp_file {
    vkp_view view; /* its header is NULL if the file was rejected or left unseen */
    uint64_t id;   /* zero for a part of an archive */
    size_t start;  /* of such a part */
    size_t bytes;  /* from there to the file's end */
    vkp_identity identity;
    bool archived; /* the archive has its numbers */
    volatile sig_atomic_t ended_too_soon;
} vkp_file;

typedef struct vkp_files {
    VKP_VECTOR(vkp_file *) list;
    size_t limit; /* files beyond it are only counted, in `left_out` */
    size_t left_out;
    /* Running processes' segments are listed but not mapped, and no forked child gets a mapping. */
    bool for_tidying;
} vkp_files;

/*
 * Adds the files of one app's folder, such that each process's numbers are either in the archive or
 * in a segment that is not `archived`, whatever the archiver does meanwhile. False, with errno set,
 * when memory or descriptors ran out.
 */
bool vkp_files_add_folder(vkp_files *files, int app_folder, uid_t owner);

/* Whether the app with these files has had no process for a day. */
bool vkp_files_have_expired(vkp_file *const *files, size_t count);

/* Drops the files from `first` on. Dropping all of them leaves nothing to free. */
void vkp_files_truncate(vkp_files *files, size_t first);

/*
 * Sums files of one identity into a new app, leaving out any that turns out to be bad. NULL when
 * out of memory. If all were bad, the app has no tree.
 */
vkp_app *vkp_files_read_app(vkp_file *const *files, size_t count, const vkp_read_options *options,
                            vkp_profile *profile);

/* The name of an app's folder. Each version of the layout has its own. */
uint64_t vkp_identity_folder_id(const vkp_identity *identity);

#endif
