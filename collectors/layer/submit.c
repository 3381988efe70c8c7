/* vkQueueSubmit and vkQueueSubmit2: one path, with a description of each form. */
#include "collectors/gpu/queue.h"
#include "collectors/layer/chain.h"
#include "collectors/layer/counting/counting.h"
#include "collectors/layer/memory.h"

/* What the engine needs to know of a batch. */
typedef struct batch_view {
    uint32_t count;
    vkp_recording **recordings;
    vkp_reason obstacle;
} batch_view;

typedef struct submission {
    vkp_device *device;
    vkp_gpu_queue *queue;
    vkp_arena arena;
} submission;

typedef struct submit_form {
    VkStructureType type;
    size_t info_bytes;
    batch_view (*view)(submission *call, const void *info);
    void (*insert)(submission *call, void *info); /* the queue's insertions, into a copy */
    VkResult (*submit)(const vkp_next *next, VkQueue queue, uint32_t count, const void *infos,
                       VkFence fence);
} submit_form;

static void *allocate(submission *call, size_t count, size_t element_bytes)
{
    return vkp_arena_allocate(&call->arena, count * element_bytes);
}

/* A copy of one of the batch's arrays, with a zeroed element for each insertion. */
static void *with_gaps(submission *call, const void *elements, uint32_t count, size_t element_bytes)
{
    const vkp_gpu_queue *queue = call->queue;
    char *copy = allocate(call, count + queue->insertions.count, element_bytes);
    for (uint32_t i = 0, gaps = 0; copy && i < count; i++) {
        while (gaps < queue->insertions.count && queue->insertions.at[gaps].position <= i)
            gaps++;
        memcpy(copy + (i + gaps) * element_bytes, (const char *)elements + i * element_bytes,
               element_bytes);
    }
    return copy;
}

/* Where an insertion goes in such a copy. */
static uint32_t gap_at(const submission *call, uint32_t index, uint32_t count)
{
    return (count ? call->queue->insertions.at[index].position : 0) + index;
}

static void view_commands(submission *call, batch_view *view, uint32_t index,
                          VkCommandBuffer commands)
{
    vkp_counting_device *counting = call->device->counting;
    view->recordings[index] = vkp_recording_of(commands);
    if (counting && vkp_counting_add_commands(counting, call->queue, commands))
        view->obstacle = VKP_REASON_SHADER_SAMPLING;
}

static batch_view view_first_form(submission *call, const void *batch)
{
    const VkSubmitInfo *info = batch;
    batch_view view = {info->commandBufferCount,
                       allocate(call, info->commandBufferCount, sizeof(void *)), VKP_NO_REASON};
    const VkProtectedSubmitInfo *protection =
        vkp_chain_find(info->pNext, VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO);
    const VkDeviceGroupSubmitInfo *group =
        vkp_chain_find(info->pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO);
    for (uint32_t i = 0; view.recordings && i < view.count; i++) {
        view_commands(call, &view, i, info->pCommandBuffers[i]);
        if (group && call->device->gpu.is_group && !(group->pCommandBufferDeviceMasks[i] & 1))
            view.obstacle = VKP_REASON_OTHER_DEVICE;
    }
    if (protection && protection->protectedSubmit)
        view.obstacle = VKP_REASON_PROTECTED;
    return view;
}

static void insert_first_form(submission *call, void *batch)
{
    VkSubmitInfo *info = batch;
    uint32_t count = info->commandBufferCount, added = call->queue->insertions.count;
    VkCommandBuffer *buffers = with_gaps(call, info->pCommandBuffers, count, sizeof *buffers);
    /* It has a mask for each command buffer (00083). */
    VkDeviceGroupSubmitInfo *group =
        vkp_chain_edit(&call->arena, &info->pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO);
    uint32_t *masks =
        group ? with_gaps(call, group->pCommandBufferDeviceMasks, count, sizeof *masks) : NULL;
    for (uint32_t i = 0; buffers && i < added; i++) {
        buffers[gap_at(call, i, count)] = call->queue->insertions.at[i].commands;
        if (masks)
            masks[gap_at(call, i, count)] = 1;
    }
    info->pCommandBuffers = buffers;
    info->commandBufferCount += added;
    if (group) {
        group->pCommandBufferDeviceMasks = masks;
        group->commandBufferCount += added;
    }
}

static VkResult submit_first_form(const vkp_next *next, VkQueue queue, uint32_t count,
                                  const void *infos, VkFence fence)
{
    return next->QueueSubmit(queue, count, infos, fence);
}

