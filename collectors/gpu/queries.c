#include "collectors/gpu/queries.h"

#include "collectors/gpu/device.h"

enum {
    POOL_CHUNKS = 64,
    POOLS_MAX = 512
};

static const VkQueryPipelineStatisticFlags statistics[VKP_QUERY_KINDS] = {
    [VKP_QUERY_GRAPHICS] = VK_QUERY_PIPELINE_STATISTIC_INPUT_ASSEMBLY_VERTICES_BIT |
                           VK_QUERY_PIPELINE_STATISTIC_INPUT_ASSEMBLY_PRIMITIVES_BIT |
                           VK_QUERY_PIPELINE_STATISTIC_VERTEX_SHADER_INVOCATIONS_BIT |
                           VK_QUERY_PIPELINE_STATISTIC_CLIPPING_PRIMITIVES_BIT |
                           VK_QUERY_PIPELINE_STATISTIC_FRAGMENT_SHADER_INVOCATIONS_BIT,
    [VKP_QUERY_COMPUTE] = VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT,
};

/* The caller holds the lock. */
static void add_pool(vkp_gpu_device *device, vkp_query_kind kind)
{
    vkp_queries *queries = &device->queries;
    VkQueryPoolCreateInfo info = {
        VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
        .queryType = statistics[kind] ? VK_QUERY_TYPE_PIPELINE_STATISTICS : VK_QUERY_TYPE_TIMESTAMP,
        .queryCount = POOL_CHUNKS * VKP_CHUNK_QUERIES, .pipelineStatistics = statistics[kind]};
    VkQueryPool pool;
    /* There is room for every chunk, so returning one cannot fail. */
    if (queries->pools.count == POOLS_MAX || !VKP_RESERVE(queries->pools, 1) ||
        !VKP_RESERVE(queries->free_chunks[kind], (queries->pools.count + 1) * POOL_CHUNKS) ||
        device->vk.CreateQueryPool(device->handle, &info, NULL, &pool) != VK_SUCCESS)
        return;
    queries->pools.at[queries->pools.count++] = pool;
    for (uint32_t i = POOL_CHUNKS; i--;)
        (void)VKP_PUSH(queries->free_chunks[kind], (vkp_query){pool, i * VKP_CHUNK_QUERIES});
}

vkp_query vkp_queries_borrow(vkp_gpu_device *device, vkp_query_kind kind)
{
    typeof(&device->queries.free_chunks[0]) chunks = &device->queries.free_chunks[kind];
    pthread_mutex_lock(&device->queries.lock);
    if (!chunks->count)
        add_pool(device, kind);
    vkp_query chunk = chunks->count ? chunks->at[--chunks->count] : (vkp_query){0};
    pthread_mutex_unlock(&device->queries.lock);
    if (!chunk.pool)
        VKP_WARN_ONCE("there is no room for more queries; some GPU sections are not timed");
    return chunk;
}

void vkp_queries_return(vkp_gpu_device *device, vkp_query_kind kind, const vkp_query *chunks,
                        uint32_t count)
{
    if (!count)
        return;
    pthread_mutex_lock(&device->queries.lock);
    /* Backwards, so that they are lent in their old order, and neighbours are copied as one. */
    while (count--)
        (void)VKP_PUSH(device->queries.free_chunks[kind], chunks[count]);
    pthread_mutex_unlock(&device->queries.lock);
}

void vkp_queries_finish(vkp_gpu_device *device)
{
    VKP_FOR_EACH (pool, device->queries.pools)
        device->vk.DestroyQueryPool(device->handle, *pool, NULL);
    free(device->queries.pools.at);
    for (int kind = 0; kind < VKP_QUERY_KINDS; kind++)
        free(device->queries.free_chunks[kind].at);
}
