#include "tests/programs/spirv/rig.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void rig_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit(EXIT_FAILURE);
}

void rig_check(VkResult result, const char *call)
{
    if (result != VK_SUCCESS)
        rig_fail("%s gave %d", call, result);
}

static void create_instance(rig *self)
{
    RIG_CHECK(volkInitialize());
    VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .pApplicationInfo = &application, .enabledExtensionCount = 1,
                                 .ppEnabledExtensionNames =
                                     (const char *[]){VK_EXT_DEBUG_UTILS_EXTENSION_NAME}};
    RIG_CHECK(vkCreateInstance(&info, NULL, &self->instance));
    volkLoadInstance(self->instance);
    if (vkEnumeratePhysicalDevices(self->instance, &(uint32_t){1}, &self->physical) < 0 ||
        !self->physical)
        rig_fail("there is no Vulkan device");

    self->ray_limits.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_PROPERTIES_KHR;
    VkPhysicalDeviceSubgroupProperties subgroups = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES,
        .pNext = self->options.rays ? &self->ray_limits : NULL};
    vkGetPhysicalDeviceProperties2(
        self->physical, &(VkPhysicalDeviceProperties2){
                            VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &subgroups});
    if (subgroups.supportedOperations & VK_SUBGROUP_FEATURE_ARITHMETIC_BIT &&
        subgroups.supportedOperations & VK_SUBGROUP_FEATURE_BALLOT_BIT)
        self->subgroup_stages = subgroups.supportedStages;
}

typedef struct device_request {
    VkPhysicalDeviceFeatures2 features;
    const char *extensions[8];
    uint32_t extension_count;
} device_request;

static void request(device_request *wanted, const char *extension, void *features)
{
    if (extension)
        wanted->extensions[wanted->extension_count++] = extension;
    if (features) {
        ((VkBaseOutStructure *)features)->pNext = wanted->features.pNext;
        wanted->features.pNext = features;
    }
}

static void create_device(rig *self)
{
    VkPhysicalDeviceFeatures has;
    vkGetPhysicalDeviceFeatures(self->physical, &has);
    VkBool32 addresses = self->options.addresses;
    device_request wanted = {
        .features = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                     .features = {.geometryShader = has.geometryShader,
                                  .tessellationShader = has.tessellationShader,
                                  .shaderInt64 = has.shaderInt64,
                                  .fragmentStoresAndAtomics = addresses,
                                  .vertexPipelineStoresAndAtomics = addresses}}};
    VkPhysicalDeviceVulkan12Features core12 = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .bufferDeviceAddress = addresses,
        .vulkanMemoryModel = true, .vulkanMemoryModelDeviceScope = addresses};
    VkPhysicalDeviceVulkan13Features core13 = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, .maintenance4 = true,
        .dynamicRendering = true, .shaderDemoteToHelperInvocation = true,
        .shaderTerminateInvocation = true};
    VkPhysicalDeviceMeshShaderFeaturesEXT meshes = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT, .taskShader = true,
        .meshShader = true};
    VkPhysicalDeviceRayTracingPipelineFeaturesKHR rays = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_FEATURES_KHR,
        .rayTracingPipeline = true};
    VkPhysicalDeviceAccelerationStructureFeaturesKHR scenes = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR,
        .accelerationStructure = true};
    VkPhysicalDeviceGraphicsPipelineLibraryFeaturesEXT libraries = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT,
        .graphicsPipelineLibrary = true};
    struct {
        VkBaseOutStructure base;
        VkBool32 is_on;
    } objects = {{.sType = 1000482000 /* SHADER_OBJECT_FEATURES_EXT */}, true};
    if (self->options.objects)
        request(&wanted, "VK_EXT_shader_object", &objects);
    request(&wanted, self->options.extension, &core12);
    request(&wanted, NULL, &core13);
    if (self->options.meshes)
        request(&wanted, VK_EXT_MESH_SHADER_EXTENSION_NAME, &meshes);
    if (self->options.rays) {
        request(&wanted, VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME, &rays);
        request(&wanted, VK_KHR_ACCELERATION_STRUCTURE_EXTENSION_NAME, &scenes);
        request(&wanted, VK_KHR_DEFERRED_HOST_OPERATIONS_EXTENSION_NAME, NULL);
    }
    if (self->options.libraries) {
        request(&wanted, VK_EXT_GRAPHICS_PIPELINE_LIBRARY_EXTENSION_NAME, &libraries);
        request(&wanted, VK_KHR_PIPELINE_LIBRARY_EXTENSION_NAME, NULL);
    }

    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .pNext = &wanted.features,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue,
                               .enabledExtensionCount = wanted.extension_count,
                               .ppEnabledExtensionNames = wanted.extensions};
    RIG_CHECK(vkCreateDevice(self->physical, &info, NULL, &self->device));
    vkGetDeviceQueue(self->device, 0, 0, &self->queue);
}

