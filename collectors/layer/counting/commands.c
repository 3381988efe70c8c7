/*
 * Binding twins, and noting which programs a command buffer uses and how much.
 *
 * Whether to sample is settled while recording, so only a recording that runs once may hold a
 * sample. That is certain with the one-time flag. Without it, we trust a command buffer that has
 * been recorded anew for each of its last runs, with programs that no reused recording has held.
 */
#include "collectors/layer/counting/state.h"

#include <vkpulse/vkpulse.h>

enum {
    STAGE_COUNT = 8,
    COMPUTE_STAGE = 5,
    TRUSTED_STREAK = 16
};

/* Its memory stays with the vkp_commands, which is never freed. */
typedef struct vkp_usage {
    VKP_VECTOR(vkp_use) uses;
    vkp_map places; /* by program: one more than the index of its own use */
    struct bind_point {
        uint32_t places[STAGE_COUNT]; /* of the shader objects, or in the first, the pipeline */
        bool has_pipeline;
        uint64_t settled_executions;
        uint64_t more_work; /* than one for each execution since */
    } points[VKP_BIND_POINTS];
    bool is_one_time;
    uint32_t runs;   /* of this recording */
    uint32_t streak; /* the recordings before it that each ran once */
    VkCommandBuffer handle;
} vkp_usage;

static vkp_counting_device *counting_of(const vkp_commands *commands)
{
    return commands->device->counting;
}

/* NULL if the command buffer binds no twins. */
static vkp_usage *usage_of(const vkp_commands *commands)
{
    vkp_usage *usage = commands->usage;
    bool is_ours = usage && commands->handle && usage->handle == commands->handle;
    return is_ours && !vkp_gpu_is_inherited(&commands->device->gpu) ? usage : NULL;
}

static VkResult begin(VkCommandBuffer handle, const VkCommandBufferBeginInfo *info)
{
    vkp_commands *commands = vkp_commands_of(handle);
    if (commands->handle && !commands->usage)
        commands->usage = calloc(1, sizeof *commands->usage);
    vkp_usage *usage = commands->usage;
    if (usage) {
        usage->streak =
            usage->handle == handle && usage->runs <= 1 ? usage->streak + usage->runs : 0;
        usage->handle = handle;
        usage->is_one_time = info->flags & VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT;
        usage->runs = usage->uses.count = 0;
        memset(usage->points, 0, sizeof usage->points);
        vkp_map_finish(&usage->places);
    }
    return counting_of(commands)->next.BeginCommandBuffer(handle, info);
}

/* Gives the executions since the last call to what is bound. The recorder has counted them. */
static void settle(const vkp_commands *commands, vkp_usage *usage, vkp_command kind)
{
    struct bind_point *point = &usage->points[kind];
    uint64_t executions = commands->recorder.commands[kind] - point->settled_executions;
    for (int stage = 0; executions && stage < STAGE_COUNT; stage++) {
        int first = 0;
        while (point->places[first] != point->places[stage])
            first++;
        if (!point->places[stage] || first < stage)
            continue;
        vkp_use *use = &usage->uses.at[point->places[stage] - 1];
        use->executions += executions;
        use->work += executions + point->more_work;
    }
    point->settled_executions += executions;
    point->more_work = 0;
}

static VkResult end(VkCommandBuffer handle)
{
    vkp_commands *commands = vkp_commands_of(handle);
    vkp_usage *usage = usage_of(commands);
    for (vkp_command kind = 0; usage && kind < VKP_BIND_POINTS; kind++)
        settle(commands, usage, kind);
    return counting_of(commands)->next.EndCommandBuffer(handle);
}

static bool should_count(const vkp_commands *commands, const vkp_usage *usage, vkp_program *program)
{
    vkp_counting_device *counting = counting_of(commands);
    if (commands->setup.is_protected) { /* it may not write to our memory */
        vkp_program_refuse(program, VKP_SPIRV_PROTECTED);
        return false;
    }
    if (!counting->is_sampled)
        return true;
    bool runs_once =
        usage->is_one_time || (usage->streak >= TRUSTED_STREAK && !VKP_LOAD(program->was_reused));
    return runs_once && vkp_is_active() &&
           vkp_sampling_choose(counting, program, usage->is_one_time);
}

/* Notes a program as bound, and returns the handle to bind. */
static uint64_t bind(vkp_commands *commands, vkp_usage *usage, vkp_handles *twins, uint64_t handle,
                     uint32_t *place)
{
    const vkp_twin *twin = handle ? vkp_handles_get(twins, handle) : NULL;
    *place = twin ? (uint32_t)vkp_map_get(&usage->places, VKP_KEY(twin->program)) : 0;
    if (twin && !*place && VKP_RESERVE(usage->uses, 1) &&
        vkp_map_put(&usage->places, VKP_KEY(twin->program), usage->uses.count + 1)) {
        usage->uses.at[usage->uses.count] =
            (vkp_use){twin->program, .counts = should_count(commands, usage, twin->program)};
        *place = ++usage->uses.count;
    }
    return *place && usage->uses.at[*place - 1].counts ? twin->handle : handle;
}

