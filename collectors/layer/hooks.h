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
    X(ResetCommandPool) X(ResetCommandBuffer)                                                      \
    X(BeginCommandBuffer) X(EndCommandBuffer) X(CmdExecuteCommands)                                \
    /* passes.c */                                                                                 \
    X(CreateRenderPass) X(CreateRenderPass2) X(DestroyRenderPass)                                  \
    X(CmdBeginRenderPass) X(CmdBeginRenderPass2) X(CmdNextSubpass) X(CmdNextSubpass2)              \
    X(CmdEndRenderPass) X(CmdEndRenderPass2)                                                       \
    X(CmdBeginRendering) X(CmdEndRendering) X(CmdEndRendering2KHR)                                 \
    /* program_queries.c */                                                                        \
    X(CreateQueryPool) X(DestroyQueryPool) X(CmdBeginQuery) X(CmdEndQuery)                         \
    X(CmdBeginQueryIndexedEXT) X(CmdEndQueryIndexedEXT) X(CmdWriteTimestamp) X(CmdWriteTimestamp2) \
    /* pipelines.c */                                                                              \
    X(CreateShaderModule) X(DestroyShaderModule) X(CreateShadersEXT) X(DestroyShaderEXT)           \
    X(CreateGraphicsPipelines) X(CreateComputePipelines) X(CreateRayTracingPipelinesKHR)           \
    X(CreateRayTracingPipelinesNV) X(DestroyPipeline)                                              \
    /* deferred.c */                                                                               \
    X(DeferredOperationJoinKHR) X(GetDeferredOperationResultKHR)                                   \
    X(GetDeferredOperationMaxConcurrencyKHR) X(DestroyDeferredOperationKHR)                        \
    /* binds.c */                                                                                  \
    X(CmdBindPipeline) X(CmdBindPipelineShaderGroupNV) X(CmdBindShadersEXT)                        \
    /* work.c */                                                                                   \
    X(CmdSubpassShadingHUAWEI)                                                                     \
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

/* Columns: a hook, another name that leads to it, and the extension of that name. */
#define VKP_ALIASES(X)                                                                             \
    X(CmdEndRendering2KHR, CmdEndRendering2EXT, VK_EXT_fragment_density_map_offset)                \
    VKP_ALIAS(X, CmdDrawIndirectCount,        AMD, draw_indirect_count)                            \
    VKP_ALIAS(X, CmdDrawIndexedIndirectCount, AMD, draw_indirect_count)                            \
    VKP_ALIAS(X, CmdDrawIndirectCount,        KHR, draw_indirect_count)                            \
    VKP_ALIAS(X, CmdDrawIndexedIndirectCount, KHR, draw_indirect_count)                            \
    VKP_ALIAS(X, CmdDispatchBase,             KHR, device_group)                                   \
    VKP_ALIAS(X, CmdCopyBuffer2,              KHR, copy_commands2)                                 \
    VKP_ALIAS(X, CmdCopyImage2,               KHR, copy_commands2)                                 \
    VKP_ALIAS(X, CmdCopyBufferToImage2,       KHR, copy_commands2)                                 \
    VKP_ALIAS(X, CmdCopyImageToBuffer2,       KHR, copy_commands2)                                 \
    VKP_ALIAS(X, CmdBlitImage2,               KHR, copy_commands2)                                 \
    VKP_ALIAS(X, CmdResolveImage2,            KHR, copy_commands2)                                 \
    VKP_ALIAS(X, CmdPipelineBarrier2,         KHR, synchronization2)                               \
    VKP_ALIAS(X, CmdWaitEvents2,              KHR, synchronization2)                               \
    VKP_ALIAS(X, CmdWriteTimestamp2,          KHR, synchronization2)                               \
    VKP_ALIAS(X, QueueSubmit2,                KHR, synchronization2)                               \
    VKP_ALIAS(X, CreateRenderPass2,           KHR, create_renderpass2)                             \
    VKP_ALIAS(X, CmdBeginRenderPass2,         KHR, create_renderpass2)                             \
    VKP_ALIAS(X, CmdNextSubpass2,             KHR, create_renderpass2)                             \
    VKP_ALIAS(X, CmdEndRenderPass2,           KHR, create_renderpass2)                             \
    VKP_ALIAS(X, CmdBeginRendering,           KHR, dynamic_rendering)                              \
    VKP_ALIAS(X, CmdEndRendering,             KHR, dynamic_rendering)                              \
    VKP_ALIAS(X, WaitSemaphores,              KHR, timeline_semaphore)                             \
    VKP_ALIAS(X, GetSemaphoreCounterValue,    KHR, timeline_semaphore)

#define VKP_ALIAS(X, name, vendor, extension) X(name, name##vendor, VK_##vendor##_##extension)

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
