/*
 * `kinds KIND PLACE` runs one kind of heavy GPU work, labelled `work`, a few times. It keeps to one
 * core, where work takes at least as long as the driver's threads compute, however busy the
 * machine.
 *
 * It prints the executions, their time from submit to fence, and the processor time that the driver
 * spent on all of them but the dearest, which may have compiled a shader.
 */
#include "profile/clock.h"
#include "tests/programs/gpu/context.h"

#include <inttypes.h>
#include <sched.h>
#include <string.h>
#include <sys/param.h>

#define PRIMARY VK_COMMAND_BUFFER_LEVEL_PRIMARY
#define GENERAL VK_IMAGE_LAYOUT_GENERAL
#define LAYER                              \
    {                                      \
        VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1 \
    }
#define LARGE 1024

enum {
    EXECUTIONS = 6,
    REPEATS = 4, /* of a command that is quick by itself */
    BUFFER_BYTES = 32 << 20
};

static context c;
static struct image {
    VkImage image;
    VkImageView view;
} source, target, multisampled;
static VkBuffer buffer;
static const VkImageSubresourceRange whole = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};

static struct image make_large_image(VkSampleCountFlagBits samples)
{
    struct image made;
    make_color_image(&c, (VkExtent3D){LARGE, LARGE, 1}, samples, allocate(&c, BUFFER_BYTES),
                     &made.image, &made.view);
    return made;
}

static void make_resources(void)
{
    source = make_large_image(1);
    target = make_large_image(1);
    multisampled = make_large_image(4);
    VkBufferCreateInfo info = {TYPE(BUFFER_CREATE_INFO), .size = BUFFER_BYTES,
                               .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                                        VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT};
    info.usage |= c.with_addresses ? VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT : 0;
    CHECK(c.vk.vkCreateBuffer(c.device, &info, NULL, &buffer));
    CHECK(c.vk.vkBindBufferMemory(c.device, buffer, allocate(&c, BUFFER_BYTES), 0));
}

static void spin(VkCommandBuffer commands)
{
    dispatch(&c, commands, NULL, 0, 5000); /* it only binds */
    c.vk.vkCmdDispatch(commands, 16, 1, 1);
}

static void shade(VkCommandBuffer commands)
{
    begin_pass(&c, commands, 0, 0);
    draw(&c, commands, NULL, c.graphics, 2000);
    c.vk.vkCmdEndRendering(commands);
}

static void resolve_in_pass(VkCommandBuffer commands)
{
    VkRenderingAttachmentInfo color = {TYPE(RENDERING_ATTACHMENT_INFO),
                                       NULL,
                                       multisampled.view,
                                       GENERAL,
                                       VK_RESOLVE_MODE_AVERAGE_BIT,
                                       target.view,
                                       GENERAL,
                                       .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR};
    VkRenderingInfo info = {TYPE(RENDERING_INFO), .renderArea.extent = {LARGE, LARGE},
                            .layerCount = 1, .colorAttachmentCount = 1,
                            .pColorAttachments = &color};
    c.vk.vkCmdBeginRendering(commands, &info);
    c.vk.vkCmdEndRendering(commands);
}

static void blit(VkCommandBuffer commands)
{
    VkImageBlit region = {LAYER, {{0}, {LARGE, LARGE, 1}}, LAYER, {{0}, {LARGE - 1, LARGE - 1, 1}}};
    c.vk.vkCmdBlitImage(commands, source.image, GENERAL, target.image, GENERAL, 1, &region,
                        VK_FILTER_LINEAR);
}

static void resolve(VkCommandBuffer commands)
{
    VkImageResolve region = {LAYER, .dstSubresource = LAYER, .extent = {LARGE, LARGE, 1}};
    c.vk.vkCmdResolveImage(commands, multisampled.image, GENERAL, target.image, GENERAL, 1,
                           &region);
}

static void clear(VkCommandBuffer commands)
{
    for (int i = 0; i < REPEATS * 4; i++)
        c.vk.vkCmdClearColorImage(commands, multisampled.image, GENERAL,
                                  &(VkClearColorValue){{0.25f, 0.5f}}, 1, &whole);
}

