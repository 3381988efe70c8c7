/*
 * A map from Vulkan's handles to our objects, for any thread. A look-up takes no lock and waits for
 * no other thread, so threads that record commands do not meet. A zeroed map is empty.
 */
#ifndef VKP_COLLECTORS_GPU_HANDLES_H
#define VKP_COLLECTORS_GPU_HANDLES_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct vkp_handles {
    struct vkp_handle_table *table;
    uint64_t version; /* how many entries have moved */
    uint32_t count;
    pthread_mutex_t lock;
} vkp_handles;

/* NULL if it is not there. */
void *vkp_handles_get(vkp_handles *handles, uint64_t handle);

/* False if the handle is there already, or when out of memory. */
bool vkp_handles_add(vkp_handles *handles, uint64_t handle, void *object);

/* Returns the object that the handle had, or NULL. */
void *vkp_handles_remove(vkp_handles *handles, uint64_t handle);

/* In a forked child: lets go of a lock that a thread of the parent held. */
void vkp_handles_after_fork(vkp_handles *handles);

/* Calls `release`, unless that is NULL, for each object that is left. */
void vkp_handles_finish(vkp_handles *handles, void (*release)(void *object));

#endif
