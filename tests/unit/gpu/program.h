/* A small program on the fake driver, and the numbers that vkpulse has of it. */
#ifndef VKP_TESTS_UNIT_GPU_PROGRAM_H
#define VKP_TESTS_UNIT_GPU_PROGRAM_H

#include "collectors/core/process.h"
#include "tests/unit/gpu/fake.h"
#include "tests/unit/test.h"

#include <stdlib.h>
#include <vkpulse/vulkan.h>
#include <volk.h>

#define SIMULTANEOUS VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT
#define ONE_TIME VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT
#define CONTINUES_PASS VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT
#define PASS "render pass (color)"

/* The latest that the thread has started or taken over. */
extern __thread struct program {
    VkInstance instance;
    VkDevice device;
    VkQueue queue;
    VkCommandPool pool;
} program;

/* If it is set, devices are made with this extension. */
extern const char *device_extension;

/* With one graphics queue; or with more, and a chain for the device. */
void start(void);
void start_with(uint32_t graphics_queues, const void *chain);
void stop(void);

/* Goes on with another queue, and a new pool for it. */
void use_queue(uint32_t family, uint32_t index, VkCommandPoolCreateFlags flags);

/* Each allocates a command buffer and begins it. */
VkCommandBuffer primary(VkCommandBufferUsageFlags usage);
VkCommandBuffer secondary(VkCommandBufferUsageFlags usage);
VkCommandBuffer again(VkCommandBuffer commands, VkCommandBufferUsageFlags usage);
VkCommandBuffer ended(VkCommandBuffer commands);

void begin_label(VkCommandBuffer commands, const char *name);
void begin_queue_label(const char *name);
void begin_pass(VkCommandBuffer commands, VkRenderingFlags flags, uint32_t view_mask);
void labelled_dispatch(VkCommandBuffer commands, const char *name, uint32_t ticks);
void labelled_draw(VkCommandBuffer commands, const char *name, uint32_t ticks);
void name_object(VkObjectType type, void *object, const char *name);
VkPipeline named_pipeline(const char *name);

#define SWAPCHAIN ((VkSwapchainKHR)8)
void present(void);

/* Ends a command buffer and submits it. */
void run(VkCommandBuffer commands);
VkResult submit_chained(const void *chain, uint32_t count, const VkCommandBuffer *buffers);

#define SUBMIT(...)                                                                         \
    assert_int_equal(submit_chained(NULL, sizeof((void *[]){__VA_ARGS__}) / sizeof(void *), \
                                    (VkCommandBuffer[]){__VA_ARGS__}),                      \
                     VK_SUCCESS)

/*
 * A node by its path, in which `*` is any first child. NULL if none; it lasts until the next call.
 */
const vkp_node *node_at(vkp_family family, const char *path);
uint64_t value_at(vkp_family family, const char *path, uint32_t index);

/* The sum of the first values at and below a node, which need not be there. */
uint64_t total_at(vkp_family family, const char *path);

/* These are about the first device. What is not there has zeros. */
vkp_timing section(const char *path);
vkp_timing pipeline(const char *name);
uint64_t section_value(const char *path, uint32_t index);
uint64_t busy_ns(void);
uint64_t all_dropped(void);

#define dropped(reason) value_at(VKP_FAMILY_DROPPED, reason, 0)
#define untimed(reason) value_at(VKP_FAMILY_GPU_UNTIMED, reason, 0)
#define submitted(command) value_at(VKP_FAMILY_COMMAND, command, 0)

#define assert_section(path, expected_calls, expected_ns)      \
    do {                                                       \
        assert_int_equal(section(path).calls, expected_calls); \
        assert_int_equal(section(path).total_ns, expected_ns); \
    } while (0)

#define assert_untimed(path, executions)                                            \
    do {                                                                            \
        assert_int_equal(section(path).calls, 0);                                   \
        assert_int_equal(section_value(path, VKP_GPU_SECTION_UNTIMED), executions); \
    } while (0)

#endif
