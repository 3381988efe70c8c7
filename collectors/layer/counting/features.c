/* Turning on what rewritten shaders need, wherever the program has put its own features. */
#include "collectors/layer/chain.h"
#include "collectors/layer/counting/state.h"

#include <sys/param.h>

#define GEOMETRY_STAGES (VK_SHADER_STAGE_ALL_GRAPHICS & ~VK_SHADER_STAGE_FRAGMENT_BIT)

typedef struct offer {
    VkPhysicalDeviceFeatures core;
    bool addresses, device_scope;
} offer;

static bool has_extension(const vkp_device *device, const char *name)
{
    PFN_vkEnumerateDeviceExtensionProperties list =
        device->instance->EnumerateDeviceExtensionProperties;
    uint32_t count = 0;
    list(device->physical, NULL, &count, NULL);
    VkExtensionProperties *extensions = calloc(count + 1, sizeof *extensions);
    bool is_listed = extensions && list(device->physical, NULL, &count, extensions) >= 0;
    bool found = false;
    for (uint32_t i = 0; is_listed && i < count; i++)
        found |= !strcmp(extensions[i].extensionName, name);
    free(extensions);
    return found;
}

static bool enable_extension(VkDeviceCreateInfo *info, vkp_arena *arena, const char *name)
{
    if (vkp_device_enables(info, name))
        return true;
    const char **names = vkp_arena_allocate(arena, (info->enabledExtensionCount + 1) * sizeof name);
    if (!names)
        return false;
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++)
        names[i] = info->ppEnabledExtensionNames[i];
    names[info->enabledExtensionCount++] = name;
    info->ppEnabledExtensionNames = names;
    return true;
}

/* A feature's place in Vulkan 1.2's structure and in its own. Only one may be chained (02830). */
typedef struct feature {
    VkStructureType own_type;
    size_t offset_in_core, offset_in_own;
} feature;

#define FEATURE(type, structure, field)                                                   \
    (feature)                                                                             \
    {                                                                                     \
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##type,                                         \
            offsetof(VkPhysicalDeviceVulkan12Features, field), offsetof(structure, field) \
    }
#define MODEL_FEATURE(field) \
    FEATURE(VULKAN_MEMORY_MODEL_FEATURES, VkPhysicalDeviceVulkanMemoryModelFeatures, field)

/* The chained structure that holds a feature, or NULL. */
static const VkBaseInStructure *locate(const VkDeviceCreateInfo *info, feature wanted,
                                       size_t *offset)
{
    const void *core =
        vkp_chain_find(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    *offset = core ? wanted.offset_in_core : wanted.offset_in_own;
    return core ? core : vkp_chain_find(info->pNext, wanted.own_type);
}

static bool is_on(const VkDeviceCreateInfo *info, feature wanted)
{
    size_t offset;
    const char *holder = (const char *)locate(info, wanted, &offset);
    return holder && *(const VkBool32 *)(holder + offset);
}

static bool turn_on(VkDeviceCreateInfo *info, vkp_arena *arena, feature wanted)
{
    if (is_on(info, wanted))
        return true;
    size_t offset;
    const VkBaseInStructure *holder = locate(info, wanted, &offset);
    /* Vulkan 1.2's structure is larger than any that it replaced. */
    VkBaseInStructure *copy =
        holder ? vkp_chain_edit(arena, &info->pNext, holder->sType)
               : vkp_arena_allocate(arena, sizeof(VkPhysicalDeviceVulkan12Features));
    if (copy && !holder) {
        *copy = (VkBaseInStructure){wanted.own_type, info->pNext};
        info->pNext = copy;
    }
    if (copy)
        *(VkBool32 *)((char *)copy + offset) = VK_TRUE;
    return copy;
}

static offer read_offer(const vkp_device *device, bool with_memory_model)
{
    const vkp_instance *instance = device->instance;
    PFN_vkGetPhysicalDeviceFeatures2 read =
        (PFN_vkGetPhysicalDeviceFeatures2)instance->next_proc_addr(instance->handle,
                                                                   "vkGetPhysicalDeviceFeatures2");
    VkPhysicalDeviceVulkanMemoryModelFeatures model = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_MEMORY_MODEL_FEATURES};
    VkPhysicalDeviceBufferDeviceAddressFeatures addresses = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES,
        .pNext = with_memory_model ? &model : NULL};
    VkPhysicalDeviceFeatures2 all = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                     .pNext = &addresses};
    if (read)
        read(device->physical, &all);
    return (offer){all.features, addresses.bufferDeviceAddress, model.vulkanMemoryModelDeviceScope};
}

