/*
 * Mapped memory that a queue's results are copied into, and how we know that they have arrived.
 *
 * vkGetQueryPoolResults can wait for the whole device, and "available" can be left over from a
 * query's last use. So each word is set to a mark before its batch is submitted, and has arrived
 * once both its halves differ from that. This needs neither a Vulkan call nor a barrier on the GPU.
 */
#ifndef VKP_COLLECTORS_GPU_RESULTS_H
#define VKP_COLLECTORS_GPU_RESULTS_H

#include "collectors/gpu/recording.h"

typedef struct vkp_results {
    VkBuffer buffer;
    uint64_t *words;
    uint32_t first_word; /* in the buffer */
    uint32_t capacity;
} vkp_results;

typedef struct vkp_result_page {
    VkDeviceMemory memory;
    vkp_results whole;
} vkp_result_page;

/* NULL without memory. */
vkp_result_page *vkp_result_page_create(vkp_gpu_device *device, uint32_t words);
void vkp_result_page_destroy(vkp_result_page *page, vkp_gpu_device *device);

/* Some of a page's words. */
vkp_results vkp_result_page_part(const vkp_result_page *page, uint32_t first, uint32_t count);

/* A queue's pages. */
typedef struct vkp_result_memory {
    VKP_VECTOR(vkp_result_page *) pages;
    uint32_t unused_words; /* at the end of the last */
    uint32_t total_words;
} vkp_result_memory;

/* Gives `results` room for this many words, and marks them. False past the limit. */
bool vkp_results_prepare(vkp_results *results, uint32_t count, vkp_result_memory *memory,
                         vkp_gpu_device *device);

void vkp_results_mark(vkp_results *results, uint32_t count);

/* These record commands: a copy of some of a recording's ranges, and the barrier after the last. */
void vkp_results_copy(const vkp_results *results, const vkp_recording *recording,
                      VkCommandBuffer commands, uint32_t from, uint32_t to);
void vkp_results_show_to_host(const vkp_results *results, vkp_gpu_device *device,
                              VkCommandBuffer commands);

/* Once the work is known to be `finished`, a half that equals the mark's is a coincidence. */
bool vkp_results_have_arrived(const vkp_results *results, uint32_t count, bool finished);

void vkp_result_memory_finish(vkp_result_memory *memory, vkp_gpu_device *device);

#endif
