#include "examples/particles/renderer.h"

#include "examples/particles/pipelines.h"

#include <stdlib.h>

enum {
    PARTICLE_COUNT = 4096
};

struct target {
    VkImage image;
    VkDeviceMemory memory;
    VkImageView view;
    VkFramebuffer framebuffer;
};

struct renderer {
    struct gpu gpu;
    struct pipelines pipelines;
    VkBuffer particles;
    VkDeviceMemory particle_memory;
    VkDescriptorPool descriptors;
    VkDescriptorSet set;
    struct target scene, minimap;
    VkCommandPool pool;
    VkCommandBuffer commands;
    VkFence fence;
};

static void create_particles(struct renderer *renderer)
{
    VkDevice device = renderer->gpu.device;
    VkBufferCreateInfo buffer = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = PARTICLE_COUNT * sizeof(float[4]),
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT,
    };
    CHECK(vkCreateBuffer(device, &buffer, NULL, &renderer->particles));
    VkMemoryRequirements requirements;
    vkGetBufferMemoryRequirements(device, renderer->particles, &requirements);
    renderer->particle_memory = gpu_allocate(&renderer->gpu, &requirements);
    CHECK(vkBindBufferMemory(device, renderer->particles, renderer->particle_memory, 0));

    VkDescriptorPoolCreateInfo pool = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
        .maxSets = 1,
        .poolSizeCount = 1,
        .pPoolSizes = &(VkDescriptorPoolSize){VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1},
    };
    CHECK(vkCreateDescriptorPool(device, &pool, NULL, &renderer->descriptors));
    VkDescriptorSetAllocateInfo set = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
        .descriptorPool = renderer->descriptors,
        .descriptorSetCount = 1,
        .pSetLayouts = &renderer->pipelines.set_layout,
    };
    CHECK(vkAllocateDescriptorSets(device, &set, &renderer->set));
    VkWriteDescriptorSet write = {
        .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
        .dstSet = renderer->set,
        .descriptorCount = 1,
        .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
        .pBufferInfo = &(VkDescriptorBufferInfo){renderer->particles, 0, VK_WHOLE_SIZE},
    };
    vkUpdateDescriptorSets(device, 1, &write, 0, NULL);
}

static void create_target(const struct renderer *renderer, struct target *target)
{
    VkDevice device = renderer->gpu.device;
    VkImageCreateInfo image = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .imageType = VK_IMAGE_TYPE_2D,
        .format = TARGET_FORMAT,
        .extent = {TARGET_PIXELS, TARGET_PIXELS, 1},
        .mipLevels = 1,
        .arrayLayers = 1,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
    };
    CHECK(vkCreateImage(device, &image, NULL, &target->image));
    VkMemoryRequirements requirements;
    vkGetImageMemoryRequirements(device, target->image, &requirements);
    target->memory = gpu_allocate(&renderer->gpu, &requirements);
    CHECK(vkBindImageMemory(device, target->image, target->memory, 0));

    VkImageViewCreateInfo view = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .image = target->image,
        .viewType = VK_IMAGE_VIEW_TYPE_2D,
        .format = TARGET_FORMAT,
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1},
    };
    CHECK(vkCreateImageView(device, &view, NULL, &target->view));
    VkFramebufferCreateInfo framebuffer = {
        .sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
        .renderPass = renderer->pipelines.pass,
        .attachmentCount = 1,
        .pAttachments = &target->view,
        .width = TARGET_PIXELS,
        .height = TARGET_PIXELS,
        .layers = 1,
    };
    CHECK(vkCreateFramebuffer(device, &framebuffer, NULL, &target->framebuffer));
}

static void create_commands(struct renderer *renderer)
{
    VkDevice device = renderer->gpu.device;
    VkCommandPoolCreateInfo pool = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
        .queueFamilyIndex = renderer->gpu.family,
    };
    CHECK(vkCreateCommandPool(device, &pool, NULL, &renderer->pool));
    VkCommandBufferAllocateInfo commands = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = renderer->pool,
        .commandBufferCount = 1,
    };
    CHECK(vkAllocateCommandBuffers(device, &commands, &renderer->commands));
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    CHECK(vkCreateFence(device, &fence, NULL, &renderer->fence));
}

struct renderer *renderer_create(void)
{
    struct renderer *renderer = calloc(1, sizeof *renderer);
    if (!renderer)
        abort();
    gpu_init(&renderer->gpu);
    pipelines_init(&renderer->pipelines, &renderer->gpu);
    create_particles(renderer);
    create_target(renderer, &renderer->scene);
    create_target(renderer, &renderer->minimap);
    create_commands(renderer);
    return renderer;
}

