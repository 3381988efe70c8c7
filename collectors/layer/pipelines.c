/*
 * Every way that SPIR-V reaches a driver: modules, code chained into a stage, libraries and shader
 * objects. A pipeline's content is the sum of its stages' hashes, so it is the same whether it was
 * made whole, linked from libraries or bound as shader objects.
 */
#include "collectors/layer/pipelines.h"

#include "collectors/cpu/spans.h"
#include "collectors/layer/chain.h"
#include "collectors/spirv/shaders.h"

/* One call that makes pipelines of one kind. */
typedef struct creation {
    vkp_device *device;
    const char *prefix; /* of their names */
    uint64_t (*content_of)(vkp_device *device, const void *infos, uint32_t index);
    uint64_t start_ns;
} creation;

static uint64_t hash_stage(uint64_t code, VkShaderStageFlagBits stage, const char *entry_point,
                           const VkSpecializationInfo *constants)
{
    uint64_t hash = vkp_hash(entry_point, strlen(entry_point), code + stage), sum = 0;
    /* By id and value, so that neither their order nor the padding between them matters. */
    for (uint32_t i = 0; constants && i < constants->mapEntryCount; i++) {
        const VkSpecializationMapEntry *entry = &constants->pMapEntries[i];
        sum += vkp_hash((const char *)constants->pData + entry->offset, entry->size,
                        entry->constantID);
    }
    return vkp_hash(&sum, sizeof sum, hash);
}

/* Code that we cannot read has no id, and must still be told from other such code. */
static uint64_t hash_code(uint64_t id, const void *code, size_t bytes)
{
    return id ? id : vkp_hash(code, bytes, 0);
}

