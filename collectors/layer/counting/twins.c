/* Making and destroying the twin of each pipeline and shader object, beside its original. */
#include "collectors/layer/chain.h"
#include "collectors/layer/counting/draft.h"
#include "profile/lock.h"

/* Some of these are newer than Debian's headers. */
#define STRUCTURE_TYPE_PIPELINE_BINARY_INFO 1000483002
#define SHADER_LINK_STAGE 0x1u
#define SHADER_INDIRECT_BINDABLE 0x80u
#define PIPELINE_CAPTURE_DATA UINT64_C(0x80000000)
#define PIPELINE_INDIRECT_BINDABLE \
    (UINT64_C(0x4000000000) | VK_PIPELINE_CREATE_INDIRECT_BINDABLE_BIT_NV)

/* No cache has a twin, and it is nobody's derivative. */
#define FLAGS_NOT_FOR_TWINS \
    (VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT | VK_PIPELINE_CREATE_DERIVATIVE_BIT)

static bool is_live(const vkp_counting_device *counting)
{
    return vkp_gpu_is_live(&counting->device->gpu);
}

static VkResult create_module(VkDevice device, const VkShaderModuleCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkShaderModule *module)
{
    vkp_counting_device *counting = vkp_device_of(device)->counting;
    VkResult result = counting->next.CreateShaderModule(device, info, allocator, module);
    vkp_source *source = result == VK_SUCCESS && is_live(counting)
                             ? vkp_source_get(counting, info->pCode, info->codeSize)
                             : NULL;
    if (source && !vkp_handles_add(&counting->modules, VKP_KEY(*module), source)) {
        vkp_lock(&counting->lock);
        vkp_source_release(counting, source);
        vkp_unlock(&counting->lock);
    }
    return result;
}

static void destroy_module(VkDevice device, VkShaderModule module,
                           const VkAllocationCallbacks *allocator)
{
    vkp_counting_device *counting = vkp_device_of(device)->counting;
    if (!vkp_gpu_is_inherited(&counting->device->gpu)) {
        vkp_lock(&counting->lock);
        vkp_source_release(counting, vkp_handles_remove(&counting->modules, VKP_KEY(module)));
        vkp_unlock(&counting->lock);
    }
    counting->next.DestroyShaderModule(device, module, allocator);
}

/* `unfit` are more flags that rule a twin out. */
static vkp_spirv_problem obstacle_in(const void *chain, VkPipelineCreateFlags flags, uint64_t unfit)
{
    uint64_t all = vkp_pipeline_flags(chain, flags);
    if (all & VK_PIPELINE_CREATE_PROTECTED_ACCESS_ONLY_BIT_EXT)
        return VKP_SPIRV_PROTECTED;
    const struct {
        VkBaseInStructure base;
        uint32_t count;
    } *binaries = vkp_chain_find(chain, STRUCTURE_TYPE_PIPELINE_BINARY_INFO);
    if (binaries && binaries->count)
        return VKP_SPIRV_NO_CODE;
    return all & (PIPELINE_INDIRECT_BINDABLE | unfit) ? VKP_SPIRV_PIPELINE : VKP_SPIRV_OK;
}

/* A copy of a structure in the twin's chain, or NULL. Failing to copy it rules the twin out. */
static void *edit(vkp_draft *draft, const void **chain, VkStructureType type)
{
    if (!vkp_chain_find(*chain, type))
        return NULL;
    void *copy = vkp_chain_edit(&draft->arena, chain, type);
    if (!copy && !draft->obstacle)
        draft->obstacle = VKP_SPIRV_PIPELINE;
    return copy;
}

/* The program's feedback must go on describing its own pipeline. */
static void detach(vkp_draft *draft, const void **chain, VkPipelineCreateFlags *flags)
{
    *flags &= ~(VkPipelineCreateFlags)FLAGS_NOT_FOR_TWINS;
    VkPipelineCreateFlags2CreateInfoKHR *wide =
        vkp_pipeline_flags(*chain, 0) & FLAGS_NOT_FOR_TWINS
            ? edit(draft, chain, VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR)
            : NULL;
    if (wide)
        wide->flags &= ~(uint64_t)FLAGS_NOT_FOR_TWINS;
    VkPipelineCreationFeedbackCreateInfo *feedback =
        edit(draft, chain, VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO);
    if (feedback) {
        size_t count = 1 + (size_t)feedback->pipelineStageCreationFeedbackCount;
        VkPipelineCreationFeedback *unread =
            vkp_arena_allocate(&draft->arena, count * sizeof *unread);
        feedback->pPipelineCreationFeedback = unread;
        feedback->pPipelineStageCreationFeedbacks = unread ? unread + 1 : NULL;
    }
}

