#include "tests/unit/gpu/program.h"

#include <stdio.h>

__thread struct program program;
const char *device_extension;

void start_with(uint32_t graphics_queues, const void *chain)
{
    volkInitializeCustom(vkp_vulkan_loader(fake_proc_addr));
    VkApplicationInfo application = {.apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo instance_info = {.pApplicationInfo = &application};
    assert_int_equal(vkCreateInstance(&instance_info, NULL, &program.instance), VK_SUCCESS);
    volkLoadInstance(program.instance);
    VkPhysicalDevice physical;
    vkEnumeratePhysicalDevices(program.instance, &(uint32_t){1}, &physical);
    VkDeviceQueueCreateInfo queues[FAKE_FAMILIES];
    for (uint32_t i = 0; i < FAKE_FAMILIES; i++)
        queues[i] =
            (VkDeviceQueueCreateInfo){.queueFamilyIndex = i, .queueCount = i ? 1 : graphics_queues};
    VkDeviceCreateInfo info = {.pNext = chain,
                               .queueCreateInfoCount = FAKE_FAMILIES,
                               .pQueueCreateInfos = queues,
                               .enabledExtensionCount = device_extension != NULL,
                               .ppEnabledExtensionNames = &device_extension};
    assert_int_equal(vkCreateDevice(physical, &info, NULL, &program.device), VK_SUCCESS);
    use_queue(FAKE_GRAPHICS_FAMILY, 0, 0);
}

void start(void)
{
    start_with(1, NULL);
}

void stop(void)
{
    vkDestroyCommandPool(program.device, program.pool, NULL);
    vkDestroyDevice(program.device, NULL);
    vkDestroyInstance(program.instance, NULL);
}

void use_queue(uint32_t family, uint32_t index, VkCommandPoolCreateFlags flags)
{
    vkGetDeviceQueue(program.device, family, index, &program.queue);
    VkCommandPoolCreateInfo info = {.flags = flags, .queueFamilyIndex = family};
    vkCreateCommandPool(program.device, &info, NULL, &program.pool);
}

VkCommandBuffer again(VkCommandBuffer commands, VkCommandBufferUsageFlags usage)
{
    VkCommandBufferInheritanceRenderingInfo rendering = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO};
    VkCommandBufferInheritanceInfo inherited = {.pNext = &rendering};
    vkBeginCommandBuffer(
        commands, &(VkCommandBufferBeginInfo){.flags = usage, .pInheritanceInfo = &inherited});
    return commands;
}

static VkCommandBuffer allocate(VkCommandBufferLevel level)
{
    VkCommandBufferAllocateInfo info = {
        .commandPool = program.pool, .level = level, .commandBufferCount = 1};
    VkCommandBuffer commands;
    vkAllocateCommandBuffers(program.device, &info, &commands);
    return commands;
}

VkCommandBuffer primary(VkCommandBufferUsageFlags usage)
{
    return again(allocate(VK_COMMAND_BUFFER_LEVEL_PRIMARY), usage);
}

VkCommandBuffer secondary(VkCommandBufferUsageFlags usage)
{
    return again(allocate(VK_COMMAND_BUFFER_LEVEL_SECONDARY), usage);
}

VkCommandBuffer ended(VkCommandBuffer commands)
{
    vkEndCommandBuffer(commands);
    return commands;
}

void begin_label(VkCommandBuffer commands, const char *name)
{
    vkCmdBeginDebugUtilsLabelEXT(commands, &(VkDebugUtilsLabelEXT){.pLabelName = name});
}

void begin_queue_label(const char *name)
{
    vkQueueBeginDebugUtilsLabelEXT(program.queue, &(VkDebugUtilsLabelEXT){.pLabelName = name});
}

void begin_pass(VkCommandBuffer commands, VkRenderingFlags flags, uint32_t view_mask)
{
    vkCmdBeginRendering(
        commands,
        &(VkRenderingInfo){.flags = flags, .viewMask = view_mask, .colorAttachmentCount = 1});
}