VkDeviceMemory rig_allocate(rig *self, VkMemoryRequirements needs, VkMemoryPropertyFlags flags)
{
    VkPhysicalDeviceMemoryProperties kinds;
    vkGetPhysicalDeviceMemoryProperties(self->physical, &kinds);
    VkMemoryAllocateFlagsInfo addressed = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                           .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                 .pNext = self->options.addresses ? &addressed : NULL,
                                 .allocationSize = needs.size};
    while (!(needs.memoryTypeBits >> info.memoryTypeIndex & 1) ||
           (kinds.memoryTypes[info.memoryTypeIndex].propertyFlags & flags) != flags) {
        if (++info.memoryTypeIndex == kinds.memoryTypeCount)
            rig_fail("no type of memory fits");
    }
    VkDeviceMemory memory;
    RIG_CHECK(vkAllocateMemory(self->device, &info, NULL, &memory));
    return memory;
}

rig_buffer rig_create_buffer(rig *self, VkDeviceSize bytes)
{
    if (self->buffer_count == sizeof self->buffers / sizeof *self->buffers)
        rig_fail("too many buffers");
    VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = bytes,
                               .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                        VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    if (self->options.addresses)
        info.usage |= VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    if (self->options.rays)
        info.usage |= VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR |
                      VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR |
                      VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR;
    rig_buffer buffer = {0};
    VkMemoryRequirements needs;
    RIG_CHECK(vkCreateBuffer(self->device, &info, NULL, &buffer.handle));
    vkGetBufferMemoryRequirements(self->device, buffer.handle, &needs);
    buffer.memory = rig_allocate(
        self, needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    RIG_CHECK(vkBindBufferMemory(self->device, buffer.handle, buffer.memory, 0));
    RIG_CHECK(vkMapMemory(self->device, buffer.memory, 0, bytes, 0, &buffer.data));
    memset(buffer.data, 0, bytes);
    if (self->options.addresses)
        buffer.address = vkGetBufferDeviceAddress(
            self->device, &(VkBufferDeviceAddressInfo){VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                                       .buffer = buffer.handle});
    return self->buffers[self->buffer_count++] = buffer;
}

static void create_layout(rig *self)
{
    VkDescriptorSetLayoutBinding bindings[] = {
        {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_ALL, NULL},
        {1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_ALL, NULL},
        {2, VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR, 1, VK_SHADER_STAGE_RAYGEN_BIT_KHR, NULL},
    };
    VkDescriptorSetLayoutCreateInfo set_layout = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = 2 + self->options.rays,
        .pBindings = bindings};
    RIG_CHECK(vkCreateDescriptorSetLayout(self->device, &set_layout, NULL, &self->set_layout));
    VkPipelineLayoutCreateInfo layout = {
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1,
        .pSetLayouts = &self->set_layout, .pushConstantRangeCount = 1,
        .pPushConstantRanges = &(VkPushConstantRange){VK_SHADER_STAGE_ALL, 0, sizeof(uint32_t)}};
    RIG_CHECK(vkCreatePipelineLayout(self->device, &layout, NULL, &self->layout));
}

