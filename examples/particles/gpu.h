/* A Vulkan device without a window, and its one queue. Any failure ends the program. */
#ifndef PARTICLES_GPU_H
#define PARTICLES_GPU_H

#include <volk.h>

#define CHECK(call) gpu_check((call), #call)

struct gpu {
    VkInstance instance;
    VkPhysicalDevice physical;
    VkDevice device;
    uint32_t family;
    VkQueue queue;
};

void gpu_check(VkResult result, const char *call);

void gpu_init(struct gpu *gpu);
void gpu_finish(struct gpu *gpu);

VkDeviceMemory gpu_allocate(const struct gpu *gpu, const VkMemoryRequirements *requirements);

/* Gives an object the name under which vkpulse, and any debugger, shows it. */
void gpu_name(const struct gpu *gpu, VkObjectType type, uint64_t handle, const char *name);

#endif
