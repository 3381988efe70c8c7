/*
 * A device's queries, lent in small chunks. Pools are made as needed, up to a limit, and last as
 * long as the device. Any thread may call these functions.
 */
#ifndef VKP_COLLECTORS_GPU_QUERIES_H
#define VKP_COLLECTORS_GPU_QUERIES_H

#include "collectors/gpu/functions.h"
#include "profile/vector.h"

#include <pthread.h>

#define VKP_CHUNK_QUERIES 16

/* A queue without graphics may not count what only graphics does (00804), hence two kinds. */
typedef enum vkp_query_kind {
    VKP_QUERY_STAMP,
    VKP_QUERY_GRAPHICS,
    VKP_QUERY_COMPUTE,
    VKP_QUERY_KINDS
} vkp_query_kind;

/* How many 64-bit results a query has. They are those of VKP_GPU_COUNTERS, in its order. */
static inline uint32_t vkp_query_words(vkp_query_kind kind)
{
    return kind == VKP_QUERY_GRAPHICS ? 5 : 1;
}

typedef struct vkp_query {
    VkQueryPool pool; /* VK_NULL_HANDLE for none */
    uint32_t index;
} vkp_query;

typedef struct vkp_queries {
    pthread_mutex_t lock;
    VKP_VECTOR(VkQueryPool) pools;
    VKP_VECTOR(vkp_query) free_chunks[VKP_QUERY_KINDS];
} vkp_queries;

struct vkp_gpu_device;

/* The first query of a chunk, or none. */
vkp_query vkp_queries_borrow(struct vkp_gpu_device *device, vkp_query_kind kind);

/* It does not call Vulkan. */
void vkp_queries_return(struct vkp_gpu_device *device, vkp_query_kind kind, const vkp_query *chunks,
                        uint32_t count);

void vkp_queries_finish(struct vkp_gpu_device *device);

#endif