static void finish_pipeline(vkp_draft *draft, VkPipeline original, VkPipeline twin)
{
    vkp_counting_device *counting = draft->counting;
    if (twin && !vkp_draft_keep(draft, &counting->pipelines, VKP_KEY(original), VKP_KEY(twin)))
        counting->next.DestroyPipeline(counting->device->gpu.handle, twin, NULL);
    vkp_draft_finish(draft);
}

static VkResult create_compute(VkDevice device, VkPipelineCache cache, uint32_t count,
                               const VkComputePipelineCreateInfo *infos,
                               const VkAllocationCallbacks *allocator, VkPipeline *pipelines)
{
    vkp_counting_device *counting = vkp_device_of(device)->counting;
    VkResult result =
        counting->next.CreateComputePipelines(device, cache, count, infos, allocator, pipelines);
    for (uint32_t i = 0; i < count && is_live(counting); i++) {
        if (!pipelines[i])
            continue;
        VkComputePipelineCreateInfo info = infos[i];
        vkp_draft draft = vkp_draft_start(counting, obstacle_in(info.pNext, info.flags, 0));
        detach(&draft, &info.pNext, &info.flags);
        const VkPipelineShaderStageCreateInfo *stage = vkp_draft_stages(&draft, &info.stage, 1);
        VkPipeline twin = VK_NULL_HANDLE;
        if (vkp_draft_is_ready(&draft)) {
            info.stage = *stage;
            counting->next.CreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &twin);
        }
        finish_pipeline(&draft, pipelines[i], twin);
    }
    return result;
}

static void twin_graphics(vkp_counting_device *counting, VkGraphicsPipelineCreateInfo info,
                          VkPipeline original)
{
    vkp_draft draft = vkp_draft_start(counting, obstacle_in(info.pNext, info.flags, 0));
    const VkStructureType link_type = VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR;
    const VkPipelineLibraryCreateInfoKHR *link = vkp_chain_find(info.pNext, link_type);
    bool links = link && link->libraryCount, has_stages = vkp_pipeline_has_stages(&info, links);
    detach(&draft, &info.pNext, &info.flags);
    if (links) {
        const VkPipeline *libraries = vkp_draft_libraries(&draft, link);
        VkPipelineLibraryCreateInfoKHR *relink = edit(&draft, &info.pNext, link_type);
        if (relink)
            relink->pLibraries = libraries;
    }
    if (has_stages && info.pStages)
        info.pStages = vkp_draft_stages(&draft, info.pStages, info.stageCount);
    VkPipeline twin = VK_NULL_HANDLE;
    if (vkp_draft_is_ready(&draft))
        counting->next.CreateGraphicsPipelines(counting->device->gpu.handle, VK_NULL_HANDLE, 1,
                                               &info, NULL, &twin);
    finish_pipeline(&draft, original, twin);
}

static VkResult create_graphics(VkDevice device, VkPipelineCache cache, uint32_t count,
                                const VkGraphicsPipelineCreateInfo *infos,
                                const VkAllocationCallbacks *allocator, VkPipeline *pipelines)
{
    vkp_counting_device *counting = vkp_device_of(device)->counting;
    VkResult result =
        counting->next.CreateGraphicsPipelines(device, cache, count, infos, allocator, pipelines);
    for (uint32_t i = 0; i < count && is_live(counting); i++) {
        if (pipelines[i])
            twin_graphics(counting, infos[i], pipelines[i]);
    }
    return result;
}

/*
 * The program's tables hold the handles of one pipeline's groups, so here the twin replaces the
 * original. That rules out sampling, and a pipeline whose code or handles are saved for another
 * run.
 */
