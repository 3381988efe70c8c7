/*
 * The commands that the layer only counts and times, so that one macro makes all their hooks.
 * Columns: the name; its kind; the types of its parameters after the command buffer. MESH is a draw
 * that may not run under pipeline statistics, BLIT a transfer that a driver may draw, and EVENTS a
 * barrier that may wait for the host. A test checks the types against the current headers.
 */
#ifndef VKP_COLLECTORS_LAYER_WORK_H
#define VKP_COLLECTORS_LAYER_WORK_H

/* clang-format off */
#define VKP_WORK_HOOKS(X) VKP_USUAL_WORK_HOOKS(X) VKP_ADDRESS_WORK_HOOKS(X)

#define VKP_USUAL_WORK_HOOKS(X)                                                                    \
    X(CmdDraw, DRAW, uint32_t, uint32_t, uint32_t, uint32_t)                                       \
    X(CmdDrawIndexed, DRAW, uint32_t, uint32_t, uint32_t, int32_t, uint32_t)                       \
    X(CmdDrawIndirect, DRAW, VkBuffer, VkDeviceSize, uint32_t, uint32_t)                           \
    X(CmdDrawIndexedIndirect, DRAW, VkBuffer, VkDeviceSize, uint32_t, uint32_t)                    \
    X(CmdDrawIndirectCount, DRAW, VkBuffer, VkDeviceSize, VkBuffer, VkDeviceSize, uint32_t,        \
      uint32_t)                                                                                    \
    X(CmdDrawIndexedIndirectCount, DRAW, VkBuffer, VkDeviceSize, VkBuffer, VkDeviceSize, uint32_t, \
      uint32_t)                                                                                    \
    X(CmdDrawIndirectByteCountEXT, DRAW, uint32_t, uint32_t, VkBuffer, VkDeviceSize, uint32_t,     \
      uint32_t)                                                                                    \
    X(CmdDrawMultiEXT, DRAW, uint32_t, const VkMultiDrawInfoEXT *, uint32_t, uint32_t, uint32_t)   \
    X(CmdDrawMultiIndexedEXT, DRAW, uint32_t, const VkMultiDrawIndexedInfoEXT *, uint32_t,         \
      uint32_t, uint32_t, const int32_t *)                                                         \
    X(CmdDrawMeshTasksEXT, MESH, uint32_t, uint32_t, uint32_t)                                     \
    X(CmdDrawMeshTasksIndirectEXT, MESH, VkBuffer, VkDeviceSize, uint32_t, uint32_t)               \
    X(CmdDrawMeshTasksIndirectCountEXT, MESH, VkBuffer, VkDeviceSize, VkBuffer, VkDeviceSize,      \
      uint32_t, uint32_t)                                                                          \
    X(CmdDrawMeshTasksNV, MESH, uint32_t, uint32_t)                                                \
    X(CmdDrawMeshTasksIndirectNV, MESH, VkBuffer, VkDeviceSize, uint32_t, uint32_t)                \
    X(CmdDrawMeshTasksIndirectCountNV, MESH, VkBuffer, VkDeviceSize, VkBuffer, VkDeviceSize,       \
      uint32_t, uint32_t)                                                                          \
    X(CmdDrawClusterHUAWEI, MESH, uint32_t, uint32_t, uint32_t)                                    \
    X(CmdDrawClusterIndirectHUAWEI, MESH, VkBuffer, VkDeviceSize)                                  \
    X(CmdDispatch, DISPATCH, uint32_t, uint32_t, uint32_t)                                         \
    X(CmdDispatchIndirect, DISPATCH, VkBuffer, VkDeviceSize)                                       \
    X(CmdDispatchBase, DISPATCH, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t)       \
    X(CmdDispatchTileQCOM, DISPATCH, const struct VkDispatchTileInfoQCOM *)                        \
    X(CmdTraceRaysKHR, TRACE, const VkStridedDeviceAddressRegionKHR *,                             \
      const VkStridedDeviceAddressRegionKHR *, const VkStridedDeviceAddressRegionKHR *,            \
      const VkStridedDeviceAddressRegionKHR *, uint32_t, uint32_t, uint32_t)                       \
    X(CmdTraceRaysIndirectKHR, TRACE, const VkStridedDeviceAddressRegionKHR *,                     \
      const VkStridedDeviceAddressRegionKHR *, const VkStridedDeviceAddressRegionKHR *,            \
      const VkStridedDeviceAddressRegionKHR *, VkDeviceAddress)                                    \
    X(CmdTraceRaysIndirect2KHR, TRACE, VkDeviceAddress)                                            \
    X(CmdTraceRaysNV, TRACE, VkBuffer, VkDeviceSize, VkBuffer, VkDeviceSize, VkDeviceSize,         \
      VkBuffer, VkDeviceSize, VkDeviceSize, VkBuffer, VkDeviceSize, VkDeviceSize, uint32_t,        \
      uint32_t, uint32_t)                                                                          \
    X(CmdCopyBuffer, TRANSFER, VkBuffer, VkBuffer, uint32_t, const VkBufferCopy *)                 \
    X(CmdCopyImage, TRANSFER, VkImage, VkImageLayout, VkImage, VkImageLayout, uint32_t,            \
      const VkImageCopy *)                                                                         \
    X(CmdCopyBufferToImage, TRANSFER, VkBuffer, VkImage, VkImageLayout, uint32_t,                  \
      const VkBufferImageCopy *)                                                                   \
    X(CmdCopyImageToBuffer, TRANSFER, VkImage, VkImageLayout, VkBuffer, uint32_t,                  \
      const VkBufferImageCopy *)                                                                   \
    X(CmdBlitImage, BLIT, VkImage, VkImageLayout, VkImage, VkImageLayout, uint32_t,                \
      const VkImageBlit *, VkFilter)                                                               \
    X(CmdResolveImage, BLIT, VkImage, VkImageLayout, VkImage, VkImageLayout, uint32_t,             \
      const VkImageResolve *)                                                                      \
    X(CmdCopyBuffer2, TRANSFER, const VkCopyBufferInfo2 *)                                         \
    X(CmdCopyImage2, TRANSFER, const VkCopyImageInfo2 *)                                           \
    X(CmdCopyBufferToImage2, TRANSFER, const VkCopyBufferToImageInfo2 *)                           \
    X(CmdCopyImageToBuffer2, TRANSFER, const VkCopyImageToBufferInfo2 *)                           \
    X(CmdBlitImage2, BLIT, const VkBlitImageInfo2 *)                                               \
    X(CmdResolveImage2, BLIT, const VkResolveImageInfo2 *)                                         \
    X(CmdUpdateBuffer, TRANSFER, VkBuffer, VkDeviceSize, VkDeviceSize, const void *)               \
    X(CmdFillBuffer, TRANSFER, VkBuffer, VkDeviceSize, VkDeviceSize, uint32_t)                     \
    X(CmdClearColorImage, TRANSFER, VkImage, VkImageLayout, const VkClearColorValue *, uint32_t,   \
      const VkImageSubresourceRange *)                                                             \
    X(CmdClearDepthStencilImage, TRANSFER, VkImage, VkImageLayout,                                 \
      const VkClearDepthStencilValue *, uint32_t, const VkImageSubresourceRange *)                 \
    X(CmdClearAttachments, TRANSFER, uint32_t, const VkClearAttachment *, uint32_t,                \
      const VkClearRect *)                                                                         \
    X(CmdCopyQueryPoolResults, TRANSFER, VkQueryPool, uint32_t, uint32_t, VkBuffer, VkDeviceSize,  \
      VkDeviceSize, VkQueryResultFlags)                                                            \
    X(CmdCopyMemoryIndirectKHR, TRANSFER, const struct VkCopyMemoryIndirectInfoKHR *)              \
    X(CmdCopyMemoryToImageIndirectKHR, TRANSFER,                                                   \
      const struct VkCopyMemoryToImageIndirectInfoKHR *)                                           \
    X(CmdCopyMemoryIndirectNV, TRANSFER, VkDeviceAddress, uint32_t, uint32_t)                      \
    X(CmdCopyMemoryToImageIndirectNV, TRANSFER, VkDeviceAddress, uint32_t, uint32_t, VkImage,      \
      VkImageLayout, const VkImageSubresourceLayers *)                                             \
    X(CmdCopyTensorARM, TRANSFER, const struct VkCopyTensorInfoARM *)                              \
    X(CmdDecompressMemoryEXT, TRANSFER, const struct VkDecompressMemoryInfoEXT *)                  \
    X(CmdDecompressMemoryNV, TRANSFER, uint32_t, const VkDecompressMemoryRegionNV *)               \
    X(CmdDecompressMemoryIndirectCountEXT, TRANSFER, VkFlags64, VkDeviceAddress, VkDeviceAddress,  \
      uint32_t, uint32_t)                                                                          \
    X(CmdDecompressMemoryIndirectCountNV, TRANSFER, VkDeviceAddress, VkDeviceAddress, uint32_t)    \
    X(CmdConvertCooperativeVectorMatrixNV, TRANSFER, uint32_t,                                     \
      const struct VkConvertCooperativeVectorMatrixInfoNV *)                                       \
    X(CmdUpdatePipelineIndirectBufferNV, TRANSFER, VkPipelineBindPoint, VkPipeline)                \
    X(CmdInitializeGraphScratchMemoryAMDX, TRANSFER, VkPipeline, VkDeviceAddress, VkDeviceSize)    \
    X(CmdCopyMicromapEXT, TRANSFER, const VkCopyMicromapInfoEXT *)                                 \
    X(CmdCopyMicromapToMemoryEXT, TRANSFER, const VkCopyMicromapToMemoryInfoEXT *)                 \
    X(CmdCopyMemoryToMicromapEXT, TRANSFER, const VkCopyMemoryToMicromapInfoEXT *)                 \
    X(CmdCopyAccelerationStructureNV, TRANSFER, VkAccelerationStructureNV,                         \
      VkAccelerationStructureNV, VkCopyAccelerationStructureModeKHR)                               \
    X(CmdCopyAccelerationStructureKHR, TRANSFER, const VkCopyAccelerationStructureInfoKHR *)       \
    X(CmdCopyAccelerationStructureToMemoryKHR, TRANSFER,                                           \
      const VkCopyAccelerationStructureToMemoryInfoKHR *)                                          \
    X(CmdCopyMemoryToAccelerationStructureKHR, TRANSFER,                                           \
      const VkCopyMemoryToAccelerationStructureInfoKHR *)                                          \
    X(CmdBuildAccelerationStructuresKHR, BUILD, uint32_t,                                          \
      const VkAccelerationStructureBuildGeometryInfoKHR *,                                         \
      const VkAccelerationStructureBuildRangeInfoKHR *const *)                                     \
    X(CmdBuildAccelerationStructuresIndirectKHR, BUILD, uint32_t,                                  \
      const VkAccelerationStructureBuildGeometryInfoKHR *, const VkDeviceAddress *,                \
      const uint32_t *, const uint32_t *const *)                                                   \
    X(CmdBuildAccelerationStructureNV, BUILD, const VkAccelerationStructureInfoNV *, VkBuffer,     \
      VkDeviceSize, VkBool32, VkAccelerationStructureNV, VkAccelerationStructureNV, VkBuffer,      \
      VkDeviceSize)                                                                                \
    X(CmdBuildMicromapsEXT, BUILD, uint32_t, const VkMicromapBuildInfoEXT *)                       \
    X(CmdBuildClusterAccelerationStructureIndirectNV, BUILD,                                       \
      const struct VkClusterAccelerationStructureCommandsInfoNV *)                                 \
    X(CmdBuildPartitionedAccelerationStructuresNV, BUILD,                                          \
      const struct VkBuildPartitionedAccelerationStructureInfoNV *)                                \
    X(CmdExecuteGeneratedCommandsEXT, GENERATED, VkBool32,                                         \
      const struct VkGeneratedCommandsInfoEXT *)                                                   \
    X(CmdExecuteGeneratedCommandsNV, GENERATED, VkBool32, const VkGeneratedCommandsInfoNV *)       \
    X(CmdPreprocessGeneratedCommandsEXT, GENERATED, const struct VkGeneratedCommandsInfoEXT *,     \
      VkCommandBuffer)                                                                             \
    X(CmdPreprocessGeneratedCommandsNV, GENERATED, const VkGeneratedCommandsInfoNV *)              \
    X(CmdDispatchGraphAMDX, GENERATED, VkDeviceAddress, VkDeviceSize,                              \
      const struct VkDispatchGraphCountInfoAMDX *)                                                 \
    X(CmdDispatchGraphIndirectAMDX, GENERATED, VkDeviceAddress, VkDeviceSize,                      \
      const struct VkDispatchGraphCountInfoAMDX *)                                                 \
    X(CmdDispatchGraphIndirectCountAMDX, GENERATED, VkDeviceAddress, VkDeviceSize,                 \
      VkDeviceAddress)                                                                             \
    X(CmdDispatchDataGraphARM, GENERATED, struct VkDataGraphPipelineSessionARM_T *,                \
      const struct VkDataGraphPipelineDispatchInfoARM *)                                           \
    X(CmdCuLaunchKernelNVX, GENERATED, const VkCuLaunchInfoNVX *)                                  \
    X(CmdCudaLaunchKernelNV, GENERATED, const struct VkCudaLaunchInfoNV *)                         \
    X(CmdDecodeVideoKHR, VIDEO, const struct VkVideoDecodeInfoKHR *)                               \
    X(CmdEncodeVideoKHR, VIDEO, const struct VkVideoEncodeInfoKHR *)                               \
    X(CmdOpticalFlowExecuteNV, VIDEO, VkOpticalFlowSessionNV, const VkOpticalFlowExecuteInfoNV *)  \
    X(CmdPipelineBarrier, BARRIER, VkPipelineStageFlags, VkPipelineStageFlags, VkDependencyFlags,  \
      uint32_t, const VkMemoryBarrier *, uint32_t, const VkBufferMemoryBarrier *, uint32_t,        \
      const VkImageMemoryBarrier *)                                                                \
    X(CmdPipelineBarrier2, BARRIER, const VkDependencyInfo *)                                      \
    X(CmdWaitEvents, EVENTS, uint32_t, const VkEvent *, VkPipelineStageFlags,                      \
      VkPipelineStageFlags, uint32_t, const VkMemoryBarrier *, uint32_t,                           \
      const VkBufferMemoryBarrier *, uint32_t, const VkImageMemoryBarrier *)                       \
    X(CmdWaitEvents2, EVENTS, uint32_t, const VkEvent *, const VkDependencyInfo *)

