#include "tests/programs/gpu/context.h"

#include "tests/programs/gpu/shaders.h"

#define CODE(words)                                                                  \
    (VkShaderModuleCreateInfo)                                                       \
    {                                                                                \
        TYPE(SHADER_MODULE_CREATE_INFO), .codeSize = sizeof(words), .pCode = (words) \
    }

static const VkShaderStageFlags spinning =
    VK_SHADER_STAGE_COMPUTE_BIT | VK_SHADER_STAGE_FRAGMENT_BIT;

static void make_device(context *c)
{
    VkApplicationInfo application = {TYPE(APPLICATION_INFO), .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo instance = {
        TYPE(INSTANCE_CREATE_INFO),
        .pApplicationInfo = &application,
        .enabledLayerCount = c->layer != NULL,
        .ppEnabledLayerNames = &c->layer,
        .enabledExtensionCount = 1 + c->with_swapchains,
        .ppEnabledExtensionNames =
            (const char *[]){VK_EXT_DEBUG_UTILS_EXTENSION_NAME, VK_KHR_SURFACE_EXTENSION_NAME}};
    CHECK(vkCreateInstance(&instance, NULL, &c->instance));
    volkLoadInstanceOnly(c->instance);
    c->begin_label = vkCmdBeginDebugUtilsLabelEXT;
    c->end_label = vkCmdEndDebugUtilsLabelEXT;
    c->set_name = vkSetDebugUtilsObjectNameEXT;
    VkPhysicalDevice physical;
    CHECK(vkEnumeratePhysicalDevices(c->instance, &(uint32_t){1}, &physical) < 0);

    VkPhysicalDeviceGraphicsPipelineLibraryFeaturesEXT libraries = {
        TYPE(PHYSICAL_DEVICE_GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT),
        .graphicsPipelineLibrary = VK_TRUE};
    VkPhysicalDeviceVulkan13Features v13 = {
        TYPE(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES), .pNext = c->with_libraries ? &libraries : NULL,
        .dynamicRendering = VK_TRUE, .synchronization2 = VK_TRUE};
    VkPhysicalDeviceFeatures2 core = {TYPE(PHYSICAL_DEVICE_FEATURES_2), &v13};
    VkPhysicalDeviceVulkan12Features v12 = {TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES), &core,
                                            .timelineSemaphore = VK_TRUE};
    VkPhysicalDeviceVulkan11Features v11 = {TYPE(PHYSICAL_DEVICE_VULKAN_1_1_FEATURES), &v12,
                                            .multiview = VK_TRUE};
    VkDeviceQueueCreateInfo queue = {TYPE(DEVICE_QUEUE_CREATE_INFO), .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    const char *extensions[] = {VK_KHR_SWAPCHAIN_EXTENSION_NAME,
                                VK_KHR_PIPELINE_LIBRARY_EXTENSION_NAME,
                                VK_EXT_GRAPHICS_PIPELINE_LIBRARY_EXTENSION_NAME};
    VkDeviceCreateInfo device = {TYPE(DEVICE_CREATE_INFO),
                                 &v11,
                                 .queueCreateInfoCount = 1,
                                 .pQueueCreateInfos = &queue,
                                 .enabledExtensionCount =
                                     c->with_swapchains + 2 * c->with_libraries,
                                 .ppEnabledExtensionNames = extensions + !c->with_swapchains};
    struct {
        VkStructureType sType;
        const void *pNext;
        VkBool32 deviceAddressCommands;
    } addresses = {1000318006, device.pNext, VK_TRUE};
    if (c->with_addresses) {
        device.pNext = &addresses;
        device.enabledExtensionCount = v12.bufferDeviceAddress = 1;
        *extensions = "VK_KHR_device_address_commands";
        device.ppEnabledExtensionNames = extensions;
    }
    CHECK(vkCreateDevice(physical, &device, NULL, &c->device));
    volkLoadDeviceTable(&c->vk, c->device);
    c->vk.vkGetDeviceQueue(c->device, 0, 0, &c->queue);
}

/* Every software driver has one type of memory. */
VkDeviceMemory allocate(const context *c, VkDeviceSize bytes)
{
    VkDeviceMemory memory;
    VkMemoryAllocateFlagsInfo addressed = {TYPE(MEMORY_ALLOCATE_FLAGS_INFO),
                                           .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo info = {TYPE(MEMORY_ALLOCATE_INFO), c->with_addresses ? &addressed : NULL,
                                 .allocationSize = bytes};
    CHECK(c->vk.vkAllocateMemory(c->device, &info, NULL, &memory));
    return memory;
}

static void make_resources(context *c)
{
    VkBufferCreateInfo buffer = {TYPE(BUFFER_CREATE_INFO), .size = 1 << 16,
                                 .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                          VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    CHECK(c->vk.vkCreateBuffer(c->device, &buffer, NULL, &c->buffer));
    CHECK(c->vk.vkBindBufferMemory(c->device, c->buffer, c->memory[0] = allocate(c, 1 << 20), 0));
    c->memory[1] = allocate(c, 1 << 20);
    make_image(c, SIDE, 2);
}

void make_color_image(const context *c, VkExtent3D extent, VkSampleCountFlagBits samples,
                      VkDeviceMemory memory, VkImage *image, VkImageView *view)
{
    uint32_t layers = extent.depth;
    VkImageCreateInfo info = {TYPE(IMAGE_CREATE_INFO),
                              .imageType = VK_IMAGE_TYPE_2D,
                              .format = FORMAT,
                              .extent = {extent.width, extent.height, 1},
                              .mipLevels = 1,
                              .arrayLayers = layers,
                              .samples = samples,
                              .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT |
                                       VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                                       VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    CHECK(c->vk.vkCreateImage(c->device, &info, NULL, image));
    CHECK(c->vk.vkBindImageMemory(c->device, *image, memory, 0));
    VkImageViewCreateInfo view_info = {
        TYPE(IMAGE_VIEW_CREATE_INFO), .image = *image,
        .viewType = layers > 1 ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D,
        .format = FORMAT, .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, layers}};
    CHECK(c->vk.vkCreateImageView(c->device, &view_info, NULL, view));

    VkCommandBuffer commands = begin_new(c, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 0);
    VkImageMemoryBarrier to_general = {TYPE(IMAGE_MEMORY_BARRIER),
                                       .dstAccessMask =
                                           VK_ACCESS_MEMORY_WRITE_BIT | VK_ACCESS_MEMORY_READ_BIT,
                                       .newLayout = VK_IMAGE_LAYOUT_GENERAL, .image = *image,
                                       .subresourceRange = view_info.subresourceRange};
    c->vk.vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                               VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1,
                               &to_general);
    run(c, commands);
}

void make_image(context *c, uint32_t side, uint32_t layers)
{
    make_color_image(c, (VkExtent3D){side, side, layers}, 1, c->memory[1], &c->image, &c->view);
}

static void make_layout(context *c)
{
    const VkDescriptorType storage = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    VkDescriptorSetLayoutCreateInfo set_layout = {
        TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO), .bindingCount = 1,
        .pBindings =
            &(VkDescriptorSetLayoutBinding){0, storage, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL}};
    CHECK(c->vk.vkCreateDescriptorSetLayout(c->device, &set_layout, NULL, &c->set_layout));
    VkDescriptorPoolCreateInfo pool = {TYPE(DESCRIPTOR_POOL_CREATE_INFO), .maxSets = 1,
                                       .poolSizeCount = 1,
                                       .pPoolSizes = &(VkDescriptorPoolSize){storage, 1}};
    CHECK(c->vk.vkCreateDescriptorPool(c->device, &pool, NULL, &c->set_pool));
    VkDescriptorSetAllocateInfo set = {TYPE(DESCRIPTOR_SET_ALLOCATE_INFO), NULL, c->set_pool, 1,
                                       &c->set_layout};
    CHECK(c->vk.vkAllocateDescriptorSets(c->device, &set, &c->set));
    VkWriteDescriptorSet write = {TYPE(WRITE_DESCRIPTOR_SET), .dstSet = c->set,
                                  .descriptorCount = 1, .descriptorType = storage,
                                  .pBufferInfo =
                                      &(VkDescriptorBufferInfo){c->buffer, 0, VK_WHOLE_SIZE}};
    c->vk.vkUpdateDescriptorSets(c->device, 1, &write, 0, NULL);
    VkPipelineLayoutCreateInfo layout = {TYPE(PIPELINE_LAYOUT_CREATE_INFO), .setLayoutCount = 1,
                                         .pSetLayouts = &c->set_layout, .pushConstantRangeCount = 1,
                                         .pPushConstantRanges =
                                             &(VkPushConstantRange){spinning, 0, sizeof(uint32_t)}};
    CHECK(c->vk.vkCreatePipelineLayout(c->device, &layout, NULL, &c->layout));
}

static VkPipelineShaderStageCreateInfo stage_of(const context *c, VkShaderStageFlagBits stage,
                                                const VkShaderModuleCreateInfo *code,
                                                bool inline_code)
{
    VkPipelineShaderStageCreateInfo info = {TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO),
                                            inline_code ? code : NULL, .stage = stage,
                                            .pName = "main"};
    if (!inline_code)
        CHECK(c->vk.vkCreateShaderModule(c->device, code, NULL, &info.module));
    return info;
}