static vkp_spirv_problem obstacle_to_rays(const vkp_counting_device *counting,
                                          const VkRayTracingPipelineCreateInfoKHR *info)
{
    if (counting->is_sampled)
        return VKP_SPIRV_SAMPLED_RAYS;
    return obstacle_in(
        info->pNext, info->flags,
        PIPELINE_CAPTURE_DATA |
            VK_PIPELINE_CREATE_RAY_TRACING_SHADER_GROUP_HANDLE_CAPTURE_REPLAY_BIT_KHR);
}

/* Without `original`, the creation is deferred, and its shaders are only reported. */
static void replace_rays(vkp_counting_device *counting, VkRayTracingPipelineCreateInfoKHR info,
                         const VkAllocationCallbacks *allocator, VkPipeline *original)
{
    VkDevice device = counting->device->gpu.handle;
    vkp_draft draft = vkp_draft_start(counting, original ? obstacle_to_rays(counting, &info)
                                                         : VKP_SPIRV_PIPELINE);
    detach(&draft, &info.pNext, &info.flags);
    info.pStages = vkp_draft_stages(&draft, info.pStages, info.stageCount);
    if (info.pLibraryInfo && info.pLibraryInfo->libraryCount)
        vkp_draft_libraries(&draft, info.pLibraryInfo);
    VkPipeline twin = VK_NULL_HANDLE;
    if (original && vkp_draft_is_ready(&draft))
        counting->next.CreateRayTracingPipelinesKHR(device, VK_NULL_HANDLE, VK_NULL_HANDLE, 1,
                                                    &info, allocator, &twin);
    if (twin) {
        bool is_kept = vkp_draft_keep(&draft, &counting->pipelines, VKP_KEY(twin), VKP_KEY(twin));
        counting->next.DestroyPipeline(device, is_kept ? *original : twin, allocator);
        *original = is_kept ? twin : *original;
    }
    vkp_draft_finish(&draft);
}

static VkResult create_rays(VkDevice device, VkDeferredOperationKHR deferred, VkPipelineCache cache,
                            uint32_t count, const VkRayTracingPipelineCreateInfoKHR *infos,
                            const VkAllocationCallbacks *allocator, VkPipeline *pipelines)
{
    vkp_counting_device *counting = vkp_device_of(device)->counting;
    VkResult result = counting->next.CreateRayTracingPipelinesKHR(device, deferred, cache, count,
                                                                  infos, allocator, pipelines);
    for (uint32_t i = 0; i < count && is_live(counting); i++) {
        if (result == VK_OPERATION_DEFERRED_KHR)
            replace_rays(counting, infos[i], allocator, NULL);
        else if (pipelines[i])
            replace_rays(counting, infos[i], allocator, &pipelines[i]);
    }
    return result;
}

static VkResult create_nv_rays(VkDevice device, VkPipelineCache cache, uint32_t count,
                               const VkRayTracingPipelineCreateInfoNV *infos,
                               const VkAllocationCallbacks *allocator, VkPipeline *pipelines)
{
    vkp_counting_device *counting = vkp_device_of(device)->counting;
    for (uint32_t i = 0; i < count && is_live(counting); i++) {
        vkp_draft draft = vkp_draft_start(counting, VKP_SPIRV_PIPELINE);
        vkp_draft_stages(&draft, infos[i].pStages, infos[i].stageCount);
        vkp_draft_finish(&draft);
    }
    return counting->next.CreateRayTracingPipelinesNV(device, cache, count, infos, allocator,
                                                      pipelines);
}

static void destroy_pipeline(VkDevice device, VkPipeline pipeline,
                             const VkAllocationCallbacks *allocator)
{
    vkp_counting_device *counting = vkp_device_of(device)->counting;
    VkPipeline twin =
        (VkPipeline)vkp_twin_remove(counting, &counting->pipelines, VKP_KEY(pipeline));
    if (twin && twin != pipeline)
        counting->next.DestroyPipeline(device, twin, NULL);
    counting->next.DestroyPipeline(device, pipeline, allocator);
}

