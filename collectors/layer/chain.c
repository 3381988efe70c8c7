#include "collectors/layer/chain.h"

#include <vulkan/vk_layer.h>

/* What may precede a structure that we edit, in a submit or in a device's creation. */
#define KNOWN_STRUCTURES(X)                                                  \
    X(DEVICE_GROUP_SUBMIT_INFO, VkDeviceGroupSubmitInfo)                     \
    X(LATENCY_SUBMISSION_PRESENT_ID_NV, VkLatencySubmissionPresentIdNV)      \
    X(PERFORMANCE_QUERY_SUBMIT_INFO_KHR, VkPerformanceQuerySubmitInfoKHR)    \
    X(PROTECTED_SUBMIT_INFO, VkProtectedSubmitInfo)                          \
    X(TIMELINE_SEMAPHORE_SUBMIT_INFO, VkTimelineSemaphoreSubmitInfo)         \
    X(DEVICE_GROUP_DEVICE_CREATE_INFO, VkDeviceGroupDeviceCreateInfo)        \
    X(LOADER_DEVICE_CREATE_INFO, VkLayerDeviceCreateInfo)                    \
    X(PHYSICAL_DEVICE_FEATURES_2, VkPhysicalDeviceFeatures2)                 \
    X(PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, VkPhysicalDeviceVulkan11Features) \
    X(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, VkPhysicalDeviceVulkan12Features) \
    X(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, VkPhysicalDeviceVulkan13Features)

/* Zero if it is not known. */
static size_t size_of(VkStructureType type)
{
    static const struct {
        VkStructureType type;
        uint32_t bytes;
    } sizes[] = {
#define X(id, structure) {VK_STRUCTURE_TYPE_##id, sizeof(structure)},
        KNOWN_STRUCTURES(X)
#undef X
    };
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        if (sizes[i].type == type)
            return sizes[i].bytes;
    }
    return 0;
}

const void *vkp_chain_find(const void *chain, VkStructureType type)
{
    const VkBaseInStructure *link = chain;
    while (link && link->sType != type)
        link = link->pNext;
    return link;
}

bool vkp_chain_can_edit(const void *chain, VkStructureType type)
{
    for (const VkBaseInStructure *link = chain; link && size_of(link->sType); link = link->pNext) {
        if (link->sType == type)
            return true;
    }
    return false;
}

void *vkp_chain_edit(vkp_arena *arena, const void **chain, VkStructureType type)
{
    if (!vkp_chain_can_edit(*chain, type))
        return NULL;
    VkBaseInStructure head = {.pNext = *chain}, *last = &head;
    do {
        VkBaseInStructure *copy = vkp_arena_copy(arena, last->pNext, size_of(last->pNext->sType));
        if (!copy)
            return NULL;
        last->pNext = copy;
        last = copy;
    } while (last->sType != type);
    *chain = head.pNext;
    return last;
}
