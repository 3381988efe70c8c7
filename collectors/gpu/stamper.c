#include "collectors/gpu/stamper.h"

#include "collectors/gpu/own_results.h"

/* Why no query may be written here, if none may. */
static vkp_reason obstacle(const vkp_recorder *recorder)
{
    if (recorder->sealed != VKP_NO_REASON)
        return recorder->sealed;
    if (recorder->in_pass && recorder->pass.multiview)
        return VKP_REASON_MULTIVIEW;
    if (recorder->in_pass ? recorder->pass.secondaries || recorder->device->shades_tiles
                          : recorder->recording->suspends)
        return VKP_REASON_INSIDE_PASS;
    return VKP_NO_REASON;
}

static void end_statistics(vkp_recorder *recorder)
{
    vkp_query *query = &recorder->statistics;
    if (query->pool)
        recorder->device->vk.CmdEndQuery(recorder->handle, query->pool, query->index);
    query->pool = VK_NULL_HANDLE;
}

void vkp_stamper_begin_statistics(vkp_recorder *recorder, vkp_command command)
{
    vkp_query *query = &recorder->statistics;
    if (command == VKP_COMMAND_GENERATED) { /* it may hold anything */
        end_statistics(recorder);
        recorder->unmeasured_work = true;
    }
    if (query->pool || (command != VKP_COMMAND_DRAW && command != VKP_COMMAND_DISPATCH))
        return;
    if (!recorder->program_statistics && !recorder->avoids_statistics &&
        (command == VKP_COMMAND_DRAW || recorder->device->compute_statistics) &&
        obstacle(recorder) == VKP_NO_REASON)
        *query = vkp_recording_take_query(recorder->recording, command == VKP_COMMAND_DRAW
                                                                   ? VKP_QUERY_GRAPHICS
                                                                   : VKP_QUERY_COMPUTE);
    if (query->pool)
        recorder->device->vk.CmdBeginQuery(recorder->handle, query->pool, query->index, 0);
    else
        recorder->unmeasured_work = true;
}

void vkp_stamper_start_moment(vkp_recorder *recorder, bool stamped)
{
    recorder->worked = recorder->explained = recorder->drawn = recorder->unmeasured_work = false;
    recorder->stamped = stamped;
}

void vkp_stamper_settle(vkp_recorder *recorder)
{
    recorder->continuing = 0;
    end_statistics(recorder);
    if (!recorder->worked)
        return;
    uint64_t draws = recorder->commands[VKP_COMMAND_DRAW];
    uint64_t dispatches = recorder->commands[VKP_COMMAND_DISPATCH];
    vkp_recording_add(
        recorder->recording,
        (vkp_gpu_event){VKP_EVENT_WORK, recorder->unmeasured_work,
                        .draws = (uint32_t)(draws - recorder->told_draws),
                        .dispatches = (uint32_t)(dispatches - recorder->told_dispatches)});
    recorder->told_draws = draws;
    recorder->told_dispatches = dispatches;
    recorder->recording->has_work = true;
    vkp_stamper_start_moment(recorder, false);
}

/* lavapipe 22 skips a barrier that starts a command buffer, so a reset of no queries goes first. */
static void finish_rasterising(vkp_gpu_device *device, VkCommandBuffer commands)
{
    VkQueryPool any = vkp_queries_first_pool(device);
    if (any)
        device->vk.CmdResetQueryPool(commands, any, 0, 0);
    device->vk.CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                                  VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, 0, 0, NULL, 0, NULL, 0,
                                  NULL);
}

void vkp_stamper_write(vkp_gpu_device *device, VkCommandBuffer commands, vkp_query query,
                       bool follows_blit)
{
    if (follows_blit)
        finish_rasterising(device, commands);
    device->vk.CmdWriteTimestamp(commands, device->stamp_stage, query.pool, query.index);
}

void vkp_stamper_stamp(vkp_recorder *recorder, bool wanted)
{
    recorder->recording->needs_first_stamp |= wanted && !recorder->recording->has_work;
    if (recorder->stamped)
        return;
    vkp_reason reason = obstacle(recorder);
    if (reason == VKP_NO_REASON && recorder->in_pass && !recorder->device->stamps_in_passes)
        reason = VKP_REASON_INSIDE_PASS;
    recorder->recording->wanted_stamps += reason == VKP_NO_REASON && !recorder->explained;
    if (reason == VKP_NO_REASON && wanted) {
        vkp_query query = vkp_recording_take_query(recorder->recording, VKP_QUERY_STAMP);
        if ((recorder->stamped = query.pool)) {
            vkp_stamper_write(recorder->device, recorder->handle, query,
                              recorder->recording->is_blitting);
            recorder->recording->is_blitting = false;
            return;
        }
        reason = VKP_REASON_NO_QUERIES;
    }
    if (!recorder->explained)
        vkp_recording_add(
            recorder->recording,
            (vkp_gpu_event){.kind = VKP_EVENT_NO_STAMP,
                            .detail = reason == VKP_NO_REASON ? VKP_REASON_BUDGET : reason});
    recorder->explained = true;
}

void vkp_stamper_land(vkp_recorder *recorder)
{
    if (recorder->device->rasterises_aside && recorder->may_have_framebuffer && recorder->stamped &&
        !recorder->worked && !recorder->in_pass)
        finish_rasterising(recorder->device, recorder->handle);
}

void vkp_stamper_start_timing_itself(vkp_recorder *recorder, bool may_resume)
{
    if (!recorder->may_time_itself)
        return;
    recorder->may_time_itself = false;
    if (may_resume || obstacle(recorder) != VKP_NO_REASON ||
        !vkp_own_results_open(recorder->recording, recorder->handle))
        return;
    recorder->stamped = false;
    vkp_stamper_stamp(recorder, true);
    recorder->recording->wanted_stamps = 0; /* this one is the batch's */
    recorder->has_reset = recorder->stamped;
    recorder->stamped = true;
}

static uint64_t share_of(const vkp_recorder *recorder)
{
    return vkp_budget_share(&recorder->device->budget,
                            recorder->recording->used_queries[VKP_QUERY_STAMP],
                            recorder->may_run_again);
}

bool vkp_stamper_choose(vkp_recorder *recorder, vkp_gpu_name name)
{
    if (!recorder->drawn)
        recorder->chosen = vkp_budget_draw(&recorder->random, share_of(recorder));
    recorder->drawn = true;
    return recorder->chosen || vkp_budget_is_long(&recorder->device->budget, name.hash);
}

void vkp_stamper_end(vkp_recorder *recorder)
{
    bool is_spared = !recorder->has_reset && !recorder->may_run_again &&
                     obstacle(recorder) == VKP_NO_REASON && share_of(recorder) < VKP_SHARE_ALL;
    recorder->recording->spares_last_stamp = is_spared;
    vkp_stamper_stamp(recorder, !is_spared);
    if (recorder->has_reset && recorder->stamped && obstacle(recorder) == VKP_NO_REASON)
        vkp_own_results_close(recorder->recording, recorder->handle, recorder->family,
                              recorder->simultaneous);
}
