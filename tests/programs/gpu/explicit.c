/* Uses <vkpulse/vulkan.h> beside its own copy of volk, and prints each sample's result. */
#include "tests/programs/gpu/context.h"

#include <inttypes.h>
#include <vkpulse/vulkan.h>

/* Scopes and samples that outlive their recording, or their command buffer. */
static void abandon(const context *c)
{
    VkCommandBuffer commands = begin_new(c, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 0);
    CHECK(vkp_sample_create(c->device, 9, "abandoned"));
    CHECK(vkp_sample_begin(commands, 9));
    dispatch(c, commands, NULL, 1, 100);
    CHECK(c->vk.vkResetCommandPool(c->device, c->pool, 0));
    CHECK(vkp_sample_end(commands, 9) != VKP_ERROR_NOT_RECORDING);

    begin(c, commands, 0);
    VKP_GPU_SCOPE(commands, "abandoned");
    dispatch(c, commands, NULL, 1, 100);
    c->vk.vkFreeCommandBuffers(c->device, c->pool, 1, &commands);
}

int main(void)
{
    volkInitializeCustom(vkp_vulkan_loader(NULL));
    context c = {0};
    context_init(&c);
    for (uint64_t id = 0; id < 3; id++) {
        VKP_SCOPE("frame");
        VkCommandBuffer halves[2];
        CHECK(vkp_sample_create(c.device, id, "halves"));
        for (int i = 0; i < 2; i++) {
            VkCommandBuffer commands = halves[i] =
                begin_new(&c, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 0);
            CHECK(i ? vkp_sample_continue(commands, id) : vkp_sample_begin(commands, id));
            dispatch(&c, commands, NULL, 1, 100);
            CHECK(i ? vkp_sample_end(commands, id) : vkp_sample_pause(commands, id));
            CHECK(vkp_sample_end(commands, id) != VKP_ERROR_STATE);
            {
                VKP_GPU_SCOPE(commands, "scoped");
                dispatch(&c, commands, NULL, 1, 100);
            }
            CHECK(c.vk.vkEndCommandBuffer(commands));
        }
        submit_and_wait(&c, 2, halves);
        vkp_sample_result result;
        CHECK(vkp_sample_poll(c.device, id, &result));
        printf("sample %" PRIu64 " %" PRIu64 "\n", result.duration_ns, result.dispatches);
    }
    abandon(&c);
    context_finish(&c);
    CHECK(vkp_sample_destroy(c.device, 0) != VKP_ERROR_UNKNOWN_OBJECT);
}