VkPipeline make_compute(const context *c, bool inline_code)
{
    VkComputePipelineCreateInfo info = {
        TYPE(COMPUTE_PIPELINE_CREATE_INFO), .layout = c->layout,
        .stage = stage_of(c, VK_SHADER_STAGE_COMPUTE_BIT, &CODE(spin_comp), inline_code)};
    VkPipeline pipeline;
    CHECK(c->vk.vkCreateComputePipelines(c->device, c->cache, 1, &info, NULL, &pipeline));
    c->vk.vkDestroyShaderModule(c->device, info.stage.module, NULL);
    return pipeline;
}

VkPipeline make_graphics(const context *c, uint32_t view_mask, VkFlags parts,
                         const VkPipelineLibraryCreateInfoKHR *libraries)
{
    VkPipelineShaderStageCreateInfo stages[] = {
        stage_of(c, VK_SHADER_STAGE_VERTEX_BIT, &CODE(screen_vert), false),
        stage_of(c, VK_SHADER_STAGE_FRAGMENT_BIT, &CODE(spin_frag), false)};
    VkGraphicsPipelineLibraryCreateInfoEXT part = {TYPE(GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT),
                                                   .flags = parts};
    VkPipelineRenderingCreateInfo rendering = {
        TYPE(PIPELINE_RENDERING_CREATE_INFO), parts ? (const void *)&part : libraries, view_mask,
        .colorAttachmentCount = 1, .pColorAttachmentFormats = &(VkFormat){FORMAT}};
    VkPipelineVertexInputStateCreateInfo input = {TYPE(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO)};
    VkPipelineInputAssemblyStateCreateInfo assembly = {
        TYPE(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO),
        .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    VkPipelineViewportStateCreateInfo viewport = {TYPE(PIPELINE_VIEWPORT_STATE_CREATE_INFO),
                                                  NULL,
                                                  0,
                                                  1,
                                                  &(VkViewport){0, 0, SIDE, SIDE, 0, 1},
                                                  1,
                                                  &(VkRect2D){.extent = {SIDE, SIDE}}};
    VkPipelineRasterizationStateCreateInfo raster = {TYPE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO),
                                                     .lineWidth = 1};
    VkPipelineMultisampleStateCreateInfo samples = {TYPE(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO),
                                                    .rasterizationSamples = 1};
    VkPipelineDepthStencilStateCreateInfo depth = {TYPE(PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO)};
    VkPipelineColorBlendStateCreateInfo blend = {
        TYPE(PIPELINE_COLOR_BLEND_STATE_CREATE_INFO), .attachmentCount = 1,
        .pAttachments = &(VkPipelineColorBlendAttachmentState){.colorWriteMask = 15}};
    bool fragment_only = parts & VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT;
    VkGraphicsPipelineCreateInfo info = {TYPE(GRAPHICS_PIPELINE_CREATE_INFO),
                                         &rendering,
                                         parts ? VK_PIPELINE_CREATE_LIBRARY_BIT_KHR : 0,
                                         libraries ? 0 : 2 - (parts != 0),
                                         stages + fragment_only,
                                         &input,
                                         &assembly,
                                         NULL,
                                         &viewport,
                                         &raster,
                                         &samples,
                                         &depth,
                                         &blend,
                                         .layout = c->layout};
    VkPipeline pipeline;
    CHECK(c->vk.vkCreateGraphicsPipelines(c->device, NULL, 1, &info, NULL, &pipeline));
    for (int i = 0; i < 2; i++)
        c->vk.vkDestroyShaderModule(c->device, stages[i].module, NULL);
    return pipeline;
}