/* Zero if the stage shows none. */
static uint64_t code_of(vkp_device *device, const VkPipelineShaderStageCreateInfo *stage)
{
    if (stage->module) {
        const vkp_object *module = vkp_object_find(device, VKP_MODULES, VKP_KEY(stage->module));
        return module ? module->content : 0;
    }
    const VkShaderModuleCreateInfo *code =
        vkp_chain_find(stage->pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    if (code) {
        uint64_t id = vkp_shader_register(code->pCode, code->codeSize);
        const VkDebugUtilsObjectNameInfoEXT *name =
            vkp_chain_find(stage->pNext, VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT);
        if (id && name && name->pObjectName && *name->pObjectName)
            vkp_shader_set_name(id, name->pObjectName);
        return hash_code(id, code->pCode, code->codeSize);
    }
    const VkPipelineShaderStageModuleIdentifierCreateInfoEXT *cached = vkp_chain_find(
        stage->pNext, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT);
    return cached ? vkp_hash(cached->pIdentifier, cached->identifierSize, 0) : 0;
}

/* A binary's key stands for its content, and the driver gives it without the data. */
static uint64_t hash_binaries(vkp_device *device, const void *chain)
{
    const VkPipelineBinaryInfoKHR *binaries =
        vkp_chain_find(chain, VK_STRUCTURE_TYPE_PIPELINE_BINARY_INFO_KHR);
    if (!binaries || !binaries->binaryCount)
        return 0;
    PFN_vkGetPipelineBinaryDataKHR get =
        (PFN_vkGetPipelineBinaryDataKHR)device->next.GetDeviceProcAddr(
            device->gpu.handle, "vkGetPipelineBinaryDataKHR");
    uint64_t hash = 0;
    for (uint32_t i = 0; get && i < binaries->binaryCount; i++) {
        VkPipelineBinaryDataInfoKHR info = {VK_STRUCTURE_TYPE_PIPELINE_BINARY_DATA_INFO_KHR, NULL,
                                            binaries->pPipelineBinaries[i]};
        VkPipelineBinaryKeyKHR key = {.sType = VK_STRUCTURE_TYPE_PIPELINE_BINARY_KEY_KHR};
        if (get(device->gpu.handle, &info, &key, &(size_t){0}, NULL) == VK_SUCCESS)
            hash = vkp_hash(key.key, key.keySize, hash);
    }
    return hash;
}

/* `chain` is the pipeline's. Its binaries stand in for any code that the stages leave out. */
static uint64_t hash_stages(vkp_device *device, const void *chain,
                            const VkPipelineShaderStageCreateInfo *stages, uint32_t count)
{
    uint64_t sum = 0;
    bool lacks_code = false;
    for (uint32_t i = 0; stages && i < count; i++) {
        uint64_t code = code_of(device, &stages[i]);
        lacks_code |= !code;
        sum += hash_stage(code, stages[i].stage, stages[i].pName, stages[i].pSpecializationInfo);
    }
    return lacks_code ? sum + hash_binaries(device, chain) : sum;
}

static uint64_t hash_libraries(vkp_device *device, const VkPipelineLibraryCreateInfoKHR *libraries)
{
    uint64_t sum = 0;
    for (uint32_t i = 0; libraries && i < libraries->libraryCount; i++) {
        const vkp_object *library =
            vkp_object_find(device, VKP_PIPELINES, VKP_KEY(libraries->pLibraries[i]));
        sum += library ? library->content : 0;
    }
    return sum;
}

uint64_t vkp_pipeline_flags(const void *chain, VkPipelineCreateFlags flags)
{
    const VkPipelineCreateFlags2CreateInfoKHR *wide =
        vkp_chain_find(chain, VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR);
    return wide ? wide->flags : flags;
}

bool vkp_pipeline_has_stages(const VkGraphicsPipelineCreateInfo *info, bool links)
{
    const VkGraphicsPipelineLibraryCreateInfoEXT *parts =
        vkp_chain_find(info->pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);
    if (parts)
        return parts->flags & (VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT |
                               VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT);
    return !links &&
           !(vkp_pipeline_flags(info->pNext, info->flags) & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR);
}

static uint64_t graphics_content(vkp_device *device, const void *infos, uint32_t index)
{
    const VkGraphicsPipelineCreateInfo *info = (const VkGraphicsPipelineCreateInfo *)infos + index;
    const VkPipelineLibraryCreateInfoKHR *libraries =
        vkp_chain_find(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
    bool has_stages = vkp_pipeline_has_stages(info, libraries && libraries->libraryCount);
    return hash_stages(device, info->pNext, info->pStages, has_stages ? info->stageCount : 0) +
           hash_libraries(device, libraries);
}

static uint64_t compute_content(vkp_device *device, const void *infos, uint32_t index)
{
    const VkComputePipelineCreateInfo *info = (const VkComputePipelineCreateInfo *)infos + index;
    return hash_stages(device, info->pNext, &info->stage, 1);
}

static uint64_t tracing_content(vkp_device *device, const void *infos, uint32_t index)
{
    const VkRayTracingPipelineCreateInfoKHR *info =
        (const VkRayTracingPipelineCreateInfoKHR *)infos + index;
    return hash_stages(device, info->pNext, info->pStages, info->stageCount) +
           hash_libraries(device, info->pLibraryInfo);
}

static uint64_t nv_tracing_content(vkp_device *device, const void *infos, uint32_t index)
{
    const VkRayTracingPipelineCreateInfoNV *info =
        (const VkRayTracingPipelineCreateInfoNV *)infos + index;
    return hash_stages(device, info->pNext, info->pStages, info->stageCount);
}

void vkp_compile_record(uint64_t start_ns)
{
    vkp_span_record(vkp_ref_root(VKP_FAMILY_PIPELINE_COMPILE), start_ns, vkp_monotonic_ns());
}

void vkp_pipeline_add(vkp_device *device, VkPipeline pipeline, const char *prefix, uint64_t content)
{
    vkp_object model = {.content = content};
    vkp_object_name_by_content(&model, prefix);
    vkp_object_add(device, VKP_PIPELINES, VKP_KEY(pipeline), &model);
}

/* After a failure, those that were not made are null. */
static VkResult finish_creation(const creation *call, uint32_t count, const void *infos,
                                const VkPipeline *pipelines, VkResult result)
{
    vkp_compile_record(call->start_ns);
    for (uint32_t i = 0; i < count; i++)
        vkp_pipeline_add(call->device, pipelines[i], call->prefix,
                         call->content_of(call->device, infos, i));
    return result;
}

static void defer_creation(const creation *call, uint32_t count, const void *infos,
                           const VkPipeline *pipelines, VkDeferredOperationKHR operation)
{
    vkp_deferral *deferral = malloc(sizeof *deferral + count * sizeof *deferral->contents);
    if (!deferral)
        return;
    *deferral = (vkp_deferral){call->prefix, pipelines, count, call->start_ns, false};
    for (uint32_t i = 0; i < count; i++)
        deferral->contents[i] = call->content_of(call->device, infos, i);
    if (!vkp_handles_add(&call->device->deferrals, VKP_KEY(operation), deferral))
        free(deferral);
}

VkResult vkp_hook_CreateGraphicsPipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                          const VkGraphicsPipelineCreateInfo *infos,
                                          const VkAllocationCallbacks *allocator,
                                          VkPipeline *pipelines)
{
    creation call = {vkp_device_of(handle), "graphics", graphics_content, vkp_monotonic_ns()};
    VkResult result = call.device->next.CreateGraphicsPipelines(handle, cache, count, infos,
                                                                allocator, pipelines);
    return finish_creation(&call, count, infos, pipelines, result);
}

VkResult vkp_hook_CreateComputePipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                         const VkComputePipelineCreateInfo *infos,
                                         const VkAllocationCallbacks *allocator,
                                         VkPipeline *pipelines)
{
    creation call = {vkp_device_of(handle), "compute", compute_content, vkp_monotonic_ns()};
    VkResult result =
        call.device->next.CreateComputePipelines(handle, cache, count, infos, allocator, pipelines);
    return finish_creation(&call, count, infos, pipelines, result);
}

