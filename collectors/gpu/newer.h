/*
 * Vulkan's headers, and what we need from versions newer than Debian's. A test compares these
 * declarations with the current headers.
 */
#ifndef VKP_COLLECTORS_GPU_NEWER_H
#define VKP_COLLECTORS_GPU_NEWER_H

#ifndef VK_NO_PROTOTYPES
#define VK_NO_PROTOTYPES
#endif
#include <vulkan/vulkan_core.h>

/* Only passed on. */
struct VkBindTransformFeedbackBuffer2InfoEXT;
struct VkBuildPartitionedAccelerationStructureInfoNV;
struct VkClusterAccelerationStructureCommandsInfoNV;
struct VkConvertCooperativeVectorMatrixInfoNV;
struct VkCopyDeviceMemoryImageInfoKHR;
struct VkCopyDeviceMemoryInfoKHR;
struct VkCopyMemoryIndirectInfoKHR;
struct VkCopyMemoryToImageIndirectInfoKHR;
struct VkCopyTensorInfoARM;
struct VkCudaLaunchInfoNV;
struct VkDataGraphPipelineDispatchInfoARM;
struct VkDataGraphPipelineSessionARM_T;
struct VkDecompressMemoryInfoEXT;
struct VkDeviceAddressRangeKHR;
struct VkDispatchGraphCountInfoAMDX;
struct VkDispatchIndirect2InfoKHR;
struct VkDispatchTileInfoQCOM;
struct VkDrawIndirect2InfoKHR;
struct VkDrawIndirectCount2InfoKHR;
struct VkGeneratedCommandsInfoEXT;
struct VkPresentWait2InfoKHR;
struct VkRenderingEndInfoKHR;
struct VkStridedDeviceAddressRangeKHR;
struct VkVideoDecodeInfoKHR;
struct VkVideoEncodeInfoKHR;

#ifndef VK_EXT_shader_object
VK_DEFINE_NON_DISPATCHABLE_HANDLE(VkShaderEXT)
#define VK_OBJECT_TYPE_SHADER_EXT 1000482000
#define VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT 1000482002
#define VK_SHADER_CODE_TYPE_SPIRV_EXT 1

typedef struct VkShaderCreateInfoEXT {
    VkStructureType sType;
    const void *pNext;
    VkFlags flags;
    VkShaderStageFlagBits stage;
    VkShaderStageFlags nextStage;
    uint32_t codeType;
    size_t codeSize;
    const void *pCode;
    const char *pName;
    uint32_t setLayoutCount;
    const VkDescriptorSetLayout *pSetLayouts;
    uint32_t pushConstantRangeCount;
    const VkPushConstantRange *pPushConstantRanges;
    const VkSpecializationInfo *pSpecializationInfo;
} VkShaderCreateInfoEXT;

typedef VkResult (*PFN_vkCreateShadersEXT)(VkDevice, uint32_t, const VkShaderCreateInfoEXT *,
                                           const VkAllocationCallbacks *, VkShaderEXT *);
typedef void (*PFN_vkDestroyShaderEXT)(VkDevice, VkShaderEXT, const VkAllocationCallbacks *);
typedef void (*PFN_vkCmdBindShadersEXT)(VkCommandBuffer, uint32_t, const VkShaderStageFlagBits *,
                                        const VkShaderEXT *);
#endif

#ifndef VK_KHR_maintenance5
#define VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR 1000470005

typedef struct VkPipelineCreateFlags2CreateInfoKHR {
    VkStructureType sType;
    const void *pNext;
    VkFlags64 flags;
} VkPipelineCreateFlags2CreateInfoKHR;
#endif

#ifndef VK_KHR_pipeline_binary
VK_DEFINE_NON_DISPATCHABLE_HANDLE(VkPipelineBinaryKHR)
#define VK_STRUCTURE_TYPE_PIPELINE_BINARY_INFO_KHR 1000483002
#define VK_STRUCTURE_TYPE_PIPELINE_BINARY_KEY_KHR 1000483003
#define VK_STRUCTURE_TYPE_PIPELINE_BINARY_DATA_INFO_KHR 1000483006

typedef struct VkPipelineBinaryInfoKHR {
    VkStructureType sType;
    const void *pNext;
    uint32_t binaryCount;
    const VkPipelineBinaryKHR *pPipelineBinaries;
} VkPipelineBinaryInfoKHR;

typedef struct VkPipelineBinaryKeyKHR {
    VkStructureType sType;
    void *pNext;
    uint32_t keySize;
    uint8_t key[32];
} VkPipelineBinaryKeyKHR;

typedef struct VkPipelineBinaryDataInfoKHR {
    VkStructureType sType;
    void *pNext;
    VkPipelineBinaryKHR pipelineBinary;
} VkPipelineBinaryDataInfoKHR;

typedef VkResult (*PFN_vkGetPipelineBinaryDataKHR)(VkDevice, const VkPipelineBinaryDataInfoKHR *,
                                                   VkPipelineBinaryKeyKHR *, size_t *, void *);
#endif

#ifndef VK_NV_low_latency2
#define VK_STRUCTURE_TYPE_LATENCY_SUBMISSION_PRESENT_ID_NV 1000505005

typedef struct VkLatencySubmissionPresentIdNV {
    VkStructureType sType;
    const void *pNext;
    uint64_t presentID;
} VkLatencySubmissionPresentIdNV;
#endif

#ifndef VK_KHR_maintenance10
typedef void (*PFN_vkCmdEndRendering2KHR)(VkCommandBuffer, const struct VkRenderingEndInfoKHR *);
#endif

#ifndef VK_KHR_present_wait2
typedef VkResult (*PFN_vkWaitForPresent2KHR)(VkDevice, VkSwapchainKHR,
                                             const struct VkPresentWait2InfoKHR *);
#endif

#endif
