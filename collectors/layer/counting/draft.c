#include "collectors/layer/counting/draft.h"

#include "collectors/layer/chain.h"
#include "profile/lock.h"

vkp_draft vkp_draft_start(vkp_counting_device *counting, vkp_spirv_problem obstacle)
{
    return (vkp_draft){counting, .obstacle = counting->problem ? counting->problem : obstacle};
}

/* The caller holds the lock. */
static bool add_probe(vkp_draft *draft, vkp_probe *probe)
{
    if (!draft->program && (draft->program = calloc(1, sizeof *draft->program)))
        draft->program->references = 1;
    return draft->program && vkp_program_add(draft->program, probe);
}

static const uint32_t *rewrite(vkp_draft *draft, vkp_source *source, size_t *bytes)
{
    vkp_counting_device *counting = draft->counting;
    vkp_spirv_problem problem = !source           ? VKP_SPIRV_NO_CODE
                                : draft->obstacle ? draft->obstacle
                                                  : source->problem;
    vkp_lock(&counting->lock);
    vkp_probe *probe = problem ? NULL : vkp_probe_create(counting, source);
    vkp_unlock(&counting->lock);
    if (!probe) {
        vkp_counted_refuse(source ? source->counted.id : 0, problem ? problem : VKP_SPIRV_NO_ROOM);
        return NULL;
    }

    vkp_rewrite_options options = counting->options;
    options.address += probe->first_counter * sizeof(uint64_t);
    vkp_words code = {0};
    const uint32_t *kept = vkp_counted_rewrite(&source->counted, &options, &code)
                               ? NULL
                               : vkp_arena_copy(&draft->arena, code.at, VKP_BYTES(code));
    vkp_lock(&counting->lock);
    kept = kept && add_probe(draft, probe) ? kept : NULL;
    vkp_probe_release(counting, probe);
    vkp_unlock(&counting->lock);
    if (kept)
        *bytes = VKP_BYTES(code);
    free(code.at);
    return kept;
}

const uint32_t *vkp_draft_code(vkp_draft *draft, const uint32_t *code, size_t *bytes)
{
    vkp_counting_device *counting = draft->counting;
    vkp_source *source = code ? vkp_source_get(counting, code, *bytes) : NULL;
    const uint32_t *rewritten = rewrite(draft, source, bytes);
    vkp_lock(&counting->lock);
    vkp_source_release(counting, source);
    vkp_unlock(&counting->lock);
    return rewritten;
}

/* A stage's module takes precedence over code in its chain, so the chain can stay as it is. */
static void replace_module(vkp_draft *draft, VkPipelineShaderStageCreateInfo *stage)
{
    vkp_counting_device *counting = draft->counting;
    const VkShaderModuleCreateInfo *chained =
        vkp_chain_find(stage->pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    VkShaderModuleCreateInfo info = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                     .codeSize = chained ? chained->codeSize : 0};
    info.pCode = stage->module
                     ? rewrite(draft, vkp_handles_get(&counting->modules, VKP_KEY(stage->module)),
                               &info.codeSize)
                     : vkp_draft_code(draft, chained ? chained->pCode : NULL, &info.codeSize);
    VkShaderModule module;
    if (!info.pCode)
        return;
    if (VKP_RESERVE(draft->modules, 1) &&
        !counting->next.CreateShaderModule(counting->device->gpu.handle, &info, NULL, &module))
        stage->module = draft->modules.at[draft->modules.count++] = module;
    else
        draft->obstacle = VKP_SPIRV_COMPILE;
}

const VkPipelineShaderStageCreateInfo *
vkp_draft_stages(vkp_draft *draft, const VkPipelineShaderStageCreateInfo *stages, uint32_t count)
{
    VkPipelineShaderStageCreateInfo *copies =
        count ? vkp_arena_copy(&draft->arena, stages, count * sizeof *stages) : NULL;
    for (uint32_t i = 0; copies && i < count; i++)
        replace_module(draft, &copies[i]);
    return copies;
}

const VkPipeline *vkp_draft_libraries(vkp_draft *draft, const VkPipelineLibraryCreateInfoKHR *link)
{
    vkp_counting_device *counting = draft->counting;
    VkPipeline *libraries =
        vkp_arena_copy(&draft->arena, link->pLibraries, link->libraryCount * sizeof(VkPipeline));
    vkp_lock(&counting->lock);
    for (uint32_t i = 0; libraries && i < link->libraryCount; i++) {
        const vkp_twin *twin = vkp_handles_get(&counting->pipelines, VKP_KEY(libraries[i]));
        if (!twin)
            continue;
        libraries[i] = (VkPipeline)twin->handle;
        VKP_FOR_EACH (part, twin->program->parts)
            draft->arena.failed |= !add_probe(draft, part->probe);
    }
    vkp_unlock(&counting->lock);
    return libraries;
}

bool vkp_draft_keep(vkp_draft *draft, vkp_handles *twins, uint64_t original, uint64_t twin)
{
    vkp_twin *entry = malloc(sizeof *entry);
    if (entry)
        *entry = (vkp_twin){twin, draft->program};
    if (!entry || !vkp_handles_add(twins, original, entry)) {
        free(entry);
        return false;
    }
    draft->program->references++; /* no other thread knows of it yet */
    return true;
}

void vkp_draft_finish(vkp_draft *draft)
{
    vkp_counting_device *counting = draft->counting;
    VKP_FOR_EACH (module, draft->modules)
        counting->next.DestroyShaderModule(counting->device->gpu.handle, *module, NULL);
    if (draft->program && draft->program->references == 1)
        vkp_program_refuse(draft->program, draft->obstacle ? draft->obstacle : VKP_SPIRV_COMPILE);
    vkp_lock(&counting->lock);
    vkp_program_release(counting, draft->program);
    vkp_unlock(&counting->lock);
    free(draft->modules.at);
    vkp_arena_finish(&draft->arena);
}

uint64_t vkp_twin_remove(vkp_counting_device *counting, vkp_handles *twins, uint64_t original)
{
    vkp_twin *twin =
        vkp_gpu_is_inherited(&counting->device->gpu) ? NULL : vkp_handles_remove(twins, original);
    if (!twin)
        return 0;
    uint64_t handle = twin->handle;
    vkp_lock(&counting->lock);
    vkp_program_release(counting, twin->program);
    vkp_unlock(&counting->lock);
    free(twin);
    return handle;
}
