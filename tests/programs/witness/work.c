/*
 * `work SCENE` runs three pieces of GPU work, labelled 1, 2 and 4 by their size, and times them
 * without a timestamp. A software driver writes straight to mapped memory, so the host can watch
 * each piece overwrite the one before. A piece ran at least from when its first word was seen until
 * an older word was last seen. A busy machine makes that bound looser, and never wrong.
 *
 * It prints the executions, the time from their submits to their ends, and each piece's bound.
 */
#include "profile/clock.h"
#include "tests/programs/gpu/context.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define PRIMARY VK_COMMAND_BUFFER_LEVEL_PRIMARY
#define LARGE_SIDE (4 * SIDE)

enum {
    PIECES = 3,
    GROUPS = 64,
    ROUNDS = 200,    /* of the smallest piece */
    WORDS = 1 << 16, /* that hold the buffer, or the image's first layer */
    STRIDE = 61,     /* between the words that are watched */
    WATCHED = WORDS / STRIDE,
    EXECUTIONS_MIN = 10,
    WITNESSED_MIN_NS = 10000000
};

static const char *const labels[PIECES] = {"1", "2", "4"};

typedef struct scene {
    const char *name;
    bool draws;
    /* Records into two command buffers, which are submitted together. */
    void (*record)(const context *c, const VkCommandBuffer *buffers);
} scene;

typedef struct witness {
    uint32_t *memory;
    uint32_t written[PIECES][WATCHED]; /* what each piece leaves there */
    uint64_t executions, wall_ns, witnessed_ns[PIECES];
} witness;

/* Replaces the context's image with one of many tiles, in the same memory. */
static void enlarge_image(context *c)
{
    c->vk.vkDestroyImageView(c->device, c->view, NULL);
    c->vk.vkDestroyImage(c->device, c->image, NULL);
    make_image(c, LARGE_SIDE, 1);
}

/* It has no barrier of its own. */
static void large_pass(const context *c, VkCommandBuffer commands, uint32_t rounds)
{
    VkRenderingAttachmentInfo color = {TYPE(RENDERING_ATTACHMENT_INFO), .imageView = c->view,
                                       .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
                                       .loadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE};
    VkRenderingInfo info = {TYPE(RENDERING_INFO), .renderArea.extent = {LARGE_SIDE, LARGE_SIDE},
                            .layerCount = 1, .colorAttachmentCount = 1,
                            .pColorAttachments = &color};
    c->vk.vkCmdBeginRendering(commands, &info);
    draw(c, commands, NULL, c->graphics, rounds);
    c->vk.vkCmdEndRendering(commands);
}

static void dispatches(const context *c, const VkCommandBuffer *buffers)
{
    for (int i = 0; i < PIECES; i++)
        dispatch(c, buffers[0], labels[i], GROUPS, ROUNDS << i);
}

static void draws(const context *c, const VkCommandBuffer *buffers)
{
    begin_pass(c, buffers[0], 0, 0);
    for (int i = 0; i < PIECES; i++)
        draw(c, buffers[0], labels[i], c->graphics, ROUNDS << i);
    c->vk.vkCmdEndRendering(buffers[0]);
}

static void passes(const context *c, const VkCommandBuffer *buffers)
{
    for (int i = 0; i < PIECES; i++) {
        begin_label(c, buffers[0], labels[i]);
        barrier(c, buffers[0]);
        large_pass(c, buffers[0], ROUNDS << i);
        c->end_label(buffers[0]);
    }
}

/* Each barrier stands before its label, so that nothing lies between a stamp and its work. */
static void passes_after_barriers(const context *c, const VkCommandBuffer *buffers)
{
    for (int i = 0; i < PIECES; i++) {
        barrier(c, buffers[0]);
        begin_label(c, buffers[0], labels[i]);
        large_pass(c, buffers[0], ROUNDS << i);
        c->end_label(buffers[0]);
    }
}

/* The first shares the pass's command buffer, and the others have the next. */
static void dispatches_after_a_pass(const context *c, const VkCommandBuffer *buffers)
{
    begin_pass(c, buffers[0], 0, 0);
    draw(c, buffers[0], NULL, c->graphics, 1);
    c->vk.vkCmdEndRendering(buffers[0]);
    for (int i = 0; i < PIECES; i++) {
        VkCommandBuffer commands = buffers[i > 0];
        dispatch(c, commands, NULL, 0, ROUNDS << i); /* it only binds */
        barrier(c, commands);
        begin_label(c, commands, labels[i]);
        c->vk.vkCmdDispatch(commands, GROUPS, 1, 1);
        c->end_label(commands);
    }
}