VkCommandPool make_pool(const context *c)
{
    VkCommandPoolCreateInfo info = {TYPE(COMMAND_POOL_CREATE_INFO),
                                    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT};
    VkCommandPool pool;
    CHECK(c->vk.vkCreateCommandPool(c->device, &info, NULL, &pool));
    return pool;
}

void context_init(context *c)
{
    make_device(c);
    c->pool = make_pool(c);
    CHECK(c->vk.vkCreateFence(c->device, &(VkFenceCreateInfo){TYPE(FENCE_CREATE_INFO)}, NULL,
                              &c->fence));
    make_resources(c);
    make_layout(c);
    c->compute = make_compute(c, false);
    c->graphics = make_graphics(c, 0, 0, NULL);
    c->multiview = make_graphics(c, 3, 0, NULL);
}

void context_finish(context *c)
{
    c->vk.vkDestroyPipeline(c->device, c->compute, NULL);
    c->vk.vkDestroyPipeline(c->device, c->graphics, NULL);
    c->vk.vkDestroyPipeline(c->device, c->multiview, NULL);
    c->vk.vkDestroyPipelineLayout(c->device, c->layout, NULL);
    c->vk.vkDestroyDescriptorPool(c->device, c->set_pool, NULL);
    c->vk.vkDestroyDescriptorSetLayout(c->device, c->set_layout, NULL);
    c->vk.vkDestroyImageView(c->device, c->view, NULL);
    c->vk.vkDestroyImage(c->device, c->image, NULL);
    c->vk.vkDestroyBuffer(c->device, c->buffer, NULL);
    for (int i = 0; i < 2; i++)
        c->vk.vkFreeMemory(c->device, c->memory[i], NULL);
    c->vk.vkDestroyFence(c->device, c->fence, NULL);
    c->vk.vkDestroyCommandPool(c->device, c->pool, NULL);
    c->vk.vkDestroyDevice(c->device, NULL);
    volkLoadInstanceOnly(c->instance);
    vkDestroyInstance(c->instance, NULL);
}