static void copy(VkCommandBuffer commands)
{
    VkBufferImageCopy regions[BUFFER_BYTES / (4 * LARGE * LARGE)];
    for (size_t i = 0; i < sizeof regions / sizeof *regions; i++)
        regions[i] = (VkBufferImageCopy){i * 4 * LARGE * LARGE, .imageSubresource = LAYER,
                                         .imageExtent = {LARGE, LARGE, 1}};
    for (int i = 0; i < REPEATS; i++)
        c.vk.vkCmdCopyImageToBuffer(commands, source.image, GENERAL, buffer,
                                    sizeof regions / sizeof *regions, regions);
}

static void fill(VkCommandBuffer commands)
{
    for (int i = 0; i < REPEATS; i++)
        c.vk.vkCmdFillBuffer(commands, buffer, 0, BUFFER_BYTES, 0x01020304);
}

static void copy_image(VkCommandBuffer commands)
{
    VkImageCopy region = {LAYER, .dstSubresource = LAYER, .extent = {LARGE, LARGE, 1}};
    for (int i = 0; i < REPEATS * 8; i++)
        c.vk.vkCmdCopyImage(commands, source.image, GENERAL, target.image, GENERAL, 1, &region);
}

typedef struct address_range {
    VkDeviceAddress address;
    VkDeviceSize size;
} address_range;

static address_range range_of_buffer(VkDeviceSize bytes)
{
    VkBufferDeviceAddressInfo info = {TYPE(BUFFER_DEVICE_ADDRESS_INFO), .buffer = buffer};
    return (address_range){c.vk.vkGetBufferDeviceAddress(c.device, &info), bytes};
}