static void destroy_target(VkDevice device, const struct target *target)
{
    vkDestroyFramebuffer(device, target->framebuffer, NULL);
    vkDestroyImageView(device, target->view, NULL);
    vkDestroyImage(device, target->image, NULL);
    vkFreeMemory(device, target->memory, NULL);
}

void renderer_destroy(struct renderer *renderer)
{
    VkDevice device = renderer->gpu.device;
    vkDestroyFence(device, renderer->fence, NULL);
    vkDestroyCommandPool(device, renderer->pool, NULL);
    destroy_target(device, &renderer->minimap);
    destroy_target(device, &renderer->scene);
    vkDestroyDescriptorPool(device, renderer->descriptors, NULL);
    vkDestroyBuffer(device, renderer->particles, NULL);
    vkFreeMemory(device, renderer->particle_memory, NULL);
    pipelines_finish(&renderer->pipelines, &renderer->gpu);
    gpu_finish(&renderer->gpu);
    free(renderer);
}

static void begin_label(const struct renderer *renderer, const char *name)
{
    VkDebugUtilsLabelEXT label = {.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT,
                                  .pLabelName = name};
    vkCmdBeginDebugUtilsLabelEXT(renderer->commands, &label);
}

static void bind(const struct renderer *renderer, VkPipelineBindPoint point, VkPipeline pipeline,
                 struct work work)
{
    VkPipelineLayout layout = renderer->pipelines.layout;
    vkCmdBindPipeline(renderer->commands, point, pipeline);
    vkCmdBindDescriptorSets(renderer->commands, point, layout, 0, 1, &renderer->set, 0, NULL);
    vkCmdPushConstants(renderer->commands, layout, ALL_STAGES, 0, sizeof work, &work);
}

static void compute(const struct renderer *renderer, const char *label, VkPipeline pipeline,
                    struct work work)
{
    VkMemoryBarrier written = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT,
    };
    begin_label(renderer, label);
    bind(renderer, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline, work);
    vkCmdDispatch(renderer->commands, PARTICLE_COUNT / 64, 1, 1);
    vkCmdPipelineBarrier(renderer->commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                         VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT |
                             VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT,
                         0, 1, &written, 0, NULL, 0, NULL);
    vkCmdEndDebugUtilsLabelEXT(renderer->commands);
}

static void draw(const struct renderer *renderer, const char *label, const struct target *target,
                 struct work work)
{
    VkRenderPassBeginInfo pass = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
        .renderPass = renderer->pipelines.pass,
        .framebuffer = target->framebuffer,
        .renderArea.extent = {TARGET_PIXELS, TARGET_PIXELS},
    };
    begin_label(renderer, label);
    vkCmdBeginRenderPass(renderer->commands, &pass, VK_SUBPASS_CONTENTS_INLINE);
    bind(renderer, VK_PIPELINE_BIND_POINT_GRAPHICS, renderer->pipelines.glow, work);
    vkCmdDraw(renderer->commands, 3, 1, 0, 0);
    vkCmdEndRenderPass(renderer->commands);
    vkCmdEndDebugUtilsLabelEXT(renderer->commands);
}

void renderer_record(struct renderer *renderer, uint32_t frame)
{
    VkCommandBufferBeginInfo begin = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
        .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT,
    };
    CHECK(vkResetCommandPool(renderer->gpu.device, renderer->pool, 0));
    CHECK(vkBeginCommandBuffer(renderer->commands, &begin));

    begin_label(renderer, "particles");
    compute(renderer, "simulate", renderer->pipelines.simulate, (struct work){96, frame});
    compute(renderer, "light", renderer->pipelines.light, (struct work){32, frame});
    vkCmdEndDebugUtilsLabelEXT(renderer->commands);

    draw(renderer, "scene", &renderer->scene, (struct work){6, frame});
    draw(renderer, "minimap", &renderer->minimap, (struct work){1, frame});
    CHECK(vkEndCommandBuffer(renderer->commands));
}

void renderer_submit(struct renderer *renderer)
{
    VkSubmitInfo submit = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .commandBufferCount = 1,
        .pCommandBuffers = &renderer->commands,
    };
    CHECK(vkQueueSubmit(renderer->gpu.queue, 1, &submit, renderer->fence));
}

void renderer_wait(struct renderer *renderer)
{
    CHECK(vkWaitForFences(renderer->gpu.device, 1, &renderer->fence, VK_TRUE, UINT64_MAX));
    CHECK(vkResetFences(renderer->gpu.device, 1, &renderer->fence));
}
