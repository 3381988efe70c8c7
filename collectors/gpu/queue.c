#include "collectors/gpu/queue.h"

#include "collectors/core/frames.h"
#include "collectors/gpu/own_results.h"
#include "collectors/gpu/sample.h"
#include "profile/lock.h"

#include <stdio.h>
#include <sys/param.h>
#include <vkpulse/vkpulse.h>

enum {
    BATCHES_MAX = 1024,
    /* A fence is nearly free in a submit that has none, and otherwise takes a submit of its own. */
    BATCHES_PER_SHARED_FENCE = 8,
    BATCHES_PER_OWN_FENCE = 32
};

static void push(vkp_batch_list *list, vkp_batch *batch)
{
    batch->next = NULL;
    *(list->first ? &list->last->next : &list->first) = batch;
    list->last = batch;
}

static vkp_batch *pop(vkp_batch_list *list)
{
    vkp_batch *batch = list->first;
    if (batch)
        list->first = batch->next;
    return batch;
}

vkp_gpu_queue *vkp_gpu_queue_create(vkp_gpu_device *device, VkQueue handle, uint32_t family,
                                    uint32_t index)
{
    static uint64_t created;
    vkp_gpu_queue *queue = calloc(1, sizeof *queue);
    if (!queue)
        return NULL;
    queue->device = device;
    queue->handle = handle;
    queue->family = family;
    queue->segment = __atomic_add_fetch(&created, 1, __ATOMIC_RELAXED) << 44;
    char label[24];
    snprintf(label, sizeof label, "%u.%u", family, index);
    queue->pending_node = vkp_ref_child(device->pending, label);
    vkp_timeline_init(&queue->timeline, device, vkp_ref_child(device->busy, label),
                      family < device->families.count ? device->families.at[family].stamp_bits : 0);

    queue->next = device->queues;
    VKP_STORE(device->queues, queue);
    return queue;
}

void vkp_gpu_queue_destroy(vkp_gpu_queue *queue)
{
    vkp_gpu_device *device = queue->device;
    /* The program has waited for its own work, but a fence of ours may follow that (01120). */
    for (uint32_t i = 0; i < queue->submitted_fences; i++) {
        if (device->vk.WaitForFences(device->handle, 1, &queue->fences.at[i].handle, VK_TRUE,
                                     VKP_SECOND_NS))
            break;
    }
    for (vkp_batch *batch; (batch = pop(&queue->retiring)) || (batch = pop(&queue->free));)
        vkp_batch_destroy(batch);
    device->vk.DestroyCommandPool(device->handle, queue->pool, NULL);
    VKP_FOR_EACH (fence, queue->fences)
        device->vk.DestroyFence(device->handle, fence->handle, NULL);
    vkp_result_memory_finish(&queue->result_memory, device);
    vkp_timeline_finish(&queue->timeline);
    free(queue->fences.at);
    free(queue->insertions.at);
    free(queue);
}

/* The caller holds the collect lock. */
static void publish_oldest(vkp_gpu_queue *queue)
{
    const vkp_batch *oldest = queue->pending.first;
    vkp_ref_set(queue->pending_node, 0, oldest ? oldest->submitted_ns : 0);
    /* Zero stands for none, and work from before the first frame holds back that frame's. */
    if (oldest)
        vkp_track_set_pending(vkp_timeline_track(&queue->timeline), MAX(oldest->frame_epoch, 1));
    else
        vkp_track_set_pending(queue->timeline.track, 0);
}

static const vkp_results *results_of(const vkp_batch *batch)
{
    return batch->lone ? &batch->lone->own->results : &batch->results;
}

/* The one place where a batch is complete. The caller holds the collect lock. */
static void complete_oldest(vkp_gpu_queue *queue, uint64_t now_ns)
{
    vkp_batch *batch = pop(&queue->pending);
    vkp_timeline *timeline = &queue->timeline;
    timeline->frame_epoch = batch->frame_epoch;
    timeline->submitted_ns = batch->submitted_ns;
    timeline->collected_ns = now_ns;
    vkp_timeline_replay(timeline, batch->recording, results_of(batch)->words, batch->unmeasured);
    if (batch->labels_after)
        vkp_timeline_replay_labels(timeline, batch->labels_after);
    if (batch->gap_after)
        vkp_timeline_lose_track(timeline);
    vkp_batch_clear(batch);
    push(&queue->retiring, batch);
}