static void create_set(rig *self)
{
    VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 2},
                                    {VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR, 1}};
    VkDescriptorPoolCreateInfo pool = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1,
                                       .poolSizeCount = 1 + self->options.rays,
                                       .pPoolSizes = sizes};
    RIG_CHECK(vkCreateDescriptorPool(self->device, &pool, NULL, &self->set_pool));
    VkDescriptorSetAllocateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                       .descriptorPool = self->set_pool, .descriptorSetCount = 1,
                                       .pSetLayouts = &self->set_layout};
    RIG_CHECK(vkAllocateDescriptorSets(self->device, &set, &self->set));
    self->data = rig_create_buffer(self, RIG_DATA_BYTES);
    self->tally = rig_create_buffer(self, RIG_TALLY_BYTES);
    for (uint32_t i = 0; i < 2; i++) {
        VkWriteDescriptorSet write = {
            VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
            .dstSet = self->set,
            .dstBinding = i,
            .descriptorCount = 1,
            .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
            .pBufferInfo = &(VkDescriptorBufferInfo){self->buffers[i].handle, 0, VK_WHOLE_SIZE}};
        vkUpdateDescriptorSets(self->device, 1, &write, 0, NULL);
    }
}

static void create_commands(rig *self)
{
    VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT};
    RIG_CHECK(vkCreateCommandPool(self->device, &pool, NULL, &self->pool));
    VkCommandBufferAllocateInfo commands = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                            .commandPool = self->pool, .commandBufferCount = 1};
    RIG_CHECK(vkAllocateCommandBuffers(self->device, &commands, &self->commands));
    commands.level = VK_COMMAND_BUFFER_LEVEL_SECONDARY;
    RIG_CHECK(vkAllocateCommandBuffers(self->device, &commands, &self->secondary));
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    RIG_CHECK(vkCreateFence(self->device, &fence, NULL, &self->fence));
}

void rig_open(rig *self, const rig_options *options)
{
    *self = (rig){.options = *options};
    self->options.addresses |= options->rays;
    create_instance(self);
    create_device(self);
    create_commands(self);
    create_layout(self);
    create_set(self);
    rig_create_target(self);
    if (options->rays)
        rig_create_scene(self);
}

void rig_close(rig *self)
{
    VkDevice device = self->device;
    for (int i = 0; self->options.rays && i < 2; i++)
        vkDestroyAccelerationStructureKHR(device, self->scene[i], NULL);
    rig_destroy_target(self);
    for (uint32_t i = 0; i < self->buffer_count; i++) {
        vkDestroyBuffer(device, self->buffers[i].handle, NULL);
        vkFreeMemory(device, self->buffers[i].memory, NULL);
    }
    vkDestroyDescriptorPool(device, self->set_pool, NULL);
    vkDestroyPipelineLayout(device, self->layout, NULL);
    vkDestroyDescriptorSetLayout(device, self->set_layout, NULL);
    vkDestroyFence(device, self->fence, NULL);
    vkDestroyCommandPool(device, self->pool, NULL);
    vkDestroyDevice(device, NULL);
    vkDestroyInstance(self->instance, NULL);
}

void rig_begin(rig *self, VkCommandBufferUsageFlags usage)
{
    VkCommandBufferBeginInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, .flags = usage};
    RIG_CHECK(vkBeginCommandBuffer(self->commands, &info));
}

void rig_barrier(rig *self)
{
    VkMemoryBarrier barrier = {
        VK_STRUCTURE_TYPE_MEMORY_BARRIER, .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask =
            VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT | VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(self->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                         &barrier, 0, NULL, 0, NULL);
}

void rig_end(rig *self)
{
    RIG_CHECK(vkEndCommandBuffer(self->commands));
}

static void submit(rig *self, VkFence fence)
{
    VkSubmitInfo info = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                         .pCommandBuffers = &self->commands};
    RIG_CHECK(vkQueueSubmit(self->queue, 1, &info, fence));
}

void rig_submit(rig *self)
{
    submit(self, VK_NULL_HANDLE);
}

void rig_submit_and_wait(rig *self)
{
    submit(self, self->fence);
    RIG_CHECK(vkWaitForFences(self->device, 1, &self->fence, true, UINT64_MAX));
    RIG_CHECK(vkResetFences(self->device, 1, &self->fence));
}
