/* The fake driver's command buffers and queues, and the rules that it enforces. */
#include "collectors/layer/chain.h"
#include "tests/unit/gpu/fake_objects.h"

typedef struct fake_command command;

static void add(VkCommandBuffer commands, command added)
{
    RULE(!commands->is_finished, "03227: a performance query's end is the last command");
    RULE(!commands->secondaries || added.kind == EXECUTE, "only secondaries run in this subpass");
    RULE(VKP_PUSH(commands->commands, added), "memory");
    commands->works |= (added.kind <= SUSPEND && !commands->copies) || added.kind == EXECUTE;
    commands->copies |= added.kind == COPY;
}

static VkResult begin(VkCommandBuffer commands, const VkCommandBufferBeginInfo *info)
{
    RULE(!commands->is_profilers || !commands->pending, "00049: a pending buffer cannot begin");
    *commands = (struct VkCommandBuffer_T){
        commands->dispatch, commands->pool, info->flags,
        .in_pass = info->flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT,
        .commands = {commands->commands.at, 0, commands->commands.capacity}};
    return VK_SUCCESS;
}

static VkResult end(VkCommandBuffer commands)
{
    RULE(!commands->statistics_active, "00061: every query has ended");
    commands->is_profilers &= !commands->works;
    return VK_SUCCESS;
}

static void draw(VkCommandBuffer commands, uint32_t vertices)
{
    add(commands, (command){DRAW, .count = vertices});
}

static void draw_mesh(VkCommandBuffer commands, uint32_t groups)
{
    RULE(!commands->statistics_active, "07074: no vertex statistics around a mesh draw");
    add(commands, (command){WORK, .count = groups});
}

static void dispatch(VkCommandBuffer commands, uint32_t groups)
{
    add(commands, (command){DISPATCH, .count = groups});
}

static void begin_video(VkCommandBuffer commands)
{
    RULE(!commands->statistics_active, "07232: no query is active as video coding begins");
}

static void decode(VkCommandBuffer commands, const VkVideoDecodeInfoKHR *info)
{
    add(commands, (command){WORK, .count = info->srcBufferRange});
}

static void begin_tiles(VkCommandBuffer commands)
{
    commands->per_tile = true;
}

static void fill(VkCommandBuffer commands, void *buffer, uint64_t offset, uint64_t bytes)
{
    add(commands, (command){WORK, buffer, offset, .count = bytes});
}

static void barrier(VkCommandBuffer commands, VkFlags from, VkFlags to)
{
    RULE(!commands->copies || to == VK_PIPELINE_STAGE_HOST_BIT,
         "only the host waits for a profiler's barrier");
    add(commands, (command){WORK, .first = from});
}

static void wait_events(VkCommandBuffer commands, uint32_t count)
{
    add(commands, (command){WORK, .count = count});
}

static void begin_rendering(VkCommandBuffer commands, const VkRenderingInfo *info)
{
    bool resumes = info->flags & VK_RENDERING_RESUMING_BIT;
    add(commands, (command){resumes ? RESUME : WORK, .count = FAKE_PASS_TICKS});
    commands->in_pass = true;
    commands->multiview = info->viewMask;
    commands->secondaries = info->flags & VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT;
    commands->suspends = info->flags & VK_RENDERING_SUSPENDING_BIT;
}

static void begin_render_pass(VkCommandBuffer commands)
{
    begin_rendering(commands, &(VkRenderingInfo){0});
}

static void next_subpass(VkCommandBuffer commands, VkSubpassContents contents)
{
    RULE(!commands->statistics_active, "a query ends in the subpass that it began in");
    commands->secondaries = contents != VK_SUBPASS_CONTENTS_INLINE;
}

static void end_rendering(VkCommandBuffer commands)
{
    next_subpass(commands, VK_SUBPASS_CONTENTS_INLINE);
    commands->in_pass = commands->multiview = commands->per_tile = false;
    add(commands, (command){commands->suspends ? SUSPEND : WORK, .count = FAKE_PASS_TICKS});
}

static void execute_commands(VkCommandBuffer commands, uint32_t count,
                             const VkCommandBuffer *buffers)
{
    RULE(!commands->statistics_active, "00101: secondaries do not inherit a query");
    for (uint32_t i = 0; i < count; i++)
        add(commands, (command){EXECUTE, .object = buffers[i]});
}

static void add_query_command(VkCommandBuffer commands, command added)
{
    RULE(!(commands->pool->info.flags & VK_COMMAND_POOL_CREATE_PROTECTED_BIT),
         "01885: no query in protected work");
    RULE(!commands->per_tile, "10640, 10681: no query in per-tile execution");
    RULE(!commands->multiview, "00831: this query would take one a view");
    if (added.kind == RESET || added.kind == COPY) {
        RULE(!commands->in_pass, "no reset or copy inside a pass");
        RULE(commands->pool->info.queueFamilyIndex != FAKE_TRANSFER_FAMILY,
             "no reset or copy on a transfer queue");
        commands->is_profilers = true;
    }
    add(commands, added);
}

