#include "collectors/gpu/queries.h"

#include "collectors/gpu/device.h"

#define POOL_CHUNKS 64

static const VkQueryPipelineStatisticFlags statistics[VKP_QUERY_KINDS] = {
    [VKP_QUERY_GRAPHICS] = VK_QUERY_PIPELINE_STATISTIC_INPUT_ASSEMBLY_VERTICES_BIT |
                           VK_QUERY_PIPELINE_STATISTIC_INPUT_ASSEMBLY_PRIMITIVES_BIT |
                           VK_QUERY_PIPELINE_STATISTIC_VERTEX_SHADER_INVOCATIONS_BIT |
                           VK_QUERY_PIPELINE_STATISTIC_CLIPPING_PRIMITIVES_BIT |
                           VK_QUERY_PIPELINE_STATISTIC_FRAGMENT_SHADER_INVOCATIONS_BIT,
    [VKP_QUERY_COMPUTE] = VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT,
};

/* Of two threads that make the same pool, the slower destroys its own. */
static VkQueryPool pool_at(vkp_gpu_device *device, vkp_query_kind kind, uint32_t index)
{
    VkQueryPool *place = &device->queries[kind].pools[index], known = VKP_LOAD(*place), made;
    VkQueryPoolCreateInfo info = {
        VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
        .queryType = statistics[kind] ? VK_QUERY_TYPE_PIPELINE_STATISTICS : VK_QUERY_TYPE_TIMESTAMP,
        .queryCount = POOL_CHUNKS * VKP_CHUNK_QUERIES, .pipelineStatistics = statistics[kind]};
    if (!known && device->vk.CreateQueryPool(device->handle, &info, NULL, &made) == VK_SUCCESS &&
        !VKP_REPLACE(*place, known, made))
        device->vk.DestroyQueryPool(device->handle, made, NULL);
    return VKP_LOAD(*place);
}

VkQueryPool vkp_queries_first_pool(vkp_gpu_device *device)
{
    return pool_at(device, VKP_QUERY_STAMP, 0);
}

vkp_chunk *vkp_queries_borrow(vkp_gpu_device *device, vkp_query_kind kind)
{
    vkp_chunk *chunk = vkp_stock_take(&device->queries[kind].chunks, sizeof *chunk,
                                      VKP_QUERY_POOLS_MAX * POOL_CHUNKS);
    if (chunk) {
        uint32_t number = chunk->stocked.number;
        chunk->first = (vkp_query){pool_at(device, kind, number / POOL_CHUNKS),
                                   number % POOL_CHUNKS * VKP_CHUNK_QUERIES};
        if (chunk->first.pool)
            return chunk;
        vkp_queries_return(device, kind, chunk);
    }
    VKP_WARN_ONCE("there is no room for more queries; some GPU sections are not timed");
    return NULL;
}

void vkp_queries_return(vkp_gpu_device *device, vkp_query_kind kind, vkp_chunk *chunk)
{
    vkp_stock_return(&device->queries[kind].chunks, chunk);
}

void vkp_queries_finish(vkp_gpu_device *device)
{
    for (int kind = 0; kind < VKP_QUERY_KINDS; kind++) {
        vkp_queries *queries = &device->queries[kind];
        for (int i = 0; i < VKP_QUERY_POOLS_MAX; i++) {
            if (queries->pools[i])
                device->vk.DestroyQueryPool(device->handle, queries->pools[i], NULL);
        }
        vkp_stock_finish(&queries->chunks, NULL, NULL);
    }
}
