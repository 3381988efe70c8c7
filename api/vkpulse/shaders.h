/*
 * vkpulse: shaders without the layer.
 *
 * A program registers each SPIR-V module under an id of its own choosing, which gives the static
 * counts. For executed counts it either runs a rewritten module and hands over the counters,
 *
 *     vkp_spirv_register(7, "blur", code, bytes);
 *     // Make a zeroed buffer of vkp_spirv_counter_count(7) 64-bit counters, with a device address.
 *     uint32_t *counting = vkp_spirv_rewrite(7, &(vkp_spirv_target){.address = address}, &bytes);
 *     // Run it, wait until it has finished, and read the buffer.
 *     vkp_spirv_add_counters(7, counters, vkp_spirv_counter_count(7));
 *
 * or gathers counts itself, as a software driver would, by block or by opcode.
 *
 * Any thread may call any function. One that fails returns false, zero or NULL, changes no count,
 * and leaves the reason in vkp_spirv_error(). Under VKP_DISABLE every call fails, with no code.
 */
#ifndef VKPULSE_SHADERS_H
#define VKPULSE_SHADERS_H

#include "vkpulse.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Why this thread's last failed call failed, as a constant string; NULL if none has. */
VKP_API const char *vkp_spirv_error(void);

/*
 * Registers a module, in either byte order, in place of any that had the id. The code is copied,
 * and so is the name, which may be NULL. The same module under two ids is one shader in a profile.
 */
VKP_API bool vkp_spirv_register(uint64_t id, const char *name, const uint32_t *code, size_t bytes);

/* Frees the copy. The shader and its counts stay in the profile. */
VKP_API void vkp_spirv_unregister(uint64_t id);

/* ---- Counting on the device ---------------------------------------------------------------- */

/*
 * A rewritten module needs the feature bufferDeviceAddress. A fragment shader also needs
 * fragmentStoresAndAtomics, and the stages from vertex to geometry vertexPipelineStoresAndAtomics.
 * With vulkanMemoryModel enabled, vulkanMemoryModelDeviceScope must be too.
 */
typedef struct vkp_spirv_target {
    uint64_t address; /* of the counters; a multiple of 8 */
    /*
     * The VkShaderStageFlags in which the device has subgroup arithmetic and ballots. Counting is
     * much faster in those that can use them, and takes Vulkan 1.1. Zero is always safe.
     */
    uint32_t subgroup_stages;
} vkp_spirv_target;

/* How many 64-bit counters the rewritten module adds to. Zero if it cannot be rewritten. */
VKP_API size_t vkp_spirv_counter_count(uint64_t id);

/* A module that does the same and also counts, for the caller to free(). Sets `*bytes`. */
VKP_API uint32_t *vkp_spirv_rewrite(uint64_t id, const vkp_spirv_target *target, size_t *bytes);

/*
 * Adds what the counters gained since they were zeroed or last handed over. They mean nothing
 * while work that adds to them is under way.
 */
VKP_API bool vkp_spirv_add_counters(uint64_t id, const uint64_t *counters, size_t count);

/* ---- Counts gathered elsewhere ----------------------------------------------------------------
 *
 * Blocks stand in module order. A basic block is split after a demote, after OpReportIntersection,
 * and after a call that may end the invocation.
 */

VKP_API size_t vkp_spirv_block_count(uint64_t id);

/* The id of the OpLabel that starts a block, which the parts of a split one share. */
VKP_API uint32_t vkp_spirv_block_label(uint64_t id, size_t block);

/* Adds how many invocations ran each block. */
VKP_API bool vkp_spirv_add_blocks(uint64_t id, const uint64_t *counts, size_t count);

typedef struct vkp_spirv_opcode {
    uint32_t opcode; /* one that the module contains */
    uint64_t executions;
} vkp_spirv_opcode;

/* Adds executions by opcode alone. This works for a module that cannot be rewritten too. */
VKP_API bool vkp_spirv_add_opcodes(uint64_t id, const vkp_spirv_opcode *opcodes, size_t count);

#ifdef __cplusplus
}
#endif

#ifdef VKP_DISABLE
#define vkp_spirv_error(...) VKP_ZERO_(vkp_spirv_error(__VA_ARGS__))
#define vkp_spirv_register(...) VKP_ZERO_(vkp_spirv_register(__VA_ARGS__))
#define vkp_spirv_unregister(...) VKP_NOTHING_(vkp_spirv_unregister(__VA_ARGS__))
#define vkp_spirv_counter_count(...) VKP_ZERO_(vkp_spirv_counter_count(__VA_ARGS__))
#define vkp_spirv_rewrite(...) VKP_ZERO_(vkp_spirv_rewrite(__VA_ARGS__))
#define vkp_spirv_add_counters(...) VKP_ZERO_(vkp_spirv_add_counters(__VA_ARGS__))
#define vkp_spirv_block_count(...) VKP_ZERO_(vkp_spirv_block_count(__VA_ARGS__))
#define vkp_spirv_block_label(...) VKP_ZERO_(vkp_spirv_block_label(__VA_ARGS__))
#define vkp_spirv_add_blocks(...) VKP_ZERO_(vkp_spirv_add_blocks(__VA_ARGS__))
#define vkp_spirv_add_opcodes(...) VKP_ZERO_(vkp_spirv_add_opcodes(__VA_ARGS__))
#endif

#endif
