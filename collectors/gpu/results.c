#include "collectors/gpu/results.h"

#include <sys/param.h>

#define MARK UINT64_C(0xa5c3e1d7b4f2968d)

enum {
    LEAST_WORDS = 8, /* a cache line */
    FIRST_PAGE_WORDS = 8192,
    TOTAL_WORDS_MAX = 4 << 20
};

/* Coherent, so that reading takes no call, and cached if possible, so that it is quick. */
static uint32_t memory_type(const vkp_gpu_device *device, uint32_t allowed)
{
    const VkMemoryPropertyFlags needed =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    uint32_t found = UINT32_MAX;
    for (uint32_t i = 0; i < device->memory.memoryTypeCount; i++) {
        VkMemoryType type = device->memory.memoryTypes[i];
        if (!(allowed >> i & 1) || (type.propertyFlags & needed) != needed ||
            type.propertyFlags & VK_MEMORY_PROPERTY_DEVICE_COHERENT_BIT_AMD ||
            (device->is_group &&
             device->memory.memoryHeaps[type.heapIndex].flags & VK_MEMORY_HEAP_MULTI_INSTANCE_BIT))
            continue;
        if (type.propertyFlags & VK_MEMORY_PROPERTY_HOST_CACHED_BIT)
            return i;
        found = MIN(found, i);
    }
    return found;
}

static void *map_page(vkp_gpu_device *device, vkp_result_page *page, uint32_t words)
{
    const vkp_gpu_functions *vk = &device->vk;
    VkBufferCreateInfo buffer_info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                      .size = words * sizeof(uint64_t),
                                      .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    VkBuffer buffer;
    if (vk->CreateBuffer(device->handle, &buffer_info, NULL, &buffer))
        return NULL;
    page->whole.buffer = buffer;
    VkMemoryRequirements needs;
    vk->GetBufferMemoryRequirements(device->handle, buffer, &needs);
    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size,
                                 memory_type(device, needs.memoryTypeBits)};
    VkDeviceMemory memory;
    if (info.memoryTypeIndex == UINT32_MAX ||
        vk->AllocateMemory(device->handle, &info, NULL, &memory))
        return NULL;
    page->memory = memory;
    void *mapped;
    if (vk->BindBufferMemory(device->handle, buffer, memory, 0) ||
        vk->MapMemory(device->handle, memory, 0, VK_WHOLE_SIZE, 0, &mapped))
        return NULL;
    return mapped;
}

vkp_result_page *vkp_result_page_create(vkp_gpu_device *device, uint32_t words)
{
    vkp_result_page *page = calloc(1, sizeof *page);
    if (page && (page->whole.words = map_page(device, page, words))) {
        page->whole.capacity = words;
        return page;
    }
    vkp_result_page_destroy(page, device);
    return NULL;
}

void vkp_result_page_destroy(vkp_result_page *page, vkp_gpu_device *device)
{
    if (!page)
        return;
    device->vk.DestroyBuffer(device->handle, page->whole.buffer, NULL);
    device->vk.FreeMemory(device->handle, page->memory, NULL);
    free(page);
}

vkp_results vkp_result_page_part(const vkp_result_page *page, uint32_t first, uint32_t count)
{
    return (vkp_results){page->whole.buffer, page->whole.words + first, first, count};
}

/* Each is as large as all before it, since a device allows only so many allocations. */
static bool add_page(vkp_result_memory *memory, vkp_gpu_device *device, uint32_t least_words)
{
    uint32_t words = MAX(MAX(least_words, FIRST_PAGE_WORDS), memory->total_words);
    if (memory->total_words + words > TOTAL_WORDS_MAX || !VKP_RESERVE(memory->pages, 1))
        return false;
    vkp_result_page *page = vkp_result_page_create(device, words);
    if (!page)
        return false;
    memory->pages.at[memory->pages.count++] = page;
    memory->unused_words = words;
    memory->total_words += words;
    return true;
}

/* A batch keeps its room for good, and at least doubles it, so at most half is ever left behind. */
static bool grow(vkp_results *results, uint32_t count, vkp_result_memory *memory,
                 vkp_gpu_device *device)
{
    uint32_t words = LEAST_WORDS;
    while (words < count && words <= TOTAL_WORDS_MAX)
        words *= 2;
    if (memory->unused_words < words && !add_page(memory, device, words))
        return false;
    const vkp_result_page *page = memory->pages.at[memory->pages.count - 1];
    *results = vkp_result_page_part(page, page->whole.capacity - memory->unused_words, words);
    memory->unused_words -= words;
    return true;
}

bool vkp_results_prepare(vkp_results *results, uint32_t count, vkp_result_memory *memory,
                         vkp_gpu_device *device)
{
    if (results->capacity < count && !grow(results, count, memory, device))
        return false;
    vkp_results_mark(results, count);
    return true;
}

void vkp_results_mark(vkp_results *results, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        results->words[i] = MARK;
}

void vkp_results_copy(const vkp_results *results, const vkp_recording *recording,
                      VkCommandBuffer commands, uint32_t from, uint32_t to)
{
    for (uint32_t i = from; i < to; i++) {
        const vkp_query_range *range = &recording->ranges.at[i];
        recording->device->vk.CmdCopyQueryPoolResults(
            commands, range->pool, range->first, range->count, results->buffer,
            (results->first_word + range->first_word) * sizeof(uint64_t),
            range->query_words * sizeof(uint64_t),
            VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
    }
}

/* Only the host waits for this barrier, so it holds up none of the program's commands. */
void vkp_results_show_to_host(const vkp_results *results, vkp_gpu_device *device,
                              VkCommandBuffer commands)
{
    VkBufferMemoryBarrier barrier = {VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER,
                                     .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                     .dstAccessMask = VK_ACCESS_HOST_READ_BIT,
                                     .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                     .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                     .buffer = results->buffer,
                                     .offset = results->first_word * sizeof(uint64_t),
                                     .size = results->capacity * sizeof(uint64_t)};
    device->vk.CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT,
                                  VK_PIPELINE_STAGE_HOST_BIT, 0, 0, NULL, 1, &barrier, 0, NULL);
}

bool vkp_results_have_arrived(const vkp_results *results, uint32_t count, bool finished)
{
    while (count--) {
        uint64_t changed = VKP_LOAD(results->words[count]) ^ MARK;
        if (finished ? !changed : !(uint32_t)changed || !(changed >> 32))
            return false;
    }
    return true;
}

void vkp_result_memory_finish(vkp_result_memory *memory, vkp_gpu_device *device)
{
    VKP_FOR_EACH (page, memory->pages)
        vkp_result_page_destroy(*page, device);
    free(memory->pages.at);
}