/* The caller holds the collect lock. */
static void collect(vkp_gpu_queue *queue)
{
    uint64_t now_ns = 0;
    for (vkp_batch *batch; (batch = queue->pending.first);) {
        bool finished = batch->serial <= queue->finished_serial;
        if (batch->lone && VKP_LOAD(batch->lone->own_is_stale))
            batch->unmeasured = VKP_REASON_NO_RESULT;
        if (batch->unmeasured == VKP_NO_REASON &&
            !vkp_results_have_arrived(results_of(batch), batch->recording->word_count, finished)) {
            if (!finished)
                break;
            batch->unmeasured = VKP_REASON_NO_RESULT;
        }
        now_ns = vkp_monotonic_ns();
        complete_oldest(queue, now_ns);
    }
    if (now_ns)
        publish_oldest(queue);
}

bool vkp_gpu_queue_collect(vkp_gpu_queue *queue)
{
    vkp_lock(&queue->collect_lock);
    collect(queue);
    bool pending = queue->pending.first;
    vkp_unlock(&queue->collect_lock);
    return pending;
}

void vkp_gpu_queue_abandon(vkp_gpu_queue *queue, vkp_reason reason)
{
    vkp_lock(&queue->collect_lock);
    for (vkp_batch *batch; (batch = queue->pending.first);) {
        if (batch->unmeasured == VKP_NO_REASON)
            batch->unmeasured = reason;
        complete_oldest(queue, vkp_monotonic_ns());
    }
    publish_oldest(queue);
    vkp_unlock(&queue->collect_lock);
}

void vkp_gpu_queue_label(vkp_gpu_queue *queue, const char *name)
{
    if (queue->device->detail == VKP_DETAIL_SUBMIT || !vkp_gpu_is_live(queue->device))
        return;
    vkp_lock(&queue->collect_lock);
    vkp_batch *last = queue->pending.first ? queue->pending.last : NULL;
    if (last && !last->labels_after)
        last->labels_after = vkp_recording_create(queue->device);
    if (!last)
        vkp_timeline_label(&queue->timeline, name);
    else if (!last->labels_after)
        last->gap_after = true;
    else if (name)
        vkp_recording_begin(last->labels_after, VKP_SECTION_QUEUE_LABEL, vkp_gpu_name_of(name));
    else
        vkp_recording_end(last->labels_after, VKP_SECTION_QUEUE_LABEL);
    vkp_unlock(&queue->collect_lock);
}

/* The serial of the last batch that a fence shows to be finished, or zero. */
static uint64_t poll_fences(vkp_gpu_queue *queue)
{
    vkp_gpu_device *device = queue->device;
    struct vkp_fence *fences = queue->fences.at;
    uint64_t serial = 0;
    while (queue->submitted_fences) {
        struct vkp_fence oldest = fences[0];
        if (vkp_gpu_check(device, device->vk.GetFenceStatus(device->handle, oldest.handle)) ||
            device->vk.ResetFences(device->handle, 1, &oldest.handle))
            break;
        memmove(fences, fences + 1, --queue->submitted_fences * sizeof *fences);
        fences[queue->submitted_fences] = oldest;
        serial = oldest.serial;
    }
    return serial;
}

static void reclaim(vkp_gpu_queue *queue)
{
    uint64_t serial = poll_fences(queue);
    vkp_lock(&queue->collect_lock);
    queue->finished_serial = MAX(queue->finished_serial, serial);
    collect(queue);
    for (const vkp_batch *oldest;
         (oldest = queue->retiring.first) &&
         (oldest->serial <= queue->finished_serial || !oldest->needs_fence);) {
        queue->fenced_serial = MAX(queue->fenced_serial, oldest->serial);
        push(&queue->free, pop(&queue->retiring));
    }
    vkp_unlock(&queue->collect_lock);
}

static vkp_batch *take_batch(vkp_gpu_queue *queue)
{
    if (!queue->free.first)
        reclaim(queue);
    vkp_batch *batch = pop(&queue->free);
    if (!batch && queue->batch_count < BATCHES_MAX && (batch = vkp_batch_create(queue->device)))
        queue->batch_count++;
    return batch;
}

