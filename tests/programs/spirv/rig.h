/*
 * Runs any shaders on the first Vulkan device, for tests and benchmarks. Every failure is fatal.
 *
 * Shaders see a storage buffer at binding 0 and another at binding 1, one 32-bit push constant, and
 * for rays a scene at binding 2: one box, from -1 to 1. A draw has three vertices, and a 64 by 64
 * target with the first row and column scissored away.
 */
#ifndef VKP_TESTS_PROGRAMS_SPIRV_RIG_H
#define VKP_TESTS_PROGRAMS_SPIRV_RIG_H

#include "collectors/gpu/newer.h"

#include <stdbool.h>
#include <volk.h>

#define RIG_STAGES_MAX 8
#define RIG_SIDE 64
#define RIG_DATA_BYTES (1 << 18)
#define RIG_TALLY_BYTES (1 << 14)

#define RIG_CHECK(call) rig_check((call), #call)
void rig_check(VkResult result, const char *call);
__attribute__((format(printf, 1, 2), noreturn)) void rig_fail(const char *format, ...);

typedef struct rig_buffer {
    VkBuffer handle;
    VkDeviceMemory memory;
    VkDeviceAddress address; /* if the rig has addresses */
    void *data;
} rig_buffer;

typedef struct rig_options {
    bool addresses; /* bufferDeviceAddress, and stores in every stage */
    bool rays, meshes, libraries, objects;
    bool dispatches_with_base;
    const char *extension; /* one more for the device, or NULL */
} rig_options;

typedef struct rig {
    rig_options options;
    VkInstance instance;
    VkPhysicalDevice physical;
    VkDevice device;
    VkQueue queue;
    VkShaderStageFlags subgroup_stages;
    VkPhysicalDeviceRayTracingPipelinePropertiesKHR ray_limits;
    VkCommandPool pool;
    VkCommandBuffer commands, secondary;
    VkFence fence;
    VkDescriptorSetLayout set_layout;
    VkDescriptorPool set_pool;
    VkDescriptorSet set;
    VkPipelineLayout layout;
    rig_buffer buffers[16]; /* all that it has made; the first three are those below */
    uint32_t buffer_count;
    rig_buffer data, tally, pixels;
    VkImage image;
    VkDeviceMemory image_memory;
    VkImageView view;
    VkRenderPass pass;
    VkFramebuffer framebuffer;
    VkAccelerationStructureKHR scene[2];
} rig;

typedef struct rig_shader {
    const char *path;
    VkShaderStageFlagBits stage;
    uint32_t *code;
    size_t bytes;
} rig_shader;

/* How the code reaches the driver. */
typedef enum rig_route {
    RIG_MODULES,
    RIG_INLINE,
    RIG_LIBRARIES,
    RIG_OBJECTS /* for a compute shader, or a vertex and a fragment shader, which are linked */
} rig_route;

typedef struct rig_pipeline {
    VkPipeline handle, libraries[2];
    VkShaderEXT objects[2];
    VkPipelineBindPoint bind_point;
    VkShaderStageFlags stages;
    VkStridedDeviceAddressRegionKHR tables[4]; /* generation, miss, hit, callable */
} rig_pipeline;

void rig_open(rig *self, const rig_options *options);
void rig_close(rig *self);

/* Zeroed, mapped, and good for anything. It lasts until the rig closes. */
rig_buffer rig_create_buffer(rig *self, VkDeviceSize bytes);
VkDeviceMemory rig_allocate(rig *self, VkMemoryRequirements needs, VkMemoryPropertyFlags flags);

void rig_begin(rig *self, VkCommandBufferUsageFlags usage);
void rig_end(rig *self);
void rig_submit(rig *self); /* with no fence */
void rig_submit_and_wait(rig *self);
void rig_barrier(rig *self);

/* The stage follows the name, as in `blur.comp.spv`. */
rig_shader rig_load(const char *path);

rig_pipeline rig_create_pipeline(rig *self, const rig_shader *shaders, uint32_t count,
                                 rig_route route);
void rig_destroy_pipeline(rig *self, const rig_pipeline *pipeline);

/* Records `times` dispatches, traces or draws, of `size` workgroups, rays or instances each. */
void rig_record(rig *self, const rig_pipeline *pipeline, uint32_t size, uint32_t constant,
                uint32_t times);

/* The same for one dispatch, in the secondary command buffer, which the primary then runs. */
void rig_record_secondary(rig *self, const rig_pipeline *pipeline, uint32_t size,
                          uint32_t constant);

/* The parts of the above that are about draws, shader objects and rays. */
void rig_create_target(rig *self);
void rig_destroy_target(rig *self);
void rig_create_graphics(rig *self, rig_pipeline *pipeline,
                         const VkPipelineShaderStageCreateInfo *stages, uint32_t count,
                         rig_route route);
void rig_record_draws(rig *self, const rig_pipeline *pipeline, uint32_t size, uint32_t times);
rig_pipeline rig_create_objects(rig *self, const rig_shader *shaders, uint32_t count);
void rig_destroy_objects(rig *self, const rig_pipeline *pipeline);
void rig_bind_objects(rig *self, const rig_pipeline *pipeline);
void rig_begin_rendering(rig *self);
void rig_create_scene(rig *self);
void rig_create_rays(rig *self, rig_pipeline *pipeline,
                     const VkPipelineShaderStageCreateInfo *stages, uint32_t count);

#endif