#define CALL(name, commands, ...) \
    ((name)vkGetDeviceProcAddr(c.device, #name))(commands, __VA_ARGS__)

static void fill_by_address(VkCommandBuffer commands)
{
    typedef void (*vkCmdFillMemoryKHR)(VkCommandBuffer, const address_range *, VkFlags, uint32_t);
    address_range all = range_of_buffer(BUFFER_BYTES);
    for (int i = 0; i < REPEATS; i++)
        CALL(vkCmdFillMemoryKHR, commands, &all, 0, 0x01020304);
}

/* The update gives it its size, so it takes no time unless both commands arrive whole. */
static void spin_by_address(VkCommandBuffer commands)
{
    typedef void (*vkCmdUpdateMemoryKHR)(VkCommandBuffer, const address_range *, VkFlags,
                                         VkDeviceSize, const void *);
    typedef void (*vkCmdDispatchIndirect2KHR)(VkCommandBuffer, const void *);
    const VkDispatchIndirectCommand groups = {16, 1, 1};
    struct {
        VkStructureType sType;
        const void *pNext;
        address_range range;
        VkFlags flags;
    } info = {1000318011, .range = range_of_buffer(sizeof groups)};
    CALL(vkCmdUpdateMemoryKHR, commands, &info.range, 0, sizeof groups, &groups);
    dispatch(&c, commands, NULL, 0, 5000);
    CALL(vkCmdDispatchIndirect2KHR, commands, &info);
}

static void empty_pass(VkCommandBuffer commands)
{
    begin_pass(&c, commands, 0, 0);
    c.vk.vkCmdEndRendering(commands);
}

static VkCommandBuffer ended(VkCommandBuffer commands)
{
    CHECK(c.vk.vkEndCommandBuffer(commands));
    return commands;
}

static VkCommandBuffer light_work(void)
{
    VkCommandBuffer commands = begin_new(&c, PRIMARY, 0);
    begin_label(&c, commands, "light");
    c.vk.vkCmdFillBuffer(commands, c.buffer, 1 << 15, 4, 0);
    c.end_label(commands);
    return ended(commands);
}

typedef struct batch {
    uint32_t count;
    VkCommandBuffer buffers[3];
} batch;

/*
 * The place is made of words. The work is recorded first wherever it can be.
 *
 *   simultaneous, secondary   its command buffer is
 *   preceded, followed        by another in its batch
 *   batched                   the program has submitted such a batch before it records
 *   after_a_pass              one precedes it in its primary
 *   after_a_frame             one has run in an earlier batch
 */
static batch record(void (*work)(VkCommandBuffer), const char *place)
{
    if (strstr(place, "batched"))
        submit_and_wait(&c, 2, (VkCommandBuffer[]){light_work(), light_work()});
    batch recorded = {0};
    if (strstr(place, "preceded"))
        recorded.buffers[recorded.count++] = light_work();
    bool is_secondary = strstr(place, "secondary"), follows_a_pass = strstr(place, "after_a_pass");
    VkCommandBuffer commands =
        begin_new(&c, is_secondary ? VK_COMMAND_BUFFER_LEVEL_SECONDARY : PRIMARY,
                  strstr(place, "simultaneous") ? SIMULTANEOUS : 0);
    if (follows_a_pass && !is_secondary)
        empty_pass(commands);
    begin_label(&c, commands, "work");
    work(commands);
    c.end_label(commands);
    ended(commands);
    if (is_secondary) {
        VkCommandBuffer primary = begin_new(&c, PRIMARY, 0);
        if (follows_a_pass)
            empty_pass(primary);
        c.vk.vkCmdExecuteCommands(primary, 1, &commands);
        commands = ended(primary);
    }
    recorded.buffers[recorded.count++] = commands;
    if (strstr(place, "followed"))
        recorded.buffers[recorded.count++] = light_work();
    if (strstr(place, "after_a_frame")) {
        VkCommandBuffer frame = begin_new(&c, PRIMARY, 0);
        empty_pass(frame);
        run(&c, frame);
    }
    return recorded;
}

static uint64_t driver_ns(void)
{
    return vkp_clock_ns(CLOCK_PROCESS_CPUTIME_ID) - vkp_clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

static void play(batch played)
{
    uint64_t wall_ns = 0, computed_ns = 0, dearest_ns = 0;
    for (int i = 0; i < EXECUTIONS; i++) {
        uint64_t start_ns = vkp_monotonic_ns(), before_ns = driver_ns();
        submit_and_wait(&c, played.count, played.buffers);
        uint64_t spent_ns = driver_ns() - before_ns;
        wall_ns += vkp_monotonic_ns() - start_ns;
        computed_ns += spent_ns;
        dearest_ns = MAX(dearest_ns, spent_ns);
    }
    printf("computed %d %" PRIu64 " %" PRIu64 "\n", EXECUTIONS, wall_ns, computed_ns - dearest_ns);
}

static void keep_to_one_core(void)
{
    cpu_set_t cores;
    CPU_ZERO(&cores);
    CPU_SET(sched_getcpu(), &cores);
    CHECK(sched_setaffinity(0, sizeof cores, &cores));
}

int main(int count, char **arguments)
{
#define KIND(name)  \
    {               \
#name, name \
    }
    static const struct {
        const char *name;
        void (*record)(VkCommandBuffer commands);
    } kinds[] = {KIND(spin),
                 KIND(shade),
                 KIND(resolve_in_pass),
                 KIND(blit),
                 KIND(resolve),
                 KIND(clear),
                 KIND(copy),
                 KIND(fill),
                 KIND(copy_image),
                 KIND(fill_by_address),
                 KIND(spin_by_address)};
    for (size_t i = 0; count == 3 && i < sizeof kinds / sizeof *kinds; i++) {
        if (strcmp(arguments[1], kinds[i].name) != 0)
            continue;
        keep_to_one_core();
        c.with_addresses = strstr(kinds[i].name, "by_address");
        CHECK(volkInitialize());
        context_init(&c);
        make_resources();
        play(record(kinds[i].record, arguments[2]));
        return 0;
    }
    fputs("usage: kinds KIND PLACE\n", stderr);
    return 2;
}