void vkp_gpu_submit_begin(vkp_gpu_queue *queue)
{
    /* Not vkp_lock: an exit from inside the driver can still collect, which does not need it. */
    pthread_mutex_lock(&queue->submit_lock);
    queue->now_ns = vkp_monotonic_ns();
    memset(queue->planned_commands, 0, sizeof queue->planned_commands);
    queue->planned_commands[VKP_COMMAND_SUBMIT] = 1;
    queue->gap_planned = queue->fence_in_submit = false;
}

static void insert_resets(vkp_gpu_queue *queue, vkp_recording *const *recordings, uint32_t count)
{
    uint32_t position = 0;
    bool suspended = false;
    for (uint32_t i = 0; i < count; i++) {
        vkp_recording *recording = recordings[i];
        position = suspended ? position : i;
        if (recording && recording->has_work)
            suspended = recording->suspends;
        VkCommandBuffer resets = recording && recording->word_count && !recording->starts_itself
                                     ? vkp_resetter_of(recording, queue->family)
                                     : VK_NULL_HANDLE;
        if (resets)
            (void)VKP_PUSH(queue->insertions, (vkp_insertion){resets, position});
    }
}

static bool insert_cuts(vkp_gpu_queue *queue, vkp_batch *batch)
{
    if (!VKP_RESERVE(queue->insertions, batch->cuts.count) || !vkp_batch_record(batch, queue))
        return false;
    for (uint32_t i = vkp_batch_first_cut(batch); i < batch->cuts.count; i++)
        queue->insertions.at[queue->insertions.count++] =
            (vkp_insertion){batch->commands.at[i], batch->cuts.at[i].position};
    return true;
}

/* Whether these hold no work and no query. A NULL one is unknown to us, and may. */
static bool are_idle(vkp_recording *const *recordings, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        if (!recordings[i] || recordings[i]->has_work || recordings[i]->word_count)
            return false;
    }
    return true;
}

void vkp_gpu_submit_add(vkp_gpu_queue *queue, vkp_recording *const *recordings, uint32_t count,
                        vkp_reason obstacle)
{
    queue->insertions.count = 0;
    if (!count)
        return;
    for (uint32_t i = 0; i < count; i++) {
        for (int kind = 0; recordings[i] && kind < VKP_COMMAND_COUNT; kind++)
            queue->planned_commands[kind] += recordings[i]->commands[kind];
    }
    if (!vkp_gpu_can_time(queue->device, queue->family))
        obstacle = VKP_REASON_UNSUPPORTED_QUEUE;
    if (!vkp_is_active())
        obstacle = VKP_REASON_STOPPED;

    bool is_idle = are_idle(recordings, count);
    vkp_results *own =
        is_idle ? NULL : vkp_own_results_claim(queue->device, queue->family, recordings, count);
    /* After a gap, the rest of the submit joins it, so that it stands after all that we keep. */
    vkp_batch *batch = queue->gap_planned ? NULL : take_batch(queue);
    if (batch) {
        batch->unmeasured = obstacle;
        batch->is_idle = is_idle;
        batch->lone = own && obstacle == VKP_NO_REASON ? recordings[0] : NULL;
        vkp_batch_plan(batch, queue, recordings, count);
        if (batch->lone)
            vkp_results_mark(own, batch->lone->word_count);
        else if (batch->unmeasured == VKP_NO_REASON && !batch->is_idle &&
                 !insert_cuts(queue, batch))
            batch->unmeasured = VKP_REASON_NO_QUERIES;
        batch->needs_fence = queue->insertions.count;
        /* Any batch retires behind those that await a fence, so it must bring that fence nearer. */
        bool is_timed = batch->unmeasured == VKP_NO_REASON && !batch->is_idle;
        batch->serial = is_timed || queue->serial > queue->fenced_serial ? ++queue->serial : 0;
        push(&queue->planned, batch);
    } else {
        VKP_WARN_ONCE("over %d batches are pending on a queue; the rest are not timed",
                      BATCHES_MAX);
        vkp_count(VKP_REASON_BACKLOG, obstacle != VKP_REASON_STOPPED);
        queue->gap_planned = true;
        for (uint32_t i = 0; i < count; i++)
            vkp_gpu_sample_miss_pieces(recordings[i]);
    }
    if (!queue->insertions.count)
        insert_resets(queue, recordings, count);
}

