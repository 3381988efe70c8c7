/*
 *     windows HOW TICKS [MICROSECONDS [SIDE]]
 *
 * Clears and presents X windows at each tick, and then spins until so long after the tick began.
 *
 *   one        one window
 *   together   two, in one present
 *   in-turn    two, with a present each
 *   threads    two, with a thread and a device each
 *   panel      two, of which the first is drawn only at every sixth tick
 *   resized    one, with a new swapchain at every tenth tick, while the old ones are kept
 */
#include "profile/clock.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <volk.h>
#include <xcb/xcb.h>

#include <vulkan/vulkan_xcb.h>

#define CHECK(call) ((call) < 0 ? (fprintf(stderr, "%s failed\n", #call), abort()) : (void)0)
#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name

enum {
    IMAGES_MAX = 8
};

typedef struct renderer {
    VkDevice device;
    VkQueue queue;
    VkCommandBuffer commands;
    VkFence fence;
} renderer;

typedef struct window {
    VkSurfaceKHR surface;
    VkSwapchainKHR swapchain;
    VkImage images[IMAGES_MAX];
} window;

static const char *how;
static long ticks, tick_us, side = 64;
static VkInstance instance;
static pthread_barrier_t next_tick;

static bool is(const char *name)
{
    return !strcmp(how, name);
}