/* Those of VK_KHR_device_address_commands, which drivers have before packaged headers do. */
#define VKP_ADDRESS_WORK_HOOKS(X)                                                                  \
    X(CmdDrawIndirect2KHR, DRAW, const struct VkDrawIndirect2InfoKHR *)                            \
    X(CmdDrawIndexedIndirect2KHR, DRAW, const struct VkDrawIndirect2InfoKHR *)                     \
    X(CmdDrawIndirectCount2KHR, DRAW, const struct VkDrawIndirectCount2InfoKHR *)                  \
    X(CmdDrawIndexedIndirectCount2KHR, DRAW, const struct VkDrawIndirectCount2InfoKHR *)           \
    X(CmdDrawIndirectByteCount2EXT, DRAW, uint32_t, uint32_t,                                      \
      const struct VkBindTransformFeedbackBuffer2InfoEXT *, uint32_t, uint32_t)                    \
    X(CmdDrawMeshTasksIndirect2EXT, MESH, const struct VkDrawIndirect2InfoKHR *)                   \
    X(CmdDrawMeshTasksIndirectCount2EXT, MESH, const struct VkDrawIndirectCount2InfoKHR *)         \
    X(CmdDispatchIndirect2KHR, DISPATCH, const struct VkDispatchIndirect2InfoKHR *)                \
    X(CmdCopyMemoryKHR, TRANSFER, const struct VkCopyDeviceMemoryInfoKHR *)                        \
    X(CmdCopyMemoryToImageKHR, TRANSFER, const struct VkCopyDeviceMemoryImageInfoKHR *)            \
    X(CmdCopyImageToMemoryKHR, TRANSFER, const struct VkCopyDeviceMemoryImageInfoKHR *)            \
    X(CmdUpdateMemoryKHR, TRANSFER, const struct VkDeviceAddressRangeKHR *, VkFlags, VkDeviceSize, \
      const void *)                                                                                \
    X(CmdFillMemoryKHR, TRANSFER, const struct VkDeviceAddressRangeKHR *, VkFlags, uint32_t)       \
    X(CmdCopyQueryPoolResultsToMemoryKHR, TRANSFER, VkQueryPool, uint32_t, uint32_t,               \
      const struct VkStridedDeviceAddressRangeKHR *, VkFlags, VkQueryResultFlags)

