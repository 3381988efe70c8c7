/* The fake driver's instance, device and objects. */
#include "collectors/layer/chain.h"
#include "tests/unit/gpu/fake_objects.h"

struct fake fake = {.vendor = FAKE_VENDOR_IMMEDIATE,
                    .stamp_bits = 64,
                    .period = 1,
                    .first_tick = 1000,
                    .gap_ticks = FAKE_GAP_TICKS,
                    .budget_bytes = 1000};

static void *make(size_t bytes)
{
    COUNT(objects, 1);
    return calloc(1, bytes);
}

static void destroy(void *owner, void *object)
{
    (void)owner;
    COUNT(objects, object ? -1 : 0);
    free(object);
}

static VkResult create_instance(const void *info, const void *allocator, void ***instance)
{
    (void)info, (void)allocator;
    *instance = make(sizeof(void *));
    **instance = *instance;
    return VK_SUCCESS;
}

static void destroy_instance(void *instance)
{
    destroy(NULL, instance);
}

static VkResult list_devices(void *instance, uint32_t *count, void **devices)
{
    *count = 1;
    *devices = instance;
    return VK_SUCCESS;
}

static VkResult list_extensions(void *physical, const char *layer, uint32_t *count,
                                VkExtensionProperties *extensions)
{
    (void)physical, (void)layer;
    *count = 1;
    if (extensions)
        *extensions = (VkExtensionProperties){VK_EXT_MEMORY_BUDGET_EXTENSION_NAME, 1};
    return VK_SUCCESS;
}

static void get_features(void *physical, VkPhysicalDeviceFeatures *features)
{
    (void)physical;
    *features = (VkPhysicalDeviceFeatures){.pipelineStatisticsQuery = VK_TRUE};
}

static void get_properties(void *physical, VkPhysicalDeviceProperties *properties)
{
    (void)physical;
    *properties = (VkPhysicalDeviceProperties){
        VK_API_VERSION_1_3, .vendorID = fake.vendor,
        .deviceType =
            fake.is_software ? VK_PHYSICAL_DEVICE_TYPE_CPU : VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU,
        .deviceName = "fake", .limits.timestampPeriod = fake.period};
}

static void get_properties2(void *physical, VkPhysicalDeviceProperties2 *properties)
{
    (void)physical;
    VkPhysicalDeviceIDProperties *id = properties->pNext;
    id->deviceUUID[0] = 0xab;
    id->deviceUUID[VK_UUID_SIZE - 1] = fake.uuid_end;
}

static void get_memory(void *physical, VkPhysicalDeviceMemoryProperties *memory)
{
    (void)physical;
    *memory = (VkPhysicalDeviceMemoryProperties){
        2,
        {{VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 0},
         {VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT, 1}},
        2,
        {{1 << 30, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT}, {1 << 20, 0}}};
}

static void get_memory2(void *physical, VkPhysicalDeviceMemoryProperties2 *memory)
{
    (void)physical;
    ((VkPhysicalDeviceMemoryBudgetPropertiesEXT *)memory->pNext)->heapBudget[0] = fake.budget_bytes;
}

static void get_families(void *physical, uint32_t *count, VkQueueFamilyProperties *families)
{
    (void)physical;
    *count = FAKE_FAMILIES;
    const VkQueueFamilyProperties all[] = {
        {VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT | fake.more_flags, 2,
         .timestampValidBits = fake.stamp_bits},
        {VK_QUEUE_TRANSFER_BIT, 1, .timestampValidBits = 64},
        {VK_QUEUE_COMPUTE_BIT, 1, .timestampValidBits = 0}};
    if (families)
        memcpy(families, all, sizeof all);
}