void begin(const context *c, VkCommandBuffer commands, VkFlags usage)
{
    VkCommandBufferInheritanceRenderingInfo rendering = {
        TYPE(COMMAND_BUFFER_INHERITANCE_RENDERING_INFO), .colorAttachmentCount = 1,
        .pColorAttachmentFormats = &(VkFormat){FORMAT}, .rasterizationSamples = 1};
    VkCommandBufferInheritanceInfo inherited = {TYPE(COMMAND_BUFFER_INHERITANCE_INFO),
                                                usage & CONTINUES_PASS ? &rendering : NULL};
    VkCommandBufferBeginInfo info = {TYPE(COMMAND_BUFFER_BEGIN_INFO), NULL, usage, &inherited};
    CHECK(c->vk.vkBeginCommandBuffer(commands, &info));
}

VkCommandBuffer begin_new(const context *c, VkCommandBufferLevel level, VkFlags usage)
{
    VkCommandBufferAllocateInfo info = {TYPE(COMMAND_BUFFER_ALLOCATE_INFO), NULL, c->pool, level,
                                        1};
    VkCommandBuffer commands;
    CHECK(c->vk.vkAllocateCommandBuffers(c->device, &info, &commands));
    begin(c, commands, usage);
    return commands;
}

void begin_label(const context *c, VkCommandBuffer commands, const char *name)
{
    if (name)
        c->begin_label(commands,
                       &(VkDebugUtilsLabelEXT){TYPE(DEBUG_UTILS_LABEL_EXT), .pLabelName = name});
}