static uint32_t read_subgroup_stages(const vkp_device *device)
{
    VkPhysicalDeviceSubgroupProperties subgroups = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
    VkPhysicalDeviceProperties2 all = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                       .pNext = &subgroups};
    device->instance->GetPhysicalDeviceProperties2(device->physical, &all);
    uint32_t needed = VK_SUBGROUP_FEATURE_ARITHMETIC_BIT | VK_SUBGROUP_FEATURE_BALLOT_BIT;
    return (subgroups.supportedOperations & needed) == needed ? subgroups.supportedStages : 0;
}

/* Returns the stages that can then write to memory. */
static uint32_t enable_stores(VkDeviceCreateInfo *info, vkp_arena *arena, const offer *offered)
{
    VkPhysicalDeviceFeatures *edited = vkp_chain_edit_features(arena, info);
    if (edited) {
        edited->fragmentStoresAndAtomics |= offered->core.fragmentStoresAndAtomics;
        edited->vertexPipelineStoresAndAtomics |= offered->core.vertexPipelineStoresAndAtomics;
    }
    const VkPhysicalDeviceFeatures2 *chained =
        vkp_chain_find(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
    const VkPhysicalDeviceFeatures *on = chained ? &chained->features : info->pEnabledFeatures;
    uint32_t stages = ~(uint32_t)VK_SHADER_STAGE_ALL_GRAPHICS;
    stages |= on && on->fragmentStoresAndAtomics ? VK_SHADER_STAGE_FRAGMENT_BIT : 0;
    return stages | (on && on->vertexPipelineStoresAndAtomics ? GEOMETRY_STAGES : 0);
}

/* The older extension for addresses excludes the one that we use (03328, 04748). */
static bool can_have_addresses(vkp_counting_device *counting, const VkDeviceCreateInfo *info)
{
    const vkp_device *device = counting->device;
    VkPhysicalDeviceProperties properties;
    device->instance->GetPhysicalDeviceProperties(device->physical, &properties);
    uint32_t version = MIN(properties.apiVersion, device->instance->api_version);
    const VkDeviceGroupDeviceCreateInfo *group =
        vkp_chain_find(info->pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO);
    counting->has_core_addresses = version >= VK_API_VERSION_1_2;
    return version >= VK_API_VERSION_1_1 && !(group && group->physicalDeviceCount > 1) &&
           !vkp_device_enables(info, VK_EXT_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME) &&
           (counting->has_core_addresses ||
            has_extension(device, VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME));
}

/* Generated commands name the pipeline that is bound (02912), which must then not be a twin. */
static bool generates_commands(const VkDeviceCreateInfo *info)
{
    return vkp_device_enables(info, "VK_EXT_device_generated_commands") ||
           vkp_device_enables(info, "VK_NV_device_generated_commands");
}

void vkp_counting_request_features(vkp_counting_device *counting, VkDeviceCreateInfo *info,
                                   vkp_arena *arena)
{
    counting->problem = generates_commands(info) ? VKP_SPIRV_PIPELINE : VKP_SPIRV_FEATURES;
    if (generates_commands(info) || !can_have_addresses(counting, info))
        return;

    /* With the memory model on, even a module without it needs this for its atomics (06265). */
    bool needs_scope = is_on(info, MODEL_FEATURE(vulkanMemoryModel));
    offer offered = read_offer(counting->device, needs_scope);
    VkDeviceCreateInfo edited = *info;
    if (!offered.addresses || (needs_scope && !offered.device_scope) ||
        (needs_scope && !turn_on(&edited, arena, MODEL_FEATURE(vulkanMemoryModelDeviceScope))) ||
        !turn_on(&edited, arena,
                 FEATURE(BUFFER_DEVICE_ADDRESS_FEATURES,
                         VkPhysicalDeviceBufferDeviceAddressFeatures, bufferDeviceAddress)) ||
        (!counting->has_core_addresses &&
         !enable_extension(&edited, arena, VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME)))
        return;
    counting->options.storing_stages = enable_stores(&edited, arena, &offered);
    counting->options.subgroup_stages = read_subgroup_stages(counting->device);
    counting->problem = VKP_SPIRV_OK;
    *info = edited;
}