static VkResult create_device(void *physical, const VkDeviceCreateInfo *info, const void *allocator,
                              VkDevice *created)
{
    (void)physical, (void)allocator;
    const VkPhysicalDeviceFeatures2 *chained =
        vkp_chain_find(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
    RULE(!chained || !info->pEnabledFeatures, "00373: features stand in one place");
    const VkPhysicalDeviceFeatures *features =
        chained ? &chained->features : info->pEnabledFeatures;
    fake.statistics_enabled = features && features->pipelineStatisticsQuery;
    VkDevice device = *created = make(sizeof *device);
    device->dispatch = device;
    for (uint32_t i = 0; i < FAKE_FAMILIES * 2; i++)
        device->queues[i / 2][i % 2] = (struct VkQueue_T){device, i / 2, .ticks = fake.first_tick};
    return VK_SUCCESS;
}

static void destroy_device(VkDevice device)
{
    for (uint32_t i = 0; i < FAKE_FAMILIES * 2; i++) {
        free(device->queues[i / 2][i % 2].held.at);
        free(device->queues[i / 2][i % 2].unproven.at);
    }
    destroy(NULL, device);
}

static void get_queue(VkDevice device, uint32_t family, uint32_t index, VkQueue *queue)
{
    *queue = &device->queues[family][index];
}

static VkResult create_any(void *device, const void *info, const void *allocator, void **object)
{
    (void)device, (void)info, (void)allocator;
    *object = make(sizeof(struct VkFence_T));
    return VK_SUCCESS;
}

static void destroy_fence(void *device, VkFence fence)
{
    free(fence->proves.at);
    destroy(device, fence);
}

static VkResult create_shaders(void *device, uint32_t count, const void *infos,
                               const void *allocator, void **objects)
{
    while (count--)
        create_any(device, infos, allocator, &objects[count]);
    return VK_SUCCESS;
}

static VkResult create_pipelines(void *device, void *cache, uint32_t count, const void *infos,
                                 const void *allocator, void **pipelines)
{
    (void)cache;
    return create_shaders(device, count, infos, allocator, pipelines);
}

static VkResult create_query_pool(void *device, const VkQueryPoolCreateInfo *info,
                                  const void *allocator, VkQueryPool *pool)
{
    (void)device, (void)allocator;
    RULE(fake.statistics_enabled || info->queryType != VK_QUERY_TYPE_PIPELINE_STATISTICS,
         "00791: statistics need their feature");
    if (fake.in_query_pool)
        fake.in_query_pool();
    if (fake.lacks_query_pools)
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    COUNT(query_pools, 1);
    *pool = make(sizeof **pool + info->queryCount * sizeof(struct fake_query));
    (*pool)->info = *info;
    return VK_SUCCESS;
}

static VkResult create_command_pool(void *device, const VkCommandPoolCreateInfo *info,
                                    const void *allocator, VkCommandPool *pool)
{
    (void)device, (void)allocator;
    *pool = make(sizeof **pool);
    (*pool)->info = *info;
    return VK_SUCCESS;
}

static void destroy_command_pool(void *device, VkCommandPool pool)
{
    if (!pool)
        return;
    VKP_FOR_EACH (commands, pool->buffers) {
        free((*commands)->commands.at);
        destroy(device, *commands);
    }
    free(pool->buffers.at);
    destroy(device, pool);
}

static VkResult allocate_commands(VkDevice device, const VkCommandBufferAllocateInfo *info,
                                  VkCommandBuffer *buffers)
{
    for (uint32_t i = 0; i < info->commandBufferCount; i++) {
        buffers[i] = make(sizeof **buffers);
        *buffers[i] = (struct VkCommandBuffer_T){device, .pool = info->commandPool};
        RULE(VKP_PUSH(info->commandPool->buffers, buffers[i]), "memory");
        COUNT(command_buffers, 1);
    }
    return VK_SUCCESS;
}

static VkResult create_buffer(void *device, const VkBufferCreateInfo *info, const void *allocator,
                              VkBuffer *buffer)
{
    create_any(device, info, allocator, (void **)buffer);
    (*buffer)->size = info->size;
    return VK_SUCCESS;
}

static void get_requirements(void *device, VkBuffer buffer, VkMemoryRequirements *needs)
{
    (void)device;
    *needs = (VkMemoryRequirements){buffer->size, 8, 3};
}

static VkResult allocate_memory(void *device, const VkMemoryAllocateInfo *info,
                                const void *allocator, void **memory)
{
    (void)device, (void)allocator;
    if (fake.in_memory)
        fake.in_memory();
    if (fake.lacks_memory)
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    *memory = make(info->allocationSize);
    return VK_SUCCESS;
}

static VkResult bind_memory(void *device, VkBuffer buffer, char *memory)
{
    (void)device;
    buffer->memory = memory;
    return VK_SUCCESS;
}

static VkResult map_memory(void *device, char *memory, uint64_t offset, uint64_t size,
                           VkFlags flags, void **mapped)
{
    (void)device, (void)size, (void)flags;
    *mapped = memory + offset;
    return VK_SUCCESS;
}

/* A binary's key is its handle. */
static VkResult get_binary(void *device, const VkPipelineBinaryDataInfoKHR *info,
                           VkPipelineBinaryKeyKHR *key)
{
    (void)device;
    key->keySize = 1;
    *key->key = (uint8_t)(uintptr_t)info->pipelineBinary;
    return VK_SUCCESS;
}

static VkResult succeed(void)
{
    return VK_SUCCESS;
}

static const fake_function functions[] = {
    FUNCTION(GetInstanceProcAddr, fake_proc_addr),
    FUNCTION(GetDeviceProcAddr, fake_proc_addr),
    FUNCTION(CreateInstance, create_instance),
    FUNCTION(DestroyInstance, destroy_instance),
    FUNCTION(EnumeratePhysicalDevices, list_devices),
    FUNCTION(EnumerateDeviceExtensionProperties, list_extensions),
    FUNCTION(GetPhysicalDeviceFeatures, get_features),
    FUNCTION(GetPhysicalDeviceProperties, get_properties),
    FUNCTION(GetPhysicalDeviceProperties2, get_properties2),
    FUNCTION(GetPhysicalDeviceMemoryProperties, get_memory),
    FUNCTION(GetPhysicalDeviceMemoryProperties2, get_memory2),
    FUNCTION(GetPhysicalDeviceQueueFamilyProperties, get_families),
    FUNCTION(CreateDevice, create_device),
    FUNCTION(DestroyDevice, destroy_device),
    FUNCTION(GetDeviceQueue, get_queue),
    FUNCTION(CreateFence, create_any),
    FUNCTION(DestroyFence, destroy_fence),
    FUNCTION(CreateRenderPass, create_any),
    FUNCTION(CreateShaderModule, create_any),
    FUNCTION(CreateShadersEXT, create_shaders),
    FUNCTION(CreateComputePipelines, create_pipelines),
    FUNCTION(CreateGraphicsPipelines, create_pipelines),
    FUNCTION(DestroyPipeline, destroy),
    FUNCTION(CreateQueryPool, create_query_pool),
    FUNCTION(DestroyQueryPool, destroy),
    FUNCTION(CreateCommandPool, create_command_pool),
    FUNCTION(DestroyCommandPool, destroy_command_pool),
    FUNCTION(AllocateCommandBuffers, allocate_commands),
    FUNCTION(CreateBuffer, create_buffer),
    FUNCTION(DestroyBuffer, destroy),
    FUNCTION(GetBufferMemoryRequirements, get_requirements),
    FUNCTION(AllocateMemory, allocate_memory),
    FUNCTION(FreeMemory, destroy),
    FUNCTION(BindBufferMemory, bind_memory),
    FUNCTION(MapMemory, map_memory),
    FUNCTION(FreeCommandBuffers, succeed),
    FUNCTION(ResetCommandPool, succeed),
    FUNCTION(ResetCommandBuffer, succeed),
    FUNCTION(GetPipelineBinaryDataKHR, get_binary),
    FUNCTION(CmdBindPipeline, succeed),
    FUNCTION(CmdBindPipelineShaderGroupNV, succeed),
    FUNCTION(CmdBindShadersEXT, succeed),
    FUNCTION(CmdBeginDebugUtilsLabelEXT, succeed),
    FUNCTION(CmdEndDebugUtilsLabelEXT, succeed),
    FUNCTION(QueueBeginDebugUtilsLabelEXT, succeed),
    FUNCTION(QueueEndDebugUtilsLabelEXT, succeed),
    FUNCTION(SetDebugUtilsObjectNameEXT, succeed),
    FUNCTION(QueuePresentKHR, succeed),
    FUNCTION(DestroySwapchainKHR, succeed),
    {0}};

PFN_vkVoidFunction fake_proc_addr(VkInstance instance, const char *name)
{
    (void)instance;
    const fake_function *tables[] = {functions, fake_queue_functions};
    for (int i = 0; i < 2; i++) {
        for (const fake_function *entry = tables[i]; entry->name; entry++) {
            if (!strcmp(entry->name, name))
                return entry->function;
        }
    }
    return NULL;
}
