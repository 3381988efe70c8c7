/* Putting a new process's segment where readers find it, after tidying the folder. */
#ifndef VKP_PROFILE_PUBLISH_H
#define VKP_PROFILE_PUBLISH_H

#include "profile/segment.h"
#include "profile/tidy.h"

/* The caller has any `chores` that are left finished. False with errno set, and then none are. */
bool vkp_segment_publish(vkp_segment *segment, const vkp_folder *folder,
                         const vkp_identity *identity, const uint64_t runs[VKP_RUN_MAX],
                         vkp_chores *chores);

#endif
