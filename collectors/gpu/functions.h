/*
 * The engine reaches Vulkan through this table, which holds the functions that it calls itself.
 * The loader's chain fills it for the layer, the program's loader for the C API, a fake in tests.
 */
#ifndef VKP_COLLECTORS_GPU_FUNCTIONS_H
#define VKP_COLLECTORS_GPU_FUNCTIONS_H

#include "collectors/gpu/newer.h"

#define VKP_GPU_FUNCTIONS(X)       \
    X(AllocateCommandBuffers)      \
    X(AllocateMemory)              \
    X(BeginCommandBuffer)          \
    X(BindBufferMemory)            \
    X(CmdBeginQuery)               \
    X(CmdCopyQueryPoolResults)     \
    X(CmdEndQuery)                 \
    X(CmdPipelineBarrier)          \
    X(CmdResetQueryPool)           \
    X(CmdWriteTimestamp)           \
    X(CreateBuffer)                \
    X(CreateCommandPool)           \
    X(CreateFence)                 \
    X(CreateQueryPool)             \
    X(DestroyBuffer)               \
    X(DestroyCommandPool)          \
    X(DestroyFence)                \
    X(DestroyQueryPool)            \
    X(EndCommandBuffer)            \
    X(FreeMemory)                  \
    X(GetBufferMemoryRequirements) \
    X(GetFenceStatus)              \
    X(MapMemory)                   \
    X(QueueSubmit)                 \
    X(ResetFences)                 \
    X(WaitForFences)

typedef struct vkp_gpu_functions {
#define X(name) PFN_vk##name name;
    VKP_GPU_FUNCTIONS(X)
#undef X
    /* Makes one of our command buffers usable by the layers below. NULL above the loader. */
    VkResult (*set_loader_data)(VkDevice device, void *object);
} vkp_gpu_functions;

#endif
