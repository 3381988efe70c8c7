/* `scenes NAME [COUNT]` does one thing that real programs rarely do. */
#include "tests/programs/gpu/context.h"

#include <inttypes.h>
#include <malloc.h>
#include <pthread.h>
#include <string.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define PRIMARY VK_COMMAND_BUFFER_LEVEL_PRIMARY
#define SECONDARY VK_COMMAND_BUFFER_LEVEL_SECONDARY

static uint32_t count = 1;

static VkCommandBuffer ended(const context *c, VkCommandBuffer commands)
{
    CHECK(c->vk.vkEndCommandBuffer(commands));
    return commands;
}

static VkCommandBuffer one_dispatch(const context *c, const char *name, VkFlags usage)
{
    VkCommandBuffer commands = begin_new(c, PRIMARY, usage);
    dispatch(c, commands, name, 1, 1);
    return ended(c, commands);
}

static void repeat(const context *c, VkCommandBuffer commands)
{
    for (uint32_t i = 0; i < count; i++)
        submit_and_wait(c, 1, &commands);
}

static void draws(context *c)
{
    VkCommandBuffer commands = begin_new(c, PRIMARY, 0);
    begin_pass(c, commands, 0, 0);
    draw(c, commands, "draw", c->graphics, 1);
    c->vk.vkCmdEndRendering(commands);
    repeat(c, ended(c, commands));
}

/* The loader frees a forgotten device's table with its instance, and reuses the address. */
static void forgotten_devices(context *c)
{
    (void)c;
    for (int i = 0; i < 12; i++) {
        context forgotten = {0};
        context_init(&forgotten);
        vkDestroyInstance(forgotten.instance, NULL);
    }
}

static VkSemaphore make_timeline(const context *c)
{
    VkSemaphoreTypeCreateInfo type = {TYPE(SEMAPHORE_TYPE_CREATE_INFO),
                                      .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    VkSemaphore semaphore;
    CHECK(c->vk.vkCreateSemaphore(
        c->device, &(VkSemaphoreCreateInfo){TYPE(SEMAPHORE_CREATE_INFO), &type}, NULL, &semaphore));
    return semaphore;
}

static void submit_after(const context *c, VkCommandBuffer commands, VkSemaphore semaphore,
                         uint64_t value)
{
    VkSemaphoreSubmitInfo wait = {TYPE(SEMAPHORE_SUBMIT_INFO), .semaphore = semaphore,
                                  .value = value,
                                  .stageMask = VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT};
    VkCommandBufferSubmitInfo buffer = {TYPE(COMMAND_BUFFER_SUBMIT_INFO),
                                        .commandBuffer = commands};
    VkSubmitInfo2 info = {TYPE(SUBMIT_INFO_2), .waitSemaphoreInfoCount = 1,
                          .pWaitSemaphoreInfos = &wait, .commandBufferInfoCount = 1,
                          .pCommandBufferInfos = &buffer};
    CHECK(c->vk.vkQueueSubmit2(c->queue, 1, &info, VK_NULL_HANDLE));
}

static void release(const context *c, VkSemaphore semaphore, uint64_t value)
{
    CHECK(c->vk.vkSignalSemaphore(
        c->device, &(VkSemaphoreSignalInfo){TYPE(SEMAPHORE_SIGNAL_INFO), NULL, semaphore, value}));
}

/* Each batch waits 100 ms for the host, which would never come to signal if anything waited. */
static void semaphore(context *c)
{
    VkSemaphore gate = make_timeline(c);
    VkCommandBuffer commands = one_dispatch(c, "gated", SIMULTANEOUS);
    for (uint32_t i = 1; i <= count; i++)
        submit_after(c, commands, gate, i);
    for (uint32_t i = 1; i <= count; i++) {
        usleep(100000);
        release(c, gate, i);
    }
    CHECK(c->vk.vkQueueWaitIdle(c->queue));
    c->vk.vkDestroySemaphore(c->device, gate, NULL);
}

/* Its work is pending until the first line of input. It calls no Vulkan after releasing that,
 * but at the second it computes for a fifth of a second. */
static void idle(context *c)
{
    VkSemaphore gate = make_timeline(c);
    submit_after(c, one_dispatch(c, "last", 0), gate, 1);
    getchar();
    release(c, gate, 1);
    getchar();
    for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 5;)
        continue;
    getchar();
    _exit(0);
}

/*
 * Learns of completion in a way that collects nothing, and leaves at once with nothing destroyed.
 */