/* Linked shaders must be bound together, so all of them get twins, or none. */
static void twin_shaders(vkp_counting_device *counting, VkShaderCreateInfoEXT *infos,
                         const VkShaderEXT *originals, uint32_t count)
{
    VkDevice device = counting->device->gpu.handle;
    vkp_draft draft = vkp_draft_start(counting, VKP_SPIRV_OK);
    for (uint32_t i = 0; i < count; i++) {
        if (infos[i].flags & SHADER_INDIRECT_BINDABLE)
            draft.obstacle = VKP_SPIRV_PIPELINE;
        bool is_spirv = infos[i].codeType == VK_SHADER_CODE_TYPE_SPIRV_EXT;
        const uint32_t *code =
            vkp_draft_code(&draft, is_spirv ? infos[i].pCode : NULL, &infos[i].codeSize);
        infos[i].pCode = code ? code : infos[i].pCode;
    }
    VkShaderEXT *twins = vkp_arena_allocate(&draft.arena, count * sizeof(VkShaderEXT));
    bool is_whole = vkp_draft_is_ready(&draft) &&
                    !counting->next.CreateShadersEXT(device, count, infos, NULL, twins);
    for (uint32_t i = 0; is_whole && i < count; i++)
        is_whole =
            vkp_draft_keep(&draft, &counting->shaders, VKP_KEY(originals[i]), VKP_KEY(twins[i]));
    for (uint32_t i = 0; !is_whole && twins && i < count; i++) {
        vkp_twin_remove(counting, &counting->shaders, VKP_KEY(originals[i]));
        if (twins[i])
            counting->next.DestroyShaderEXT(device, twins[i], NULL);
    }
    vkp_draft_finish(&draft);
}

static VkResult create_shaders(VkDevice device, uint32_t count, const VkShaderCreateInfoEXT *infos,
                               const VkAllocationCallbacks *allocator, VkShaderEXT *shaders)
{
    enum {
        LINKED_MAX = 8
    };
    vkp_counting_device *counting = vkp_device_of(device)->counting;
    VkResult result = counting->next.CreateShadersEXT(device, count, infos, allocator, shaders);
    VkShaderCreateInfoEXT linked[LINKED_MAX];
    VkShaderEXT originals[LINKED_MAX];
    uint32_t linked_count = 0;
    for (uint32_t i = 0; i < count && is_live(counting); i++) {
        VkShaderCreateInfoEXT info = infos[i];
        if (shaders[i] && !(info.flags & SHADER_LINK_STAGE)) {
            twin_shaders(counting, &info, &shaders[i], 1);
        } else if (result == VK_SUCCESS && linked_count < LINKED_MAX) {
            linked[linked_count] = info;
            originals[linked_count++] = shaders[i];
        }
    }
    if (linked_count)
        twin_shaders(counting, linked, originals, linked_count);
    return result;
}

static void destroy_shader(VkDevice device, VkShaderEXT shader,
                           const VkAllocationCallbacks *allocator)
{
    vkp_counting_device *counting = vkp_device_of(device)->counting;
    VkShaderEXT twin = (VkShaderEXT)vkp_twin_remove(counting, &counting->shaders, VKP_KEY(shader));
    if (twin)
        counting->next.DestroyShaderEXT(device, twin, NULL);
    counting->next.DestroyShaderEXT(device, shader, allocator);
}

void vkp_twins_interpose(vkp_next *table)
{
    VKP_INTERPOSE(table, CreateShaderModule, create_module);
    VKP_INTERPOSE(table, DestroyShaderModule, destroy_module);
    VKP_INTERPOSE(table, CreateComputePipelines, create_compute);
    VKP_INTERPOSE(table, CreateGraphicsPipelines, create_graphics);
    VKP_INTERPOSE(table, CreateRayTracingPipelinesKHR, create_rays);
    VKP_INTERPOSE(table, CreateRayTracingPipelinesNV, create_nv_rays);
    VKP_INTERPOSE(table, DestroyPipeline, destroy_pipeline);
    VKP_INTERPOSE(table, CreateShadersEXT, create_shaders);
    VKP_INTERPOSE(table, DestroyShaderEXT, destroy_shader);
}

/* vkp_handles_finish passes only the object. */
static __thread vkp_counting_device *finishing;

static void release_source(void *source)
{
    vkp_source_release(finishing, source);
}

/* As the program leaves the original to the driver, so do we the twin. */
static void release_twin(void *twin)
{
    vkp_program_release(finishing, ((vkp_twin *)twin)->program);
    free(twin);
}

void vkp_twins_finish(vkp_counting_device *counting)
{
    finishing = counting;
    vkp_handles_finish(&counting->pipelines, release_twin);
    vkp_handles_finish(&counting->shaders, release_twin);
    vkp_handles_finish(&counting->modules, release_source);
}