void labelled_dispatch(VkCommandBuffer commands, const char *name, uint32_t ticks)
{
    begin_label(commands, name);
    vkCmdDispatch(commands, ticks, 1, 1);
    vkCmdEndDebugUtilsLabelEXT(commands);
}

void labelled_draw(VkCommandBuffer commands, const char *name, uint32_t ticks)
{
    begin_label(commands, name);
    vkCmdDraw(commands, ticks, 1, 0, 0);
    vkCmdEndDebugUtilsLabelEXT(commands);
}

void name_object(VkObjectType type, void *object, const char *name)
{
    VkDebugUtilsObjectNameInfoEXT info = {
        .objectType = type, .objectHandle = (uintptr_t)object, .pObjectName = name};
    vkSetDebugUtilsObjectNameEXT(program.device, &info);
}

VkPipeline named_pipeline(const char *name)
{
    VkPipeline made;
    vkCreateComputePipelines(program.device, NULL, 1,
                             &(VkComputePipelineCreateInfo){.stage.pName = "main"}, NULL, &made);
    name_object(VK_OBJECT_TYPE_PIPELINE, made, name);
    return made;
}

VkResult submit_chained(const void *chain, uint32_t count, const VkCommandBuffer *buffers)
{
    VkSubmitInfo info = {.pNext = chain, .commandBufferCount = count, .pCommandBuffers = buffers};
    return vkQueueSubmit(program.queue, 1, &info, VK_NULL_HANDLE);
}

void present(void)
{
    VkSwapchainKHR swapchain = SWAPCHAIN;
    vkQueuePresentKHR(program.queue,
                      &(VkPresentInfoKHR){.swapchainCount = 1, .pSwapchains = &swapchain});
}

void run(VkCommandBuffer commands)
{
    submit_chained(NULL, 1, (VkCommandBuffer[]){ended(commands)});
}

const vkp_node *node_at(vkp_family family, const char *path)
{
    static vkp_profile *profile;
    vkp_profile_destroy(profile);
    profile = vkp_process_read(&(vkp_read_options){0});
    assert_non_null(profile);
    const vkp_node *node = &profile->apps->tree->roots[family];
    while (node && *path) {
        size_t length = strcspn(path, "/");
        node = *path == '*' ? node->first_child
                            : vkp_tree_find(profile->apps->tree, node, path, length);
        path += length + (path[length] == '/');
    }
    return node;
}

uint64_t value_at(vkp_family family, const char *path, uint32_t index)
{
    const vkp_node *node = node_at(family, path);
    assert_non_null(node);
    return vkp_node_value(node, index);
}

static const vkp_node *on_device(vkp_family family, const char *path)
{
    char whole[1024];
    snprintf(whole, sizeof whole, "*/%s", path);
    return node_at(family, whole);
}

static vkp_timing timing_of(const vkp_node *node)
{
    return node && node->timing ? *node->timing : (vkp_timing){0};
}

vkp_timing section(const char *path)
{
    return timing_of(on_device(VKP_FAMILY_GPU_SECTION, path));
}

vkp_timing pipeline(const char *name)
{
    return timing_of(on_device(VKP_FAMILY_GPU_PIPELINE, name));
}

uint64_t section_value(const char *path, uint32_t index)
{
    return vkp_node_value(on_device(VKP_FAMILY_GPU_SECTION, path), index);
}

uint64_t total_at(vkp_family family, const char *path)
{
    const vkp_node *top = node_at(family, path);
    uint64_t sum = 0;
    for (const vkp_node *node = top; node; node = vkp_node_next(node, top))
        sum += vkp_node_value(node, 0);
    return sum;
}

uint64_t busy_ns(void)
{
    return total_at(VKP_FAMILY_GPU_BUSY, "");
}

uint64_t all_dropped(void)
{
    return total_at(VKP_FAMILY_DROPPED, "");
}