/* A pipeline takes the place of all shader objects, and a shader object that of the pipeline. */
static struct bind_point *rebind(vkp_commands *commands, vkp_usage *usage, vkp_command kind,
                                 bool is_pipeline)
{
    struct bind_point *point = &usage->points[kind];
    settle(commands, usage, kind);
    if (is_pipeline || point->has_pipeline)
        memset(point->places, 0, sizeof point->places);
    point->has_pipeline = is_pipeline;
    return point;
}

static void bind_pipeline(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipeline pipeline)
{
    vkp_commands *commands = vkp_commands_of(handle);
    vkp_counting_device *counting = counting_of(commands);
    vkp_usage *usage = usage_of(commands);
    vkp_command kind = vkp_command_at(point);
    if (usage && kind != VKP_BIND_POINTS)
        pipeline = (VkPipeline)bind(commands, usage, &counting->pipelines, VKP_KEY(pipeline),
                                    rebind(commands, usage, kind, true)->places);
    counting->next.CmdBindPipeline(handle, point, pipeline);
}

static void bind_shaders(VkCommandBuffer handle, uint32_t count,
                         const VkShaderStageFlagBits *stages, const VkShaderEXT *shaders)
{
    vkp_commands *commands = vkp_commands_of(handle);
    vkp_counting_device *counting = counting_of(commands);
    vkp_usage *usage = count <= 32 ? usage_of(commands) : NULL; /* no stage is given twice */
    VkShaderEXT bound[32];
    for (uint32_t i = 0; usage && i < count; i++) {
        int stage = __builtin_ctz(stages[i]);
        vkp_command kind = stage == COMPUTE_STAGE ? VKP_COMMAND_DISPATCH : VKP_COMMAND_DRAW;
        bound[i] = shaders ? shaders[i] : VK_NULL_HANDLE;
        if (stage < STAGE_COUNT)
            bound[i] = (VkShaderEXT)bind(commands, usage, &counting->shaders, VKP_KEY(bound[i]),
                                         &rebind(commands, usage, kind, false)->places[stage]);
    }
    counting->next.CmdBindShadersEXT(handle, count, stages, usage && shaders ? bound : shaders);
}

static const vkp_next *add_workgroups(VkCommandBuffer handle, uint32_t x, uint32_t y, uint32_t z)
{
    vkp_commands *commands = vkp_commands_of(handle);
    vkp_usage *usage = usage_of(commands);
    if (usage)
        usage->points[VKP_COMMAND_DISPATCH].more_work += (uint64_t)x * y * z - 1;
    return &counting_of(commands)->next;
}

static void dispatch(VkCommandBuffer handle, uint32_t x, uint32_t y, uint32_t z)
{
    add_workgroups(handle, x, y, z)->CmdDispatch(handle, x, y, z);
}

static void dispatch_base(VkCommandBuffer handle, uint32_t base_x, uint32_t base_y, uint32_t base_z,
                          uint32_t x, uint32_t y, uint32_t z)
{
    add_workgroups(handle, x, y, z)->CmdDispatchBase(handle, base_x, base_y, base_z, x, y, z);
}

void vkp_commands_submit(VkCommandBuffer handle, void (*visit)(void *user, const vkp_use *use),
                         void *user)
{
    vkp_usage *usage = usage_of(vkp_commands_of(handle));
    if (!usage)
        return;
    /* With simultaneous use, two threads may be submitting it. */
    bool is_reused =
        VKP_LOAD(usage->runs) > 1 || __atomic_fetch_add(&usage->runs, 1, __ATOMIC_RELAXED);
    VKP_FOR_EACH (recorded, usage->uses) {
        vkp_use use = *recorded;
        use.is_reused |= is_reused;
        visit(user, &use);
    }
}

static void inherit(void *primary, const vkp_use *use)
{
    (void)VKP_PUSH(((vkp_usage *)primary)->uses, *use);
}

static void execute(VkCommandBuffer handle, uint32_t count, const VkCommandBuffer *secondaries)
{
    vkp_commands *commands = vkp_commands_of(handle);
    vkp_usage *usage = usage_of(commands);
    for (uint32_t i = 0; usage && i < count; i++)
        vkp_commands_submit(secondaries[i], inherit, usage);
    counting_of(commands)->next.CmdExecuteCommands(handle, count, secondaries);
}

void vkp_commands_interpose(vkp_next *table, bool is_sampled)
{
    VKP_INTERPOSE(table, BeginCommandBuffer, begin);
    VKP_INTERPOSE(table, EndCommandBuffer, end);
    VKP_INTERPOSE(table, CmdBindPipeline, bind_pipeline);
    VKP_INTERPOSE(table, CmdBindShadersEXT, bind_shaders);
    VKP_INTERPOSE(table, CmdExecuteCommands, execute);
    if (is_sampled) {
        VKP_INTERPOSE(table, CmdDispatch, dispatch);
        VKP_INTERPOSE(table, CmdDispatchBase, dispatch_base);
    }
}
