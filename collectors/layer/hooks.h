/*
 * Every Vulkan function that the layer intercepts. These lists give the hooks' declarations, the
 * table of the next functions in the chain, its loading, and the look-up by name.
 */
#ifndef VKP_COLLECTORS_LAYER_HOOKS_H
#define VKP_COLLECTORS_LAYER_HOOKS_H

#include "collectors/gpu/newer.h"
#include "collectors/layer/work.h"

/* clang-format off */
#define VKP_DEVICE_HOOKS(X)                                                                        \
    /* entry.c, device.c */                                                                        \
    X(GetDeviceProcAddr) X(DestroyDevice) X(GetDeviceQueue) X(GetDeviceQueue2)                     \
    /* command_buffers.c */                                                                        \
    X(CreateCommandPool) X(DestroyCommandPool) X(AllocateCommandBuffers) X(FreeCommandBuffers)     \
    X(BeginCommandBuffer) X(EndCommandBuffer) X(CmdExecuteCommands)                                \
    /* passes.c */                                                                                 \
    X(CreateRenderPass) X(CreateRenderPass2) X(DestroyRenderPass)                                  \
    X(CmdBeginRenderPass) X(CmdBeginRenderPass2) X(CmdNextSubpass) X(CmdNextSubpass2)              \
    X(CmdEndRenderPass) X(CmdEndRenderPass2)                                                       \
    X(CmdBeginRendering) X(CmdEndRendering) X(CmdEndRendering2KHR)                                 \
    /* program_queries.c */                                                                        \
    X(CreateQueryPool) X(DestroyQueryPool) X(CmdBeginQuery) X(CmdEndQuery)                         \
    X(CmdBeginQueryIndexedEXT) X(CmdEndQueryIndexedEXT)                                            \
    /* pipelines.c */                                                                              \
    X(CreateShaderModule) X(DestroyShaderModule) X(CreateShadersEXT) X(DestroyShaderEXT)           \
    X(CreateGraphicsPipelines) X(CreateComputePipelines) X(CreateRayTracingPipelinesKHR)           \
    X(CreateRayTracingPipelinesNV) X(DestroyPipeline)                                              \
    /* binds.c */                                                                                  \
    X(CmdBindPipeline) X(CmdBindShadersEXT)                                                        \
    /* labels.c */                                                                                 \
    X(CmdDebugMarkerBeginEXT) X(CmdDebugMarkerEndEXT) X(DebugMarkerSetObjectNameEXT)               \
    X(CmdBeginDebugUtilsLabelEXT) X(CmdEndDebugUtilsLabelEXT) X(SetDebugUtilsObjectNameEXT)        \
    X(QueueBeginDebugUtilsLabelEXT) X(QueueEndDebugUtilsLabelEXT)                                  \
    /* submit.c, present.c */                                                                      \
    X(QueueSubmit) X(QueueSubmit2) X(QueuePresentKHR) X(DestroySwapchainKHR)                       \
    /* waits.c */                                                                                  \
    X(WaitForFences) X(GetFenceStatus) X(WaitSemaphores) X(QueueWaitIdle) X(DeviceWaitIdle)        \
    X(AcquireNextImageKHR) X(AcquireNextImage2KHR) X(WaitForPresentKHR) X(WaitForPresent2KHR)      \
    X(GetSemaphoreCounterValue) X(GetQueryPoolResults)                                             \
    /* memory.c */                                                                                 \
    X(AllocateMemory) X(FreeMemory)

/* Columns: a hook, and another name that leads to it. */
#define VKP_ALIASES(X)                                                                             \
    X(CmdDrawIndirectCount,        CmdDrawIndirectCountAMD)                                        \
    X(CmdDrawIndexedIndirectCount, CmdDrawIndexedIndirectCountAMD)                                 \
    X(CmdEndRendering2KHR,         CmdEndRendering2EXT)                                            \
    VKP_KHR(X, CmdDrawIndirectCount) VKP_KHR(X, CmdDrawIndexedIndirectCount)                       \
    VKP_KHR(X, CmdDispatchBase) VKP_KHR(X, CmdCopyBuffer2) VKP_KHR(X, CmdCopyImage2)               \
    VKP_KHR(X, CmdCopyBufferToImage2) VKP_KHR(X, CmdCopyImageToBuffer2) VKP_KHR(X, CmdBlitImage2)  \
    VKP_KHR(X, CmdResolveImage2) VKP_KHR(X, CmdPipelineBarrier2) VKP_KHR(X, CmdWaitEvents2)        \
    VKP_KHR(X, CreateRenderPass2) VKP_KHR(X, CmdBeginRenderPass2) VKP_KHR(X, CmdNextSubpass2)      \
    VKP_KHR(X, CmdEndRenderPass2) VKP_KHR(X, CmdBeginRendering) VKP_KHR(X, CmdEndRendering)        \
    VKP_KHR(X, QueueSubmit2) VKP_KHR(X, WaitSemaphores) VKP_KHR(X, GetSemaphoreCounterValue)

#define VKP_KHR(X, name) X(name, name##KHR)

typedef struct vkp_next {
#define X(name, kind, ...) void (*name)(VkCommandBuffer, __VA_ARGS__);
    VKP_WORK_HOOKS(X)
#undef X
#define X(name) PFN_vk##name name;
    VKP_DEVICE_HOOKS(X)
#undef X
} vkp_next;

#define VKP_DECLARE_HOOK(name) typeof(*((vkp_next *)0)->name) vkp_hook_##name;
#define VKP_DECLARE_WORK_HOOK(name, ...) VKP_DECLARE_HOOK(name)
VKP_WORK_HOOKS(VKP_DECLARE_WORK_HOOK)
VKP_DEVICE_HOOKS(VKP_DECLARE_HOOK)

typeof(*(PFN_vkGetInstanceProcAddr)0) vkp_hook_GetInstanceProcAddr;
typeof(*(PFN_vkCreateInstance)0) vkp_hook_CreateInstance;
typeof(*(PFN_vkDestroyInstance)0) vkp_hook_DestroyInstance;
typeof(*(PFN_vkCreateDevice)0) vkp_hook_CreateDevice;
/* clang-format on */

#endif
