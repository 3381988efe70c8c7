/*
 * A program while its twin is being made. None of these functions is called with the lock held. A
 * stage that cannot count is reported, and goes into the twin unchanged.
 */
#ifndef VKP_COLLECTORS_LAYER_COUNTING_DRAFT_H
#define VKP_COLLECTORS_LAYER_COUNTING_DRAFT_H

#include "collectors/layer/counting/state.h"

typedef struct vkp_draft {
    vkp_counting_device *counting;
    vkp_spirv_problem obstacle; /* to every stage */
    vkp_program *program;       /* NULL until something in it counts */
    vkp_arena arena;
    VKP_VECTOR(VkShaderModule) modules;
} vkp_draft;

vkp_draft vkp_draft_start(vkp_counting_device *counting, vkp_spirv_problem obstacle);

/* Code that counts, which lasts as long as the draft, or NULL. Sets `*bytes` only if there is. */
const uint32_t *vkp_draft_code(vkp_draft *draft, const uint32_t *code, size_t *bytes);

/* Copies that have, where possible, counting modules and the libraries' twins. */
const VkPipelineShaderStageCreateInfo *
vkp_draft_stages(vkp_draft *draft, const VkPipelineShaderStageCreateInfo *stages, uint32_t count);
const VkPipeline *vkp_draft_libraries(vkp_draft *draft, const VkPipelineLibraryCreateInfoKHR *link);

/* Whether a twin would count anything. */
static inline bool vkp_draft_is_ready(const vkp_draft *draft)
{
    return draft->program && !draft->obstacle && !draft->arena.failed;
}

/* Enters a twin under its original's handle. False when out of memory. */
bool vkp_draft_keep(vkp_draft *draft, vkp_handles *twins, uint64_t original, uint64_t twin);

/* Reports the program's shaders as not counted, unless a twin was kept. */
void vkp_draft_finish(vkp_draft *draft);

/* Forgets an original, and returns its twin's handle, or zero. */
uint64_t vkp_twin_remove(vkp_counting_device *counting, vkp_handles *twins, uint64_t original);

#endif
