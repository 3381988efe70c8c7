/*
 * The example's pipelines. All see one storage buffer, and take a `struct work` as push constants.
 */
#ifndef PARTICLES_PIPELINES_H
#define PARTICLES_PIPELINES_H

#include "examples/particles/gpu.h"

#define TARGET_PIXELS 256
#define TARGET_FORMAT VK_FORMAT_R8G8B8A8_UNORM
#define ALL_STAGES (VK_SHADER_STAGE_COMPUTE_BIT | VK_SHADER_STAGE_FRAGMENT_BIT)

struct work {
    uint32_t steps;
    uint32_t frame;
};

struct pipelines {
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkRenderPass pass;
    VkPipeline simulate, light, glow;
};

void pipelines_init(struct pipelines *pipelines, const struct gpu *gpu);
void pipelines_finish(struct pipelines *pipelines, const struct gpu *gpu);

#endif