static void write_stamp(VkCommandBuffer commands, VkFlags stage, VkQueryPool pool, uint32_t query)
{
    RULE(stage == VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT ||
             (fake.is_software && fake.vendor == VK_VENDOR_ID_MESA),
         "but for lavapipe's, every stamp is at the bottom of the pipe");
    RULE(commands->pool->info.queueFamilyIndex != FAKE_STAMPLESS_FAMILY, "00829: no valid bits");
    add_query_command(commands, (command){STAMP, pool, query, .count = 1});
}

static void reset_queries(VkCommandBuffer commands, VkQueryPool pool, uint32_t first,
                          uint32_t count)
{
    add_query_command(commands, (command){RESET, pool, first, .count = count});
}

static void copy_queries(VkCommandBuffer commands, VkQueryPool pool, uint32_t first, uint32_t count,
                         VkBuffer buffer, uint64_t offset, uint64_t stride)
{
    RULE(offset + count * stride <= buffer->size, "00824: the buffer is large enough");
    add_query_command(commands,
                      (command){COPY, pool, first, count, stride, buffer->memory + offset});
}

static void begin_query(VkCommandBuffer commands, VkQueryPool pool, uint32_t query)
{
    if (pool->info.queryType == VK_QUERY_TYPE_PERFORMANCE_QUERY_KHR) {
        RULE(!commands->commands.count, "03224: a performance query is the first command");
        return;
    }
    RULE(!commands->statistics_active, "01922: queries of one type do not overlap");
    commands->statistics_active = true;
    if (pool->info.queryCount > 1) /* the tests' own hold one, and are never read */
        add_query_command(commands, (command){BEGIN, pool, query, .count = 1});
}

static void end_query(VkCommandBuffer commands, VkQueryPool pool, uint32_t query)
{
    commands->statistics_active = false;
    if (pool->info.queryCount > 1)
        add_query_command(commands, (command){END, pool, query, .count = 1});
    commands->is_finished = pool->info.queryType == VK_QUERY_TYPE_PERFORMANCE_QUERY_KHR;
}

/* Statistic N of a query reads N times its vertices or groups. */
static void use_query(VkQueue queue, const command *use, uint32_t index)
{
    VkQueryPool pool = use->object;
    struct fake_query *query = &pool->queries[use->first + index];
    uint64_t work = queue->vertices + queue->groups;
    if (use->kind == RESET) {
        query->state = WAS_RESET;
    } else if (use->kind == END) {
        query->value = work - query->value;
    } else if (use->kind == COPY) {
        RULE(query->state == WRITTEN, "08752: only written queries are copied");
        for (uint64_t i = 0; i < use->stride / 8 && !fake.loses_copies; i++)
            __atomic_store_n((uint64_t *)(use->to + index * use->stride) + i,
                             query->value * (i + 1), __ATOMIC_RELEASE);
    } else {
        RULE(query->state == WAS_RESET, "00830: a query is reset before it is written");
        COUNT(stamps, use->kind == STAMP);
        uint64_t ticks = queue->ticks & UINT64_MAX >> (64 - fake.stamp_bits);
        *query = (struct fake_query){WRITTEN, use->kind == STAMP ? ticks : work};
        queue->ticks += use->kind == STAMP ? fake.stamp_ticks : 0;
    }
}

static void execute(VkQueue queue, VkCommandBuffer commands)
{
    VKP_FOR_EACH (next, commands->commands) {
        if (next->kind == EXECUTE) {
            execute(queue, next->object);
            continue;
        }
        RULE(queue->suspended == (next->kind == RESUME), "06015: nothing precedes a resumption");
        queue->suspended = next->kind == SUSPEND;
        queue->ticks += next->kind <= SUSPEND ? next->count : 0;
        queue->vertices += next->kind == DRAW ? next->count : 0;
        queue->groups += next->kind == DISPATCH ? next->count : 0;
        for (uint32_t i = 0; next->kind > SUSPEND && i < next->count; i++)
            use_query(queue, next, i);
    }
}

void fake_run(VkQueue queue)
{
    VKP_FOR_EACH (work, queue->held) {
        queue->ticks += work->starts_batch ? fake.gap_ticks : 0;
        if (work->commands)
            execute(queue, work->commands);
        if (work->commands && work->commands->is_profilers)
            RULE(VKP_PUSH(queue->unproven, work->commands), "memory");
        if (!work->fence)
            continue;
        work->fence->signalled = true;
        VKP_FOR_EACH (commands, queue->unproven)
            RULE(VKP_PUSH(work->fence->proves, *commands), "memory");
        queue->unproven.count = 0;
    }
    queue->held.count = 0;
}

