/* `habits NAME` does one thing that real programs do, and that a profiler can get wrong. */
#include "profile/clock.h"
#include "tests/programs/gpu/context.h"

#include <inttypes.h>
#include <string.h>

#define PRIMARY VK_COMMAND_BUFFER_LEVEL_PRIMARY
#define LARGE_SIDE (4 * SIDE)

static const char *const shares[] = {"1", "2", "4"};

static void repeat(const context *c, uint32_t count, const VkCommandBuffer *buffers)
{
    CHECK(c->vk.vkEndCommandBuffer(buffers[count - 1]));
    for (int i = 0; i < 50; i++)
        submit_and_wait(c, count, buffers);
}

/* Replaces the context's image with one of many tiles, in the same memory. */
static void enlarge_image(context *c)
{
    c->vk.vkDestroyImageView(c->device, c->view, NULL);
    c->vk.vkDestroyImage(c->device, c->image, NULL);
    VkImageCreateInfo image = {TYPE(IMAGE_CREATE_INFO),
                               .imageType = VK_IMAGE_TYPE_2D,
                               .format = FORMAT,
                               .extent = {LARGE_SIDE, LARGE_SIDE, 1},
                               .mipLevels = 1,
                               .arrayLayers = 1,
                               .samples = 1,
                               .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT};
    CHECK(c->vk.vkCreateImage(c->device, &image, NULL, &c->image));
    CHECK(c->vk.vkBindImageMemory(c->device, c->image, c->memory[1], 0));
    VkImageViewCreateInfo view = {TYPE(IMAGE_VIEW_CREATE_INFO), .image = c->image,
                                  .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = FORMAT,
                                  .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    CHECK(c->vk.vkCreateImageView(c->device, &view, NULL, &c->view));
    VkImageMemoryBarrier to_general = {TYPE(IMAGE_MEMORY_BARRIER),
                                       .newLayout = VK_IMAGE_LAYOUT_GENERAL, .image = c->image,
                                       .subresourceRange = view.subresourceRange};
    VkCommandBuffer commands = begin_new(c, PRIMARY, 0);
    c->vk.vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                               VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1,
                               &to_general);
    run(c, commands);
}

static void begin_large_pass(const context *c, VkCommandBuffer commands)
{
    VkRenderingAttachmentInfo color = {TYPE(RENDERING_ATTACHMENT_INFO), .imageView = c->view,
                                       .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
                                       .loadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE};
    VkRenderingInfo info = {TYPE(RENDERING_INFO), .renderArea.extent = {LARGE_SIDE, LARGE_SIDE},
                            .layerCount = 1, .colorAttachmentCount = 1,
                            .pColorAttachments = &color};
    c->vk.vkCmdBeginRendering(commands, &info);
}

/* Each barrier stands before its label, so that nothing lies between a stamp and its work. */
static void passes_after_barriers(context *c)
{
    enlarge_image(c);
    VkCommandBuffer commands = begin_new(c, PRIMARY, 0);
    for (int i = 0; i < 3; i++) {
        barrier(c, commands);
        begin_label(c, commands, shares[i]);
        begin_large_pass(c, commands);
        draw(c, commands, NULL, c->graphics, 80u << i);
        c->vk.vkCmdEndRendering(commands);
        c->end_label(commands);
    }
    repeat(c, 1, &commands);
}

/* The first shares the pass's command buffer, and the others have the next. */
static void dispatches_after_a_pass(context *c)
{
    VkCommandBuffer buffers[] = {begin_new(c, PRIMARY, 0), begin_new(c, PRIMARY, 0)};
    begin_pass(c, buffers[0], 0, 0);
    draw(c, buffers[0], NULL, c->graphics, 1);
    c->vk.vkCmdEndRendering(buffers[0]);
    for (int i = 0; i < 3; i++) {
        VkCommandBuffer commands = buffers[i > 0];
        dispatch(c, commands, NULL, 0, 6000u << i); /* it only binds */
        barrier(c, commands);
        begin_label(c, commands, shares[i]);
        c->vk.vkCmdDispatch(commands, 1, 1, 1);
        c->end_label(commands);
    }
    CHECK(c->vk.vkEndCommandBuffer(buffers[0]));
    repeat(c, 2, buffers);
}

/* As llama.cpp waits. Prints how long it spun. */
static void spins_on_a_fence(context *c)
{
    VkCommandBuffer commands = begin_new(c, PRIMARY, 0);
    dispatch(c, commands, NULL, 64, 6000);
    CHECK(c->vk.vkEndCommandBuffer(commands));
    VkSubmitInfo info = {TYPE(SUBMIT_INFO), .commandBufferCount = 1, .pCommandBuffers = &commands};
    uint64_t spun_ns = 0;
    for (int i = 0; i < 5; i++) {
        CHECK(c->vk.vkQueueSubmit(c->queue, 1, &info, c->fence));
        uint64_t start_ns = vkp_monotonic_ns();
        while (c->vk.vkGetFenceStatus(c->device, c->fence) == VK_NOT_READY)
            continue;
        spun_ns += vkp_monotonic_ns() - start_ns;
        CHECK(c->vk.vkResetFences(c->device, 1, &c->fence));
    }
    printf("spun %" PRIu64 "\n", spun_ns);
}

/* The loader frees a forgotten device's table with its instance, and reuses the address. */
static void forgets_devices(context *c)
{
    (void)c;
    for (int i = 0; i < 12; i++) {
        context forgotten = {0};
        context_init(&forgotten);
        vkDestroyInstance(forgotten.instance, NULL);
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(context *c);
    } habits[] = {{"passes_after_barriers", passes_after_barriers},
                  {"dispatches_after_a_pass", dispatches_after_a_pass},
                  {"spins_on_a_fence", spins_on_a_fence},
                  {"forgets_devices", forgets_devices}};
    for (size_t i = 0; argc == 2 && i < sizeof habits / sizeof *habits; i++) {
        if (strcmp(argv[1], habits[i].name) != 0)
            continue;
        context c = {0};
        CHECK(volkInitialize());
        context_init(&c);
        habits[i].play(&c);
        context_finish(&c);
        return 0;
    }
    fputs("usage: habits NAME\n", stderr);
    return 2;
}
