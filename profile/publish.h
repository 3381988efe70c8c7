/*
 * Putting a new process's segment where readers find it.
 *
 * Readers never write, so each process first tidies its user's folder: it folds its own app's dead
 * segments, and deletes the apps that have expired. It never waits for another process to do so.
 */
#ifndef VKP_PROFILE_PUBLISH_H
#define VKP_PROFILE_PUBLISH_H

#include "profile/folder.h"
#include "profile/segment.h"

/* Beyond this many, a user's idle apps expire early, those that were started longest ago first. */
#define VKP_APPS_PER_OWNER 256

/* False with errno set. */
bool vkp_segment_publish(vkp_segment *segment, const vkp_folder *folder,
                         const vkp_identity *identity, const uint64_t runs[VKP_RUN_MAX]);

#endif
