/*
 * Tidying a user's folder. Readers never write, so each new process does it: it folds its own app's
 * dead segments, and deletes the apps that have expired. It never waits for another to do so.
 *
 * The program is waiting for its first section meanwhile, so only a few milliseconds' worth is done
 * at once. The rest is left as chores, for another thread.
 */
#ifndef VKP_PROFILE_TIDY_H
#define VKP_PROFILE_TIDY_H

#include "profile/files.h"
#include "profile/folder.h"

/* Beyond this many, a user's idle apps expire early, those that were started longest ago first. */
#define VKP_APPS_PER_OWNER 256

/*
 * After so many processes in a row have died before their chores were done, one does them at once.
 */
#define VKP_CHORES_TRIES 8

typedef struct vkp_chores {
    int app_folder; /* locked, and the only descriptor that they need; -1 if there are none */
    vkp_folder folder;
    vkp_identity identity;
    vkp_files files; /* unmapping one that has been deleted frees its pages, which takes time */
} vkp_chores;

/*
 * Takes the app folder's lock if it is this process's turn, and tidies a little. Returns whether
 * chores are left; they then own the descriptor.
 */
bool vkp_tidy_quickly(vkp_chores *chores, const vkp_folder *folder, int app_folder,
                      const vkp_identity *identity);

/* Does them, and closes their descriptor. */
void vkp_chores_finish(vkp_chores *chores);

/* Does all at once, whoever's turn it is. `app_folder` is -1 if it could not be made. */
void vkp_tidy_thoroughly(const vkp_folder *folder, int app_folder, const vkp_identity *identity);

#endif