/* The next fence to submit, if `batches` have gone without one. */
static VkFence fence_after(vkp_gpu_queue *queue, uint64_t batches)
{
    vkp_gpu_device *device = queue->device;
    if (queue->serial - queue->fenced_serial < batches)
        return VK_NULL_HANDLE;
    if (queue->submitted_fences == queue->fences.count) {
        VkFenceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
        VkFence fence;
        if (!VKP_RESERVE(queue->fences, 1) ||
            device->vk.CreateFence(device->handle, &info, NULL, &fence))
            return VK_NULL_HANDLE;
        queue->fences.at[queue->fences.count++].handle = fence;
    }
    return queue->fences.at[queue->submitted_fences].handle;
}

static void note_fence(vkp_gpu_queue *queue)
{
    queue->fences.at[queue->submitted_fences++].serial = queue->fenced_serial = queue->serial;
}

VkFence vkp_gpu_submit_fence(vkp_gpu_queue *queue, VkFence fence)
{
    if (fence)
        return fence;
    fence = fence_after(queue, BATCHES_PER_SHARED_FENCE);
    queue->fence_in_submit = fence;
    return fence;
}

/* A fence covers everything that was submitted to its queue before it. */
static void keep_fenced(vkp_gpu_queue *queue)
{
    vkp_gpu_device *device = queue->device;
    VkFence fence =
        queue->fence_in_submit ? VK_NULL_HANDLE : fence_after(queue, BATCHES_PER_OWN_FENCE);
    if (queue->fence_in_submit ||
        (fence && !vkp_gpu_check(device, device->vk.QueueSubmit(queue->handle, 0, NULL, fence))))
        note_fence(queue);
}

static void commit(vkp_gpu_queue *queue)
{
    vkp_gpu_device *device = queue->device;
    for (int kind = 0, kinds = vkp_is_active() ? VKP_COMMAND_COUNT : 0; kind < kinds; kind++) {
        if (queue->planned_commands[kind])
            vkp_ref_add(device->commands[kind], 0, queue->planned_commands[kind]);
    }
    uint64_t frame_epoch = vkp_frame_epoch(), wanted_stamps = 0;
    vkp_lock(&queue->collect_lock);
    for (vkp_batch *batch; (batch = pop(&queue->planned));) {
        batch->submitted_ns = queue->now_ns;
        batch->frame_epoch = frame_epoch;
        /* The last is the batch's, which busy time needs whatever the budget. */
        wanted_stamps += MAX(batch->recording->wanted_stamps, 1) - 1;
        vkp_gpu_sample_submit_pieces(batch->recording);
        push(&queue->pending, batch);
    }
    if (queue->gap_planned && queue->pending.first)
        queue->pending.last->gap_after = true;
    else if (queue->gap_planned)
        vkp_timeline_lose_track(&queue->timeline);
    publish_oldest(queue);
    if (vkp_gpu_is_live(device))
        collect(queue);
    bool pending = queue->pending.first;
    vkp_unlock(&queue->collect_lock);

    vkp_budget_charge(&device->budget, wanted_stamps, queue->now_ns);
    if (!vkp_gpu_is_live(device))
        vkp_gpu_queue_abandon(queue, VKP_REASON_DEVICE_LOST);
    else if (pending)
        vkp_gpu_collect_later();
}

void vkp_gpu_submit_end(vkp_gpu_queue *queue, VkResult result)
{
    vkp_gpu_check(queue->device, result);
    if (result == VK_SUCCESS || result == VK_ERROR_DEVICE_LOST)
        commit(queue);
    if (result == VK_SUCCESS)
        keep_fenced(queue);
    /* Any other failure leaves the queue as if nothing had been submitted. */
    for (vkp_batch *batch; (batch = pop(&queue->planned));) {
        vkp_batch_clear(batch);
        push(&queue->free, batch);
    }
    pthread_mutex_unlock(&queue->submit_lock);
}