static batch_view view_second_form(submission *call, const void *batch)
{
    const VkSubmitInfo2 *info = batch;
    batch_view view = {info->commandBufferInfoCount,
                       allocate(call, info->commandBufferInfoCount, sizeof(void *)), VKP_NO_REASON};
    for (uint32_t i = 0; view.recordings && i < view.count; i++) {
        const VkCommandBufferSubmitInfo *buffer = &info->pCommandBufferInfos[i];
        view_commands(call, &view, i, buffer->commandBuffer);
        if (buffer->deviceMask && !(buffer->deviceMask & 1))
            view.obstacle = VKP_REASON_OTHER_DEVICE;
    }
    if (info->flags & VK_SUBMIT_PROTECTED_BIT)
        view.obstacle = VKP_REASON_PROTECTED;
    return view;
}

static void insert_second_form(submission *call, void *batch)
{
    VkSubmitInfo2 *info = batch;
    uint32_t count = info->commandBufferInfoCount, added = call->queue->insertions.count;
    VkCommandBufferSubmitInfo *buffers =
        with_gaps(call, info->pCommandBufferInfos, count, sizeof *buffers);
    for (uint32_t i = 0; buffers && i < added; i++)
        buffers[gap_at(call, i, count)] = (VkCommandBufferSubmitInfo){
            VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, NULL,
            call->queue->insertions.at[i].commands, call->device->gpu.is_group};
    info->pCommandBufferInfos = buffers;
    info->commandBufferInfoCount += added;
}

static VkResult submit_second_form(const vkp_next *next, VkQueue queue, uint32_t count,
                                   const void *infos, VkFence fence)
{
    return next->QueueSubmit2(queue, count, infos, fence);
}

/* Whether the batch has masks that we could not extend. */
static bool is_closed(const VkBaseInStructure *info)
{
    return vkp_chain_find(info->pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO) &&
           !vkp_chain_can_edit(info->pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO);
}

/* Writes one batch, or two if ours have to go before it, and returns how many. */
static uint32_t add_batch(submission *call, const submit_form *form, const void *info, char *to)
{
    batch_view view = form->view(call, info);
    if (!view.recordings)
        return 0;
    bool closed = is_closed(info);
    vkp_gpu_submit_add(call->queue, view.recordings, view.count,
                       closed ? VKP_REASON_UNKNOWN_STRUCTURE : view.obstacle);
    bool can_add =
        !closed && view.obstacle != VKP_REASON_PROTECTED && VKP_RESERVE(call->queue->insertions, 1);
    VkCommandBuffer copy = vkp_counting_end_batch(call->device->counting, call->queue, can_add);
    if (copy)
        (void)VKP_PUSH(call->queue->insertions, (vkp_insertion){copy, view.count});
    bool apart = closed && call->queue->insertions.count;
    if (apart)
        memcpy(to, &form->type, sizeof form->type);
    memcpy(to + apart * form->info_bytes, info, form->info_bytes);
    if (call->queue->insertions.count)
        form->insert(call, to);
    return 1 + apart;
}

static VkResult submit(const submit_form *form, VkQueue handle, uint32_t count, const void *infos,
                       VkFence fence)
{
    vkp_device *device = vkp_device_of(handle);
    vkp_gpu_queue *queue = vkp_handles_get(&device->queues, VKP_KEY(handle));
    if (!queue || !vkp_gpu_is_live(&device->gpu))
        return form->submit(&device->next, handle, count, infos, fence);

    uint64_t room[48] = {0}; /* enough for the usual submit, which then calls no allocator */
    submission call = {device, queue, {.next = (char *)room, .left_bytes = sizeof room}};
    vkp_gpu_submit_begin(queue);
    char *edited = allocate(&call, 2 * (size_t)count, form->info_bytes);
    uint32_t edited_count = 0;
    for (uint32_t i = 0; edited && i < count; i++)
        edited_count += add_batch(&call, form, (const char *)infos + i * form->info_bytes,
                                  edited + edited_count * form->info_bytes);
    VkResult result = call.arena.failed ? VK_ERROR_OUT_OF_HOST_MEMORY
                                        : form->submit(&device->next, handle, edited_count, edited,
                                                       vkp_gpu_submit_fence(queue, fence));
    uint64_t now_ns = queue->now_ns;
    vkp_counting_end_submit(device->counting, queue, result);
    vkp_gpu_submit_end(queue, result);
    vkp_arena_finish(&call.arena);
    vkp_memory_refresh_budget(device, now_ns);
    return result;
}

VkResult vkp_hook_QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *infos,
                              VkFence fence)
{
    static const submit_form form = {VK_STRUCTURE_TYPE_SUBMIT_INFO, sizeof *infos, view_first_form,
                                     insert_first_form, submit_first_form};
    return submit(&form, queue, count, infos, fence);
}

VkResult vkp_hook_QueueSubmit2(VkQueue queue, uint32_t count, const VkSubmitInfo2 *infos,
                               VkFence fence)
{
    static const submit_form form = {VK_STRUCTURE_TYPE_SUBMIT_INFO_2, sizeof *infos,
                                     view_second_form, insert_second_form, submit_second_form};
    return submit(&form, queue, count, infos, fence);
}