static void hold(VkQueue queue, VkCommandBuffer commands, bool starts_batch)
{
    COUNT(added_buffers, commands->is_profilers);
    RULE(commands->pool->info.queueFamilyIndex == queue->family, "00074: the queue's family");
    if (commands->is_profilers && !(commands->usage & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT))
        RULE(!commands->pending++, "00071: a pending buffer is not submitted");
    RULE(VKP_PUSH(queue->held, (struct fake_work){commands, NULL, starts_batch}), "memory");
}

static VkResult finish_submit(VkQueue queue, VkFence fence)
{
    COUNT(fences, fence != NULL);
    RULE(!fence || !fence->signalled, "00063: the fence is unsignalled");
    RULE(VKP_PUSH(queue->held, (struct fake_work){.fence = fence}), "memory");
    if (!fake.holds_work)
        fake_run(queue);
    return VK_SUCCESS;
}

static VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo *infos, VkFence fence)
{
    if (fake.result)
        return fake.result;
    for (const VkSubmitInfo *info = infos; count--; info++) {
        const VkDeviceGroupSubmitInfo *group =
            vkp_chain_find(info->pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO);
        const void *protection =
            vkp_chain_find(info->pNext, VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO);
        RULE(!group || group->commandBufferCount == info->commandBufferCount, "00083: a mask each");
        for (uint32_t i = 0; i < info->commandBufferCount; i++) {
            VkCommandBuffer commands = info->pCommandBuffers[i];
            RULE(!protection || !commands->is_profilers,
                 "04148: a protected batch is all protected");
            RULE(!group || (group->pCommandBufferDeviceMasks[i] == 1) >= commands->is_profilers,
                 "a profiler's buffer runs on the first device");
            hold(queue, commands, !i);
        }
    }
    return finish_submit(queue, fence);
}

static VkResult submit2(VkQueue queue, uint32_t count, const VkSubmitInfo2 *infos, VkFence fence)
{
    for (const VkSubmitInfo2 *info = infos; count--; info++) {
        for (uint32_t i = 0; i < info->commandBufferInfoCount; i++)
            hold(queue, info->pCommandBufferInfos[i].commandBuffer, !i);
    }
    return finish_submit(queue, fence);
}

static VkResult get_fence(void *device, VkFence fence)
{
    (void)device;
    VKP_FOR_EACH (commands, fence->proves)
        (*commands)->pending = 0;
    fence->proves.count = 0;
    return fence->signalled ? VK_SUCCESS : VK_NOT_READY;
}

static VkResult wait_fence(void *device, uint32_t count, const VkFence *fences)
{
    RULE(count == 1, "the fake waits for one fence at a time");
    COUNT(waits, 1);
    return get_fence(device, *fences) ? VK_TIMEOUT : VK_SUCCESS;
}

static VkResult reset_fences(void *device, uint32_t count, const VkFence *fences)
{
    (void)device;
    while (count--)
        fences[count]->signalled = false;
    return VK_SUCCESS;
}

static VkResult wait_idle(VkQueue queue)
{
    COUNT(waits, 1);
    if (!fake.result)
        fake_run(queue);
    return fake.result;
}

const fake_function fake_queue_functions[] = {FUNCTION(BeginCommandBuffer, begin),
                                              FUNCTION(EndCommandBuffer, end),
                                              FUNCTION(CmdDraw, draw),
                                              FUNCTION(CmdDrawMeshTasksEXT, draw_mesh),
                                              FUNCTION(CmdDispatch, dispatch),
                                              FUNCTION(CmdFillBuffer, fill),
                                              FUNCTION(CmdBeginVideoCodingKHR, begin_video),
                                              FUNCTION(CmdDecodeVideoKHR, decode),
                                              FUNCTION(CmdBeginPerTileExecutionQCOM, begin_tiles),
                                              FUNCTION(CmdPipelineBarrier, barrier),
                                              FUNCTION(CmdWaitEvents, wait_events),
                                              FUNCTION(CmdBeginRendering, begin_rendering),
                                              FUNCTION(CmdEndRendering, end_rendering),
                                              FUNCTION(CmdBeginRenderPass, begin_render_pass),
                                              FUNCTION(CmdNextSubpass, next_subpass),
                                              FUNCTION(CmdEndRenderPass, end_rendering),
                                              FUNCTION(CmdExecuteCommands, execute_commands),
                                              FUNCTION(CmdWriteTimestamp, write_stamp),
                                              FUNCTION(CmdResetQueryPool, reset_queries),
                                              FUNCTION(CmdCopyQueryPoolResults, copy_queries),
                                              FUNCTION(CmdBeginQuery, begin_query),
                                              FUNCTION(CmdEndQuery, end_query),
                                              FUNCTION(QueueSubmit, submit),
                                              FUNCTION(QueueSubmit2KHR, submit2),
                                              FUNCTION(GetFenceStatus, get_fence),
                                              FUNCTION(ResetFences, reset_fences),
                                              FUNCTION(WaitForFences, wait_fence),
                                              FUNCTION(QueueWaitIdle, wait_idle),
                                              {0}};
