/*
 * Prints what newer.h declares, so that a test can compare a build on Debian's headers with one on
 * the current headers. With CURRENT it also checks the types of the hooks of work.h.
 */
#include "collectors/layer/hooks.h"

#include <stdio.h>

#define SAME_TYPE(a, b) _Static_assert(__builtin_types_compatible_p(a, b), #a)
#define SHOW(value) printf("%s %ld\n", #value, (long)(value))
#define SHOW_FIELD(type, field) (SHOW(offsetof(type, field)), SHOW(sizeof(((type *)0)->field)))

#ifdef CURRENT
#include <vulkan/vulkan_beta.h>

#define X(name, ...) SAME_TYPE(PFN_vk##name, typeof(((vkp_next *)0)->name));
VKP_USUAL_WORK_HOOKS(X)
#ifdef VK_KHR_device_address_commands /* until then, a driver checks some in witness/kinds.c */
VKP_ADDRESS_WORK_HOOKS(X)
#endif
#undef X
#define X(name, alias, extension) SAME_TYPE(PFN_vk##name, PFN_vk##alias);
VKP_ALIASES(X)
#undef X
#endif

SAME_TYPE(PFN_vkCreateShadersEXT, VkResult (*)(VkDevice, uint32_t, const VkShaderCreateInfoEXT *,
                                               const VkAllocationCallbacks *, VkShaderEXT *));
SAME_TYPE(PFN_vkDestroyShaderEXT, void (*)(VkDevice, VkShaderEXT, const VkAllocationCallbacks *));
SAME_TYPE(PFN_vkCmdBindShadersEXT,
          void (*)(VkCommandBuffer, uint32_t, const VkShaderStageFlagBits *, const VkShaderEXT *));
SAME_TYPE(PFN_vkCmdEndRendering2KHR,
          void (*)(VkCommandBuffer, const struct VkRenderingEndInfoKHR *));
SAME_TYPE(PFN_vkWaitForPresent2KHR,
          VkResult (*)(VkDevice, VkSwapchainKHR, const struct VkPresentWait2InfoKHR *));
SAME_TYPE(PFN_vkGetPipelineBinaryDataKHR,
          VkResult (*)(VkDevice, const VkPipelineBinaryDataInfoKHR *, VkPipelineBinaryKeyKHR *,
                       size_t *, void *));

int main(void)
{
    SHOW(VK_OBJECT_TYPE_SHADER_EXT);
    SHOW(VK_SHADER_CODE_TYPE_SPIRV_EXT);
    SHOW(VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT);
    SHOW(VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR);
    SHOW(VK_STRUCTURE_TYPE_LATENCY_SUBMISSION_PRESENT_ID_NV);
    SHOW(sizeof(VkShaderCreateInfoEXT));
    SHOW(sizeof(VkLatencySubmissionPresentIdNV));
    SHOW_FIELD(VkShaderCreateInfoEXT, stage);
    SHOW_FIELD(VkShaderCreateInfoEXT, codeType);
    SHOW_FIELD(VkShaderCreateInfoEXT, codeSize);
    SHOW_FIELD(VkShaderCreateInfoEXT, pCode);
    SHOW_FIELD(VkShaderCreateInfoEXT, pName);
    SHOW_FIELD(VkShaderCreateInfoEXT, pSpecializationInfo);
    SHOW_FIELD(VkPipelineCreateFlags2CreateInfoKHR, flags);
    SHOW(VK_STRUCTURE_TYPE_PIPELINE_BINARY_INFO_KHR);
    SHOW(VK_STRUCTURE_TYPE_PIPELINE_BINARY_KEY_KHR);
    SHOW(VK_STRUCTURE_TYPE_PIPELINE_BINARY_DATA_INFO_KHR);
    SHOW_FIELD(VkPipelineBinaryInfoKHR, binaryCount);
    SHOW_FIELD(VkPipelineBinaryInfoKHR, pPipelineBinaries);
    SHOW_FIELD(VkPipelineBinaryKeyKHR, keySize);
    SHOW_FIELD(VkPipelineBinaryKeyKHR, key);
    SHOW_FIELD(VkPipelineBinaryDataInfoKHR, pipelineBinary);
#define HOOKED(name, ...) puts("vk" #name);
#define ALIASED(name, alias, extension) puts("vk" #alias " " #extension);
    VKP_WORK_HOOKS(HOOKED)
    VKP_DEVICE_HOOKS(HOOKED)
    VKP_ALIASES(ALIASED)
}