static renderer make_renderer(void)
{
    renderer made;
    VkPhysicalDevice physical;
    CHECK(vkEnumeratePhysicalDevices(instance, &(uint32_t){1}, &physical));
    VkDeviceQueueCreateInfo queue = {TYPE(DEVICE_QUEUE_CREATE_INFO), .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo device = {TYPE(DEVICE_CREATE_INFO), .queueCreateInfoCount = 1,
                                 .pQueueCreateInfos = &queue, .enabledExtensionCount = 1,
                                 .ppEnabledExtensionNames = &(const char *){"VK_KHR_swapchain"}};
    CHECK(vkCreateDevice(physical, &device, NULL, &made.device));
    vkGetDeviceQueue(made.device, 0, 0, &made.queue);
    VkCommandPoolCreateInfo pool = {TYPE(COMMAND_POOL_CREATE_INFO),
                                    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT};
    VkCommandBufferAllocateInfo buffer = {TYPE(COMMAND_BUFFER_ALLOCATE_INFO),
                                          .commandBufferCount = 1};
    CHECK(vkCreateCommandPool(made.device, &pool, NULL, &buffer.commandPool));
    CHECK(vkAllocateCommandBuffers(made.device, &buffer, &made.commands));
    CHECK(vkCreateFence(made.device, &(VkFenceCreateInfo){TYPE(FENCE_CREATE_INFO)}, NULL,
                        &made.fence));
    return made;
}

static void make_swapchain(const renderer *with, window *shown)
{
    VkSwapchainCreateInfoKHR info = {TYPE(SWAPCHAIN_CREATE_INFO_KHR),
                                     .surface = shown->surface,
                                     .minImageCount = 3,
                                     .imageFormat = VK_FORMAT_B8G8R8A8_UNORM,
                                     .imageExtent = {(uint32_t)side, (uint32_t)side},
                                     .imageArrayLayers = 1,
                                     .imageUsage = VK_IMAGE_USAGE_TRANSFER_DST_BIT,
                                     .preTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
                                     .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
                                     .presentMode = VK_PRESENT_MODE_FIFO_KHR,
                                     .oldSwapchain = shown->swapchain};
    CHECK(vkCreateSwapchainKHR(with->device, &info, NULL, &shown->swapchain));
    CHECK(vkGetSwapchainImagesKHR(with->device, shown->swapchain, &(uint32_t){IMAGES_MAX},
                                  shown->images));
}

static window make_window(const renderer *with)
{
    xcb_connection_t *connection = xcb_connect(NULL, NULL);
    CHECK(-xcb_connection_has_error(connection));
    xcb_window_t id = xcb_generate_id(connection);
    xcb_create_window(connection, 0, id,
                      xcb_setup_roots_iterator(xcb_get_setup(connection)).data->root, 0, 0,
                      (uint16_t)side, (uint16_t)side, 0, XCB_WINDOW_CLASS_INPUT_OUTPUT, 0, 0, NULL);
    xcb_map_window(connection, id);
    VkXcbSurfaceCreateInfoKHR info = {TYPE(XCB_SURFACE_CREATE_INFO_KHR), .connection = connection,
                                      .window = id};
    PFN_vkCreateXcbSurfaceKHR create =
        (PFN_vkCreateXcbSurfaceKHR)vkGetInstanceProcAddr(instance, "vkCreateXcbSurfaceKHR");
    window made = {0};
    CHECK(create(instance, &info, NULL, &made.surface));
    make_swapchain(with, &made);
    return made;
}

static void await_fence(const renderer *with)
{
    CHECK(vkWaitForFences(with->device, 1, &with->fence, VK_TRUE, UINT64_MAX));
    CHECK(vkResetFences(with->device, 1, &with->fence));
}

static void change_layout(const renderer *with, VkImageMemoryBarrier *barrier, VkImageLayout layout)
{
    barrier->oldLayout = barrier->newLayout;
    barrier->newLayout = layout;
    vkCmdPipelineBarrier(with->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1, barrier);
}

/* Returns the image's index. */
static uint32_t draw(const renderer *with, const window *shown)
{
    uint32_t index;
    CHECK(vkAcquireNextImageKHR(with->device, shown->swapchain, UINT64_MAX, VK_NULL_HANDLE,
                                with->fence, &index));
    await_fence(with);
    VkImageMemoryBarrier barrier = {
        TYPE(IMAGE_MEMORY_BARRIER), .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_MEMORY_WRITE_BIT, .image = shown->images[index],
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    CHECK(vkBeginCommandBuffer(with->commands,
                               &(VkCommandBufferBeginInfo){TYPE(COMMAND_BUFFER_BEGIN_INFO)}));
    change_layout(with, &barrier, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
    vkCmdClearColorImage(with->commands, barrier.image, barrier.newLayout,
                         &(VkClearColorValue){{0, 0, 1, 1}}, 1, &barrier.subresourceRange);
    change_layout(with, &barrier, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
    CHECK(vkEndCommandBuffer(with->commands));
    VkSubmitInfo info = {TYPE(SUBMIT_INFO), .commandBufferCount = 1,
                         .pCommandBuffers = &with->commands};
    CHECK(vkQueueSubmit(with->queue, 1, &info, with->fence));
    await_fence(with);
    return index;
}

static void show(const renderer *with, const window *windows, uint32_t count)
{
    VkSwapchainKHR swapchains[2];
    uint32_t indices[2];
    for (uint32_t i = 0; i < count; i++) {
        swapchains[i] = windows[i].swapchain;
        indices[i] = draw(with, &windows[i]);
    }
    VkPresentInfoKHR info = {TYPE(PRESENT_INFO_KHR), .swapchainCount = count,
                             .pSwapchains = swapchains, .pImageIndices = indices};
    CHECK(vkQueuePresentKHR(with->queue, &info));
}

static void *loop(void *unused)
{
    renderer with = make_renderer();
    bool has_second = is("in-turn") || is("panel");
    window windows[2] = {make_window(&with)};
    if (has_second || is("together"))
        windows[1] = make_window(&with);
    for (long tick = 0; tick < ticks; tick++) {
        pthread_barrier_wait(&next_tick);
        uint64_t end_ns = vkp_monotonic_ns() + (uint64_t)tick_us * 1000;
        if (is("resized") && tick % 10 == 9)
            make_swapchain(&with, windows);
        if (!is("panel") || tick % 6 == 0)
            show(&with, windows, is("together") ? 2 : 1);
        if (has_second)
            show(&with, &windows[1], 1);
        while (vkp_monotonic_ns() < end_ns)
            continue;
    }
    return unused;
}

int main(int count, char **arguments)
{
    if (count < 3) {
        fputs("usage: windows HOW TICKS [MICROSECONDS [SIDE]]\n", stderr);
        return 2;
    }
    how = arguments[1];
    ticks = strtol(arguments[2], NULL, 10);
    tick_us = count > 3 ? strtol(arguments[3], NULL, 10) : 0;
    side = count > 4 ? strtol(arguments[4], NULL, 10) : side;
    VkInstanceCreateInfo info = {TYPE(INSTANCE_CREATE_INFO), .enabledExtensionCount = 2,
                                 .ppEnabledExtensionNames =
                                     (const char *[]){"VK_KHR_surface", "VK_KHR_xcb_surface"}};
    CHECK(volkInitialize());
    CHECK(vkCreateInstance(&info, NULL, &instance));
    volkLoadInstance(instance);
    pthread_barrier_init(&next_tick, NULL, is("threads") ? 2 : 1);
    pthread_t other;
    bool has_other = is("threads") && !pthread_create(&other, NULL, loop, NULL);
    loop(NULL);
    return has_other ? pthread_join(other, NULL) : 0;
}
