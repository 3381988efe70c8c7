/*
 * A device's queries, lent in small chunks. Pools are made as needed, up to a limit, and last as
 * long as the device. Any thread may call these functions, which take no lock.
 */
#ifndef VKP_COLLECTORS_GPU_QUERIES_H
#define VKP_COLLECTORS_GPU_QUERIES_H

#include "collectors/gpu/functions.h"
#include "collectors/gpu/stock.h"

#define VKP_CHUNK_QUERIES 16
#define VKP_QUERY_POOLS_MAX 512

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

typedef struct vkp_chunk {
    vkp_stocked stocked;
    vkp_query first;
} vkp_chunk;

/* Those of one kind. A chunk's number says where in the pools it is. */
typedef struct vkp_queries {
    vkp_stock chunks;
    VkQueryPool pools[VKP_QUERY_POOLS_MAX];
} vkp_queries;

struct vkp_gpu_device;

/* The first of the pools of stamps, or VK_NULL_HANDLE without memory. */
VkQueryPool vkp_queries_first_pool(struct vkp_gpu_device *device);

/* NULL if there is no room. */
vkp_chunk *vkp_queries_borrow(struct vkp_gpu_device *device, vkp_query_kind kind);

/* It does not call Vulkan. */
void vkp_queries_return(struct vkp_gpu_device *device, vkp_query_kind kind, vkp_chunk *chunk);

void vkp_queries_finish(struct vkp_gpu_device *device);

#endif
