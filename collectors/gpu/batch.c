#include "collectors/gpu/batch.h"

#include "collectors/gpu/queue.h"
#include "collectors/gpu/stamper.h"
#include "profile/names.h"

vkp_batch *vkp_batch_create(vkp_gpu_device *device)
{
    vkp_batch *batch = calloc(1, sizeof *batch);
    if (batch && (batch->recording = vkp_recording_create(device)))
        return batch;
    free(batch);
    return NULL;
}

void vkp_batch_destroy(vkp_batch *batch)
{
    vkp_recording_release(batch->recording);
    vkp_recording_release(batch->labels_after);
    free(batch->cuts.at);
    free(batch->commands.at);
    free(batch);
}

void vkp_batch_clear(vkp_batch *batch)
{
    vkp_recording_clear(batch->recording);
    if (batch->labels_after)
        vkp_recording_clear(batch->labels_after);
    batch->gap_after = false;
    batch->lone = NULL;
    batch->cuts.count = 0;
}

static void cut(vkp_batch *batch, uint32_t position, bool recycles)
{
    vkp_recording *recording = batch->recording;
    if (batch->unmeasured != VKP_NO_REASON || batch->lone || batch->is_idle)
        return;
    vkp_query stamp = {0};
    if (!recording->ends_stamped) {
        stamp = vkp_recording_take_query(recording, VKP_QUERY_STAMP);
        if (!stamp.pool)
            batch->unmeasured = VKP_REASON_NO_QUERIES;
    }
    recording->ends_stamped = true;
    uint32_t range_count = position ? recording->ranges.count : 0;
    if (recycles)
        recording->closed_ranges = range_count;
    if (!VKP_PUSH(batch->cuts, (vkp_cut){stamp.pool, stamp.index, position, range_count, recycles,
                                         recording->is_blitting}))
        batch->unmeasured = VKP_REASON_NO_SPACE;
    recording->is_blitting = false;
}

static void add_work(vkp_recording *recording, bool is_unknown)
{
    vkp_recording_add(recording, (vkp_gpu_event){.kind = VKP_EVENT_WORK, .detail = is_unknown});
    recording->ends_stamped = recording->spares_last_stamp = false;
}

void vkp_batch_plan(vkp_batch *batch, vkp_gpu_queue *queue, vkp_recording *const *recordings,
                    uint32_t count)
{
    vkp_recording *all = batch->recording;
    bool is_section = all->device->detail == VKP_DETAIL_SUBMIT;
    if (is_section)
        vkp_recording_begin(all, VKP_SECTION_SUBMIT, vkp_gpu_name_of("submit"));
    all->ends_stamped = count == 1 && recordings[0] && recordings[0]->starts_itself;
    cut(batch, 0, true);
    queue->segment++;
    for (uint32_t i = 0; i < count; i++) {
        vkp_recording *next = recordings[i];
        if (!next) {
            add_work(all, true);
            continue;
        }
        /* The copy that ends the last one is no part of the next section. */
        if (i && recordings[i - 1] && recordings[i - 1]->times_itself)
            add_work(all, false);
        bool has_sections =
            next->has_sections || (i && recordings[i - 1] && recordings[i - 1]->has_sections);
        bool wants_stamp = all->spares_last_stamp ? next->needs_first_stamp : has_sections;
        if (next->word_count && next->last_segment == queue->segment) {
            cut(batch, i, true);
            queue->segment++;
        } else if (!all->ends_stamped && !all->suspends && !next->resumes && !next->starts_itself &&
                   wants_stamp) {
            cut(batch, i, false);
        }
        /* One without queries may be on another queue at this very moment. */
        if (next->word_count)
            next->last_segment = queue->segment;
        vkp_recording_execute(all, next);
    }
    cut(batch, count, true);
    if (is_section)
        vkp_recording_end(all, VKP_SECTION_SUBMIT);
}

static void write_stamp(const vkp_batch *batch, VkCommandBuffer commands, const vkp_cut *at)
{
    if (at->stamp_pool)
        vkp_stamper_write(batch->recording->device, commands,
                          (vkp_query){at->stamp_pool, at->stamp_index}, at->follows_blit);
}

/* The nearest cut in this direction that recycles, as the first and the last do. */
static const vkp_cut *recycling_neighbour(const vkp_cut *at, int step)
{
    do
        at += step;
    while (!at->recycles);
    return at;
}

static bool record_cut(vkp_batch *batch, uint32_t index)
{
    vkp_gpu_device *device = batch->recording->device;
    VkCommandBuffer commands = batch->commands.at[index];
    const vkp_cut *at = &batch->cuts.at[index];
    bool is_last = index == batch->cuts.count - 1;
    if (!vkp_gpu_begin_commands(device, commands, 0))
        return false;
    if (index)
        write_stamp(batch, commands, at);
    if (index && at->recycles)
        vkp_results_copy(&batch->results, batch->recording, commands,
                         recycling_neighbour(at, -1)->range_count, at->range_count);
    if (is_last)
        vkp_results_show_to_host(&batch->results, device, commands);
    else if (at->recycles)
        vkp_gpu_reset_ranges(batch->recording, commands, at->range_count,
                             recycling_neighbour(at, 1)->range_count);
    if (!index)
        write_stamp(batch, commands, at);
    return device->vk.EndCommandBuffer(commands) == VK_SUCCESS;
}

bool vkp_batch_record(vkp_batch *batch, vkp_gpu_queue *queue)
{
    const vkp_recording *all = batch->recording;
    if (!vkp_results_prepare(&batch->results, all->word_count, &queue->result_memory, all->device))
        return false;
    uint64_t hash = vkp_hash(all->ranges.at, all->ranges.count * sizeof *all->ranges.at,
                             (uintptr_t)batch->results.words);
    hash = vkp_hash(batch->cuts.at, batch->cuts.count * sizeof *batch->cuts.at, hash);
    if (hash == batch->commands_hash)
        return true;

    batch->commands_hash = 0;
    while (batch->commands.count < batch->cuts.count) {
        VkCommandBuffer added = vkp_gpu_allocate_commands(all->device, queue->family, &queue->pool);
        if (!added || !VKP_PUSH(batch->commands, added))
            return false;
    }
    for (uint32_t i = vkp_batch_first_cut(batch); i < batch->cuts.count; i++) {
        if (!record_cut(batch, i))
            return false;
    }
    batch->commands_hash = hash;
    return true;
}