VkResult vkp_hook_CreateRayTracingPipelinesKHR(VkDevice handle, VkDeferredOperationKHR deferred,
                                               VkPipelineCache cache, uint32_t count,
                                               const VkRayTracingPipelineCreateInfoKHR *infos,
                                               const VkAllocationCallbacks *allocator,
                                               VkPipeline *pipelines)
{
    creation call = {vkp_device_of(handle), "ray tracing", tracing_content, vkp_monotonic_ns()};
    VkResult result = call.device->next.CreateRayTracingPipelinesKHR(handle, deferred, cache, count,
                                                                     infos, allocator, pipelines);
    if (result != VK_OPERATION_DEFERRED_KHR)
        return finish_creation(&call, count, infos, pipelines, result);
    defer_creation(&call, count, infos, pipelines, deferred);
    return result;
}

VkResult vkp_hook_CreateRayTracingPipelinesNV(VkDevice handle, VkPipelineCache cache,
                                              uint32_t count,
                                              const VkRayTracingPipelineCreateInfoNV *infos,
                                              const VkAllocationCallbacks *allocator,
                                              VkPipeline *pipelines)
{
    creation call = {vkp_device_of(handle), "ray tracing", nv_tracing_content, vkp_monotonic_ns()};
    VkResult result = call.device->next.CreateRayTracingPipelinesNV(handle, cache, count, infos,
                                                                    allocator, pipelines);
    return finish_creation(&call, count, infos, pipelines, result);
}

void vkp_hook_DestroyPipeline(VkDevice handle, VkPipeline pipeline,
                              const VkAllocationCallbacks *allocator)
{
    vkp_device *device = vkp_device_of(handle);
    vkp_object_remove(device, VKP_PIPELINES, VKP_KEY(pipeline));
    device->next.DestroyPipeline(handle, pipeline, allocator);
}

VkResult vkp_hook_CreateShaderModule(VkDevice handle, const VkShaderModuleCreateInfo *info,
                                     const VkAllocationCallbacks *allocator, VkShaderModule *module)
{
    vkp_device *device = vkp_device_of(handle);
    VkResult result = device->next.CreateShaderModule(handle, info, allocator, module);
    if (result != VK_SUCCESS)
        return result;
    vkp_object model = {.shader = vkp_shader_register(info->pCode, info->codeSize)};
    model.content = hash_code(model.shader, info->pCode, info->codeSize);
    vkp_object_add(device, VKP_MODULES, VKP_KEY(*module), &model);
    return VK_SUCCESS;
}

void vkp_hook_DestroyShaderModule(VkDevice handle, VkShaderModule module,
                                  const VkAllocationCallbacks *allocator)
{
    vkp_device *device = vkp_device_of(handle);
    vkp_object_remove(device, VKP_MODULES, VKP_KEY(module));
    device->next.DestroyShaderModule(handle, module, allocator);
}

static void add_shader_object(vkp_device *device, const VkShaderCreateInfoEXT *info,
                              VkShaderEXT shader)
{
    bool is_spirv = info->codeType == VK_SHADER_CODE_TYPE_SPIRV_EXT;
    vkp_object model = {.shader = is_spirv ? vkp_shader_register(info->pCode, info->codeSize) : 0};
    model.content = hash_stage(hash_code(model.shader, info->pCode, info->codeSize), info->stage,
                               is_spirv ? info->pName : "", info->pSpecializationInfo);
    vkp_object_name_by_content(&model,
                               info->stage == VK_SHADER_STAGE_COMPUTE_BIT ? "compute" : "graphics");
    vkp_object_add(device, VKP_SHADERS, VKP_KEY(shader), &model);
}

VkResult vkp_hook_CreateShadersEXT(VkDevice handle, uint32_t count,
                                   const VkShaderCreateInfoEXT *infos,
                                   const VkAllocationCallbacks *allocator, VkShaderEXT *shaders)
{
    vkp_device *device = vkp_device_of(handle);
    uint64_t start_ns = vkp_monotonic_ns();
    VkResult result = device->next.CreateShadersEXT(handle, count, infos, allocator, shaders);
    vkp_compile_record(start_ns);
    for (uint32_t i = 0; i < count; i++) {
        if (shaders[i])
            add_shader_object(device, &infos[i], shaders[i]);
    }
    return result;
}

void vkp_hook_DestroyShaderEXT(VkDevice handle, VkShaderEXT shader,
                               const VkAllocationCallbacks *allocator)
{
    vkp_device *device = vkp_device_of(handle);
    vkp_object_remove(device, VKP_SHADERS, VKP_KEY(shader));
    device->next.DestroyShaderEXT(handle, shader, allocator);
}
