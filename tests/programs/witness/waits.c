/* `waits spin|gate` waits in one way, and prints bounds that hold however busy the machine is. */
#include "profile/clock.h"
#include "tests/programs/gpu/context.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

enum {
    TIMES = 5,
    /* What makes a loop of polls one wait. */
    SPIN_GAP_NS = 100000,
    SPIN_POLLS = 8
};

static VkCommandBuffer one_dispatch(const context *c, uint32_t groups, uint32_t rounds)
{
    VkCommandBuffer commands = begin_new(c, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 0);
    dispatch(c, commands, NULL, groups, rounds);
    CHECK(c->vk.vkEndCommandBuffer(commands));
    return commands;
}

/* Returns how long the loop's last part was, in which nothing interrupted it. */
static uint64_t spin_once(const context *c)
{
    uint64_t unbroken_since_ns = 0, earlier_ns = 0;
    for (uint32_t polls = 0;; polls++) {
        uint64_t before_ns = vkp_monotonic_ns();
        VkResult status = c->vk.vkGetFenceStatus(c->device, c->fence);
        uint64_t after_ns = vkp_monotonic_ns();
        if (after_ns - earlier_ns > SPIN_GAP_NS) {
            unbroken_since_ns = after_ns;
            polls = 0;
        }
        if (status != VK_NOT_READY)
            return polls >= SPIN_POLLS ? before_ns - unbroken_since_ns : 0;
        earlier_ns = before_ns;
    }
}

/* As llama.cpp waits. Prints the least and the most that its spins can have taken. */
static void spin(const context *c)
{
    VkCommandBuffer commands = one_dispatch(c, 16, 1000);
    VkSubmitInfo info = {TYPE(SUBMIT_INFO), .commandBufferCount = 1, .pCommandBuffers = &commands};
    uint64_t least_ns = 0, start_ns = vkp_monotonic_ns();
    for (int i = 0; i < 10 * TIMES; i++) {
        CHECK(c->vk.vkQueueSubmit(c->queue, 1, &info, c->fence));
        least_ns += spin_once(c);
        CHECK(c->vk.vkResetFences(c->device, 1, &c->fence));
    }
    printf("spun %" PRIu64 " %" PRIu64 "\n", least_ns, vkp_monotonic_ns() - start_ns);
}

/* Each batch waits for the host's semaphore. Prints the time in which they were free to run. */
static void gate(const context *c)
{
    VkSemaphoreTypeCreateInfo type = {TYPE(SEMAPHORE_TYPE_CREATE_INFO),
                                      .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    VkSemaphoreSignalInfo signal = {TYPE(SEMAPHORE_SIGNAL_INFO)};
    CHECK(c->vk.vkCreateSemaphore(c->device,
                                  &(VkSemaphoreCreateInfo){TYPE(SEMAPHORE_CREATE_INFO), &type},
                                  NULL, &signal.semaphore));
    VkSemaphoreSubmitInfo wait = {TYPE(SEMAPHORE_SUBMIT_INFO), .semaphore = signal.semaphore,
                                  .stageMask = VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT};
    VkCommandBufferSubmitInfo buffer = {TYPE(COMMAND_BUFFER_SUBMIT_INFO),
                                        .commandBuffer = one_dispatch(c, 1, 1)};
    VkSubmitInfo2 info = {TYPE(SUBMIT_INFO_2), .waitSemaphoreInfoCount = 1,
                          .pWaitSemaphoreInfos = &wait, .commandBufferInfoCount = 1,
                          .pCommandBufferInfos = &buffer};
    uint64_t open_ns = 0;
    for (int i = 0; i < TIMES; i++) {
        wait.value = ++signal.value;
        CHECK(c->vk.vkQueueSubmit2(c->queue, 1, &info, VK_NULL_HANDLE));
        usleep(30000);
        uint64_t start_ns = vkp_monotonic_ns();
        CHECK(c->vk.vkSignalSemaphore(c->device, &signal));
        CHECK(c->vk.vkQueueWaitIdle(c->queue));
        open_ns += vkp_monotonic_ns() - start_ns;
    }
    printf("open %" PRIu64 "\n", open_ns);
    c->vk.vkDestroySemaphore(c->device, signal.semaphore, NULL);
}

int main(int count, char **arguments)
{
    if (count != 2) {
        fputs("usage: waits spin|gate\n", stderr);
        return 2;
    }
    context c = {0};
    CHECK(volkInitialize());
    context_init(&c);
    (strcmp(arguments[1], "spin") ? gate : spin)(&c);
    context_finish(&c);
    return 0;
}
