#include "collectors/layer/chain.h"

#include <string.h>
#include <vulkan/vk_layer.h>

/* Zero if it is not known. */
static size_t size_of(VkStructureType type)
{
    static const struct {
        VkStructureType type;
        uint32_t bytes;
    } sizes[] = {
#define X(type, structure) {type, sizeof(structure)},
        /* clang-format off */
        X(VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO, VkLayerDeviceCreateInfo)
        X(VK_STRUCTURE_TYPE_LATENCY_SUBMISSION_PRESENT_ID_NV, VkLatencySubmissionPresentIdNV)
        X(VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR, VkPipelineCreateFlags2CreateInfoKHR)
#include "collectors/layer/structure_sizes.h"
    /* clang-format on */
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

VkPhysicalDeviceFeatures *vkp_chain_edit_features(vkp_arena *arena, VkDeviceCreateInfo *info)
{
    if (vkp_chain_find(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2)) {
        VkPhysicalDeviceFeatures2 *chained =
            vkp_chain_edit(arena, &info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
        return chained ? &chained->features : NULL;
    }
    VkPhysicalDeviceFeatures *features = vkp_arena_allocate(arena, sizeof *features);
    if (features && info->pEnabledFeatures)
        *features = *info->pEnabledFeatures;
    if (features)
        info->pEnabledFeatures = features;
    return features;
}

bool vkp_device_enables(const VkDeviceCreateInfo *info, const char *extension)
{
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++) {
        if (!strcmp(info->ppEnabledExtensionNames[i], extension))
            return true;
    }
    return false;
}