void barrier(const context *c, VkCommandBuffer commands)
{
    VkMemoryBarrier all = {TYPE(MEMORY_BARRIER), NULL, VK_ACCESS_MEMORY_WRITE_BIT,
                           VK_ACCESS_MEMORY_WRITE_BIT | VK_ACCESS_MEMORY_READ_BIT};
    c->vk.vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                               VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 1, &all, 0, NULL, 0, NULL);
}

void begin_pass(const context *c, VkCommandBuffer commands, VkFlags flags, uint32_t view_mask)
{
    VkRenderingAttachmentInfo color = {TYPE(RENDERING_ATTACHMENT_INFO), .imageView = c->view,
                                       .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
                                       .loadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE};
    VkRenderingInfo info = {
        TYPE(RENDERING_INFO),       NULL, flags, {.extent = {SIDE, SIDE}}, 1, view_mask, 1,
        .pColorAttachments = &color};
    if (!(flags & VK_RENDERING_RESUMING_BIT))
        barrier(c, commands);
    c->vk.vkCmdBeginRendering(commands, &info);
}

void dispatch(const context *c, VkCommandBuffer commands, const char *name, uint32_t groups,
              uint32_t rounds)
{
    begin_label(c, commands, name);
    barrier(c, commands);
    c->vk.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, c->compute);
    c->vk.vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, c->layout, 0, 1,
                                  &c->set, 0, NULL);
    c->vk.vkCmdPushConstants(commands, c->layout, spinning, 0, sizeof rounds, &rounds);
    c->vk.vkCmdDispatch(commands, groups, 1, 1);
    if (name)
        c->end_label(commands);
}

void draw(const context *c, VkCommandBuffer commands, const char *name, VkPipeline pipeline,
          uint32_t rounds)
{
    begin_label(c, commands, name);
    c->vk.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    c->vk.vkCmdPushConstants(commands, c->layout, spinning, 0, sizeof rounds, &rounds);
    c->vk.vkCmdDraw(commands, 3, 1, 0, 0);
    if (name)
        c->end_label(commands);
}

void submit_and_wait(const context *c, uint32_t count, const VkCommandBuffer *buffers)
{
    VkSubmitInfo info = {TYPE(SUBMIT_INFO), .commandBufferCount = count,
                         .pCommandBuffers = buffers};
    CHECK(c->vk.vkQueueSubmit(c->queue, 1, &info, c->fence));
    CHECK(c->vk.vkWaitForFences(c->device, 1, &c->fence, VK_TRUE, UINT64_MAX));
    CHECK(c->vk.vkResetFences(c->device, 1, &c->fence));
}

void run(const context *c, VkCommandBuffer commands)
{
    CHECK(c->vk.vkEndCommandBuffer(commands));
    submit_and_wait(c, 1, &commands);
}