/* Runs each piece alone. */
static void learn(witness *seen, const context *c, const scene *played)
{
    CHECK(c->vk.vkMapMemory(c->device, c->memory[played->draws], 0, VK_WHOLE_SIZE, 0,
                            (void **)&seen->memory));
    for (int piece = 0; piece < PIECES; piece++) {
        memset(seen->memory, 0, WORDS * sizeof *seen->memory);
        VkCommandBuffer commands = begin_new(c, PRIMARY, 0);
        if (played->draws)
            large_pass(c, commands, ROUNDS << piece);
        else
            dispatch(c, commands, NULL, GROUPS, ROUNDS << piece);
        run(c, commands);
        for (size_t i = 0; i < WATCHED; i++)
            seen->written[piece][i] = seen->memory[i * STRIDE];
    }
}

/* Bit N is set if some word is the Nth piece's, counted from 1; bit 0 if one is not written yet. */
static uint32_t look(const witness *seen)
{
    uint32_t found = 0;
    for (size_t i = 0; i < WATCHED; i++) {
        uint32_t word = __atomic_load_n(&seen->memory[i * STRIDE], __ATOMIC_ACQUIRE);
        found |= !word && seen->written[0][i];
        for (int piece = 0; word && piece < PIECES; piece++)
            found |= (uint32_t)(word == seen->written[piece][i]) << (piece + 1);
    }
    return found;
}

static void watch_once(witness *seen, const context *c, const VkCommandBuffer *buffers)
{
    uint64_t begun_ns[PIECES] = {0}, unfinished_ns[PIECES] = {0};
    memset(seen->memory, 0, WORDS * sizeof *seen->memory);
    uint64_t start_ns = vkp_monotonic_ns();
    VkSubmitInfo info = {TYPE(SUBMIT_INFO), .commandBufferCount = 2, .pCommandBuffers = buffers};
    CHECK(c->vk.vkQueueSubmit(c->queue, 1, &info, c->fence));
    for (; c->vk.vkGetFenceStatus(c->device, c->fence) == VK_NOT_READY; usleep(20)) {
        uint64_t before_ns = vkp_monotonic_ns();
        uint32_t found = look(seen);
        for (int piece = 0; piece < PIECES; piece++) {
            uint32_t own = 2u << piece;
            if (found & own && !begun_ns[piece])
                begun_ns[piece] = vkp_monotonic_ns();
            if (found & (own - 1))
                unfinished_ns[piece] = before_ns;
        }
    }
    seen->wall_ns += vkp_monotonic_ns() - start_ns;
    seen->executions++;
    CHECK(c->vk.vkResetFences(c->device, 1, &c->fence));
    for (int piece = 0; piece < PIECES; piece++) {
        if (begun_ns[piece] && unfinished_ns[piece] > begun_ns[piece])
            seen->witnessed_ns[piece] += unfinished_ns[piece] - begun_ns[piece];
    }
}

static void play(context *c, const scene *played)
{
    static witness seen;
    enlarge_image(c);
    learn(&seen, c, played);
    VkCommandBuffer buffers[] = {begin_new(c, PRIMARY, 0), begin_new(c, PRIMARY, 0)};
    played->record(c, buffers);
    for (int i = 0; i < 2; i++)
        CHECK(c->vk.vkEndCommandBuffer(buffers[i]));

    const uint64_t *ns = seen.witnessed_ns;
    while (seen.executions < EXECUTIONS_MIN || MIN(ns[0], MIN(ns[1], ns[2])) < WITNESSED_MIN_NS)
        watch_once(&seen, c, buffers);
    printf("witnessed %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 "\n",
           seen.executions, seen.wall_ns, ns[0], ns[1], ns[2]);
}

int main(int count, char **arguments)
{
    static const scene scenes[] = {{"dispatches", false, dispatches},
                                   {"draws", true, draws},
                                   {"passes", true, passes},
                                   {"passes_after_barriers", true, passes_after_barriers},
                                   {"dispatches_after_a_pass", false, dispatches_after_a_pass}};
    for (size_t i = 0; count == 2 && i < sizeof scenes / sizeof *scenes; i++) {
        if (strcmp(arguments[1], scenes[i].name) != 0)
            continue;
        context c = {0};
        CHECK(volkInitialize());
        context_init(&c);
        play(&c, &scenes[i]);
        context_finish(&c);
        return 0;
    }
    fputs("usage: work SCENE\n", stderr);
    return 2;
}