/* F(TYPE, NAME) for each type, with a name of its own. */
#define VKP_EACH(F, ...) \
    VKP_EACH_COUNTED(__VA_ARGS__, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1)(F, __VA_ARGS__)
#define VKP_EACH_COUNTED(a, b, c, d, e, f, g, h, i, j, k, l, m, n, count, ...) VKP_EACH_##count
#define VKP_EACH_1(F, type) F(type, a1)
#define VKP_EACH_2(F, type, ...) F(type, a2), VKP_EACH_1(F, __VA_ARGS__)
#define VKP_EACH_3(F, type, ...) F(type, a3), VKP_EACH_2(F, __VA_ARGS__)
#define VKP_EACH_4(F, type, ...) F(type, a4), VKP_EACH_3(F, __VA_ARGS__)
#define VKP_EACH_5(F, type, ...) F(type, a5), VKP_EACH_4(F, __VA_ARGS__)
#define VKP_EACH_6(F, type, ...) F(type, a6), VKP_EACH_5(F, __VA_ARGS__)
#define VKP_EACH_7(F, type, ...) F(type, a7), VKP_EACH_6(F, __VA_ARGS__)
#define VKP_EACH_8(F, type, ...) F(type, a8), VKP_EACH_7(F, __VA_ARGS__)
#define VKP_EACH_9(F, type, ...) F(type, a9), VKP_EACH_8(F, __VA_ARGS__)
#define VKP_EACH_10(F, type, ...) F(type, a10), VKP_EACH_9(F, __VA_ARGS__)
#define VKP_EACH_11(F, type, ...) F(type, a11), VKP_EACH_10(F, __VA_ARGS__)
#define VKP_EACH_12(F, type, ...) F(type, a12), VKP_EACH_11(F, __VA_ARGS__)
#define VKP_EACH_13(F, type, ...) F(type, a13), VKP_EACH_12(F, __VA_ARGS__)
#define VKP_EACH_14(F, type, ...) F(type, a14), VKP_EACH_13(F, __VA_ARGS__)
/* clang-format on */

#endif
