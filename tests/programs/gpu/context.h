/* A headless device with a compute and a graphics pipeline, whose work is set by `rounds`. */
#ifndef VKP_TESTS_PROGRAMS_GPU_CONTEXT_H
#define VKP_TESTS_PROGRAMS_GPU_CONTEXT_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <volk.h>

#define CHECK(call) ((call) ? (fprintf(stderr, "%s failed\n", #call), abort()) : (void)0)
#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name

#define SIDE 64 /* of the image, which has two layers */
#define FORMAT VK_FORMAT_R8G8B8A8_UNORM
#define SIMULTANEOUS VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT
#define CONTINUES_PASS VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT

typedef struct context {
    /* The caller may set these. */
    const char *layer;
    bool with_libraries, with_swapchains;
    bool with_addresses;   /* VK_KHR_device_address_commands, and no other extension */
    VkPipelineCache cache; /* for compute pipelines */

    VkInstance instance;
    VkDevice device;
    struct VolkDeviceTable vk;
    PFN_vkCmdBeginDebugUtilsLabelEXT begin_label;
    PFN_vkCmdEndDebugUtilsLabelEXT end_label;
    PFN_vkSetDebugUtilsObjectNameEXT set_name;
    VkQueue queue;
    VkCommandPool pool;
    VkFence fence;
    VkBuffer buffer;
    VkImage image;
    VkImageView view;
    VkDeviceMemory memory[2];
    VkDescriptorSetLayout set_layout;
    VkDescriptorPool set_pool;
    VkDescriptorSet set;
    VkPipelineLayout layout;
    VkPipeline compute, graphics, multiview;
} context;

/* volk must have been initialised. */
void context_init(context *c);
void context_finish(context *c);

VkDeviceMemory allocate(const context *c, VkDeviceSize bytes);

/* In the general layout. The extent's depth is the number of layers. */
void make_color_image(const context *c, VkExtent3D extent, VkSampleCountFlagBits samples,
                      VkDeviceMemory memory, VkImage *image, VkImageView *view);

/* Gives a context that has none its image and view, in its second allocation. */
void make_image(context *c, uint32_t side, uint32_t layers);

VkCommandPool make_pool(const context *c);

/* With a module, or with the code chained into the stage. */
VkPipeline make_compute(const context *c, bool inline_code);

/* Whole, or only some `parts` as a library, or linked from the `libraries`. */
VkPipeline make_graphics(const context *c, uint32_t view_mask, VkFlags parts,
                         const VkPipelineLibraryCreateInfoKHR *libraries);

VkCommandBuffer begin_new(const context *c, VkCommandBufferLevel level, VkFlags usage);
void begin(const context *c, VkCommandBuffer commands, VkFlags usage);
void begin_label(const context *c, VkCommandBuffer commands, const char *name);
void barrier(const context *c, VkCommandBuffer commands);
void begin_pass(const context *c, VkCommandBuffer commands, VkFlags flags, uint32_t view_mask);

/* These bind what they need. With a name they are labelled. */
void dispatch(const context *c, VkCommandBuffer commands, const char *name, uint32_t groups,
              uint32_t rounds);
void draw(const context *c, VkCommandBuffer commands, const char *name, VkPipeline pipeline,
          uint32_t rounds);

/* Submits ended command buffers as one batch, and waits for them. */
void submit_and_wait(const context *c, uint32_t count, const VkCommandBuffer *buffers);
void run(const context *c, VkCommandBuffer commands);

#endif