static void abrupt_exit(context *c)
{
    VkSemaphore done = make_timeline(c);
    VkCommandBuffer commands = one_dispatch(c, "last", 0);
    VkTimelineSemaphoreSubmitInfo values = {TYPE(TIMELINE_SEMAPHORE_SUBMIT_INFO),
                                            .signalSemaphoreValueCount = 1,
                                            .pSignalSemaphoreValues = &(uint64_t){1}};
    VkSubmitInfo info = {TYPE(SUBMIT_INFO),         &values,
                         .commandBufferCount = 1,   .pCommandBuffers = &commands,
                         .signalSemaphoreCount = 1, .pSignalSemaphores = &done};
    CHECK(c->vk.vkQueueSubmit(c->queue, 1, &info, VK_NULL_HANDLE));
    for (uint64_t value = 0; !value; usleep(100))
        CHECK(c->vk.vkGetSemaphoreCounterValue(c->device, done, &value));
    exit(0);
}

static void secondaries(context *c)
{
    VkCommandBuffer inner[4];
    for (int i = 0; i < 4; i++) {
        inner[i] =
            begin_new(c, SECONDARY, (i % 2 ? SIMULTANEOUS : 0) | (i / 2 ? CONTINUES_PASS : 0));
        if (i / 2)
            draw(c, inner[i], i % 2 ? "often" : "once", c->graphics, 1);
        else
            dispatch(c, inner[i], i % 2 ? "often" : "once", 1, 1);
        ended(c, inner[i]);
    }
    VkCommandBuffer commands = begin_new(c, PRIMARY, 0);
    c->vk.vkCmdExecuteCommands(commands, 3, (VkCommandBuffer[]){inner[1], inner[0], inner[1]});
    begin_pass(c, commands, VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT, 0);
    c->vk.vkCmdExecuteCommands(commands, 3, (VkCommandBuffer[]){inner[3], inner[2], inner[3]});
    c->vk.vkCmdEndRendering(commands);
    repeat(c, ended(c, commands));
}

static void suspended(context *c)
{
    VkCommandBuffer halves[2];
    for (int i = 0; i < 2; i++) {
        halves[i] = begin_new(c, PRIMARY, 0);
        begin_pass(c, halves[i], i ? VK_RENDERING_RESUMING_BIT : VK_RENDERING_SUSPENDING_BIT, 0);
        draw(c, halves[i], "half", c->graphics, 1);
        c->vk.vkCmdEndRendering(halves[i]);
        ended(c, halves[i]);
    }
    for (uint32_t i = 0; i < count; i++)
        submit_and_wait(c, 2, halves);
}

static void multiview(context *c)
{
    VkCommandBuffer commands = begin_new(c, PRIMARY, 0);
    begin_pass(c, commands, 0, 3);
    draw(c, commands, "eyes", c->multiview, 1);
    c->vk.vkCmdEndRendering(commands);
    repeat(c, ended(c, commands));
}

static void repeated(context *c)
{
    VkCommandBuffer commands = one_dispatch(c, "again", SIMULTANEOUS);
    VkDeviceGroupSubmitInfo masks = {TYPE(DEVICE_GROUP_SUBMIT_INFO), .commandBufferCount = 2,
                                     .pCommandBufferDeviceMasks = (uint32_t[]){1, 1}};
    VkSubmitInfo info = {TYPE(SUBMIT_INFO), &masks, .commandBufferCount = 2,
                         .pCommandBuffers = (VkCommandBuffer[]){commands, commands}};
    for (uint32_t i = 0; i < count; i++)
        CHECK(c->vk.vkQueueSubmit(c->queue, 1, &info, VK_NULL_HANDLE));
    CHECK(c->vk.vkDeviceWaitIdle(c->device));
}

static void *submit_from_thread(void *shared)
{
    static pthread_mutex_t queue_lock = PTHREAD_MUTEX_INITIALIZER;
    context own = *(context *)shared;
    own.pool = make_pool(&own);
    for (uint32_t i = 0; i < count; i++) {
        VkCommandBuffer commands = one_dispatch(&own, "threaded", 0);
        pthread_mutex_lock(&queue_lock);
        submit_and_wait(&own, 1, &commands);
        pthread_mutex_unlock(&queue_lock);
        CHECK(own.vk.vkResetCommandPool(own.device, own.pool, 0));
    }
    own.vk.vkDestroyCommandPool(own.device, own.pool, NULL);
    return NULL;
}

static void threads(context *c)
{
    pthread_t other;
    CHECK(pthread_create(&other, NULL, submit_from_thread, c));
    submit_from_thread(c);
    CHECK(pthread_join(other, NULL));
}

/* Destroying the only instance unloads the layer; then two live at once, across a fork. */
static void instances(context *c)
{
    context other = {0};
    submit_and_wait(c, 1, (VkCommandBuffer[]){one_dispatch(c, "instance", 0)});
    context_finish(c);
    context_init(c);
    context_init(&other);
    pid_t child = fork();
    if (!child)
        _exit(0);
    waitpid(child, NULL, 0);
    submit_and_wait(&other, 1, (VkCommandBuffer[]){one_dispatch(&other, "instance", 0)});
    context_finish(&other);
    submit_and_wait(c, 1, (VkCommandBuffer[]){one_dispatch(c, "instance", 0)});
}

static void libraries(context *c)
{
    VkPipeline parts[] = {make_graphics(c, 0, 3, NULL), make_graphics(c, 0, 12, NULL)};
    VkPipelineLibraryCreateInfoKHR link = {TYPE(PIPELINE_LIBRARY_CREATE_INFO_KHR), NULL, 2, parts};
    VkPipeline made[] = {make_graphics(c, 0, 0, &link), c->compute, parts[0], parts[1]};
    VkCommandBuffer commands = begin_new(c, PRIMARY, 0);
    dispatch(c, commands, NULL, 1, 1);
    c->compute = make_compute(c, true);
    dispatch(c, commands, NULL, 1, 1);
    for (int i = 0; i < 2; i++) {
        begin_pass(c, commands, 0, 0);
        draw(c, commands, NULL, i ? made[0] : c->graphics, 1);
        c->vk.vkCmdEndRendering(commands);
    }
    run(c, commands);
    for (int i = 0; i < 4; i++)
        c->vk.vkDestroyPipeline(c->device, made[i], NULL);
}

static void counted(context *c)
{
    VkCommandBuffer commands = begin_new(c, PRIMARY, 0);
    dispatch(c, commands, "groups", 5, 1);
    begin_pass(c, commands, 0, 0);
    draw(c, commands, NULL, c->graphics, 1);
    c->vk.vkCmdEndRendering(commands);
    repeat(c, ended(c, commands));
}

/* Simultaneous use takes our command buffers, and so our fences. */
static void fenced(context *c)
{
    repeat(c, one_dispatch(c, "fenced", SIMULTANEOUS));
}

/* Prints the heap's bytes after half of the steps, and after the last. */
static void watch_heap(context *c, void (*step)(context *c))
{
    for (uint32_t i = 1; i <= count; i++) {
        step(c);
        if (i == count / 2 || i == count) {
            CHECK(c->vk.vkDeviceWaitIdle(c->device));
            printf("heap %zu\n", mallinfo2().uordblks + mallinfo2().hblkhd);
        }
    }
}

static void submit_ten(context *c)
{
    static VkCommandBuffer commands;
    if (!commands) {
        begin_label(c, commands = begin_new(c, PRIMARY, SIMULTANEOUS), "tiny");
        barrier(c, commands);
        c->end_label(commands);
        ended(c, commands);
    }
    VkSubmitInfo info = {TYPE(SUBMIT_INFO), .commandBufferCount = 1, .pCommandBuffers = &commands};
    for (int i = 0; i < 9; i++)
        CHECK(c->vk.vkQueueSubmit(c->queue, 1, &info, VK_NULL_HANDLE));
    submit_and_wait(c, 1, &commands);
}

static void make_and_destroy(context *c)
{
    context own = *c;
    own.compute = make_compute(c, false);
    VkCommandBuffer commands = begin_new(c, PRIMARY, 0);
    dispatch(&own, commands, "passing", 0, 0);
    run(c, commands);
    c->vk.vkFreeCommandBuffers(c->device, c->pool, 1, &commands);
    c->vk.vkDestroyPipeline(c->device, own.compute, NULL);
}

static void many_submits(context *c)
{
    count /= 10;
    watch_heap(c, submit_ten);
}

static void many_objects(context *c)
{
    VkPipelineCacheCreateInfo info = {TYPE(PIPELINE_CACHE_CREATE_INFO)};
    CHECK(c->vk.vkCreatePipelineCache(c->device, &info, NULL, &c->cache));
    watch_heap(c, make_and_destroy);
    c->vk.vkDestroyPipelineCache(c->device, c->cache, NULL);
}

#define SCENE(name) \
    {               \
#name, name \
    }

static const struct {
    const char *name;
    void (*play)(context *c);
} scenes[] = {SCENE(draws),       SCENE(forgotten_devices), SCENE(semaphore),    SCENE(idle),
              SCENE(abrupt_exit), SCENE(secondaries),       SCENE(suspended),    SCENE(multiview),
              SCENE(repeated),    SCENE(threads),           SCENE(instances),    SCENE(libraries),
              SCENE(counted),     SCENE(many_submits),      SCENE(many_objects), SCENE(fenced)};

int main(int argc, char **argv)
{
    if (argc > 2)
        count = (uint32_t)strtoul(argv[2], NULL, 10);
    for (size_t i = 0; argc > 1 && i < sizeof scenes / sizeof *scenes; i++) {
        if (strcmp(argv[1], scenes[i].name) != 0)
            continue;
        context c = {.with_libraries = scenes[i].play == libraries};
        CHECK(volkInitialize());
        context_init(&c);
        scenes[i].play(&c);
        context_finish(&c);
        return 0;
    }
    fputs("usage: scenes NAME [COUNT]\n", stderr);
    return 2;
}
