/*
 * Reading counters at moments when they are whole.
 *
 * While a shader runs, its counters do not fit each other. So a batch that ran twins ends with a
 * command buffer of ours, which waits for it and copies them. If another queue may have been
 * running the same probe, the copy is ignored, and the counters are read in place once all queues
 * are done with it. They only rise, so whatever one reading misses, the next one has.
 */
#include "collectors/layer/counting/state.h"
#include "profile/lock.h"

#include <vkpulse/vkpulse.h>

enum {
    COPIES_MAX = 1024 /* on a queue */
};

typedef struct copy {
    struct copy *next;
    VkCommandBuffer commands;
    VkFence fence;
    enum {
        PLANNED,
        PENDING,
        READ
    } stage;
    bool is_fenced;
    bool is_kept; /* measuring was not stopped */
    vkp_results results;
    uint32_t word_count;
    VKP_VECTOR(vkp_use) uses; /* each holds a reference to its program */
    VKP_VECTOR(vkp_probe *) probes;
} copy;

/* The thread that submits owns it, apart from the list of copies, which the lock guards. */
typedef struct vkp_counting_queue {
    struct vkp_counting_queue *next;
    vkp_gpu_queue *engine;
    VkCommandPool pool;
    vkp_result_memory result_memory;
    copy *first, *last, *spare;
    uint32_t copy_count;
    VKP_VECTOR(vkp_use) batch; /* the uses of twins in the batch at hand */
} counting_queue;

typedef struct submitter {
    vkp_counting_device *counting;
    counting_queue *queue;
} submitter;

/* NULL when out of memory. */
static counting_queue *queue_of(vkp_counting_device *counting, vkp_gpu_queue *engine)
{
    counting_queue *queue = counting->queues;
    while (queue && queue->engine != engine)
        queue = queue->next;
    if (!queue && (queue = calloc(1, sizeof *queue))) {
        *queue = (counting_queue){.next = counting->queues, .engine = engine};
        counting->queues = queue;
    }
    return queue;
}

static void add_work(vkp_counting_device *counting, const vkp_use *use)
{
    vkp_program *program = use->program;
    if (!use->executions || !vkp_is_active())
        return;
    if (!use->is_reused) {
        VKP_STORE(program->work, program->work + use->work);
        program->unpublished_work += use->work;
        program->unpublished_executions += use->executions;
        vkp_program_list(counting, program);
    } else if (!program->was_reused) {
        VKP_STORE(program->was_reused, true);
        vkp_program_refuse(program, VKP_SPIRV_REUSED);
    }
}

static void add_use(void *user, const vkp_use *use)
{
    const submitter *to = user;
    if (to->counting->is_sampled)
        add_work(to->counting, use);
    if (use->counts && !VKP_PUSH(to->queue->batch, *use))
        vkp_program_refuse(use->program, VKP_SPIRV_NO_MEMORY);
}

bool vkp_counting_add_commands(vkp_counting_device *counting, vkp_gpu_queue *queue,
                               VkCommandBuffer commands)
{
    if (!counting)
        return false;
    vkp_lock(&counting->lock);
    submitter to = {counting, queue_of(counting, queue)};
    if (to.queue)
        vkp_commands_submit(commands, add_use, &to);
    vkp_unlock(&counting->lock);
    return counting->is_sampled && to.queue && to.queue->batch.count;
}

/* A copy whose command buffer the driver is done with, or a new one, or NULL. */
static copy *take_copy(vkp_counting_device *counting, counting_queue *queue)
{
    vkp_gpu_device *gpu = &counting->device->gpu;
    copy *taken = queue->first;
    if (queue->spare) {
        taken = queue->spare;
        queue->spare = taken->next;
    } else if (taken && taken->stage == READ && taken->is_fenced &&
               !gpu->vk.GetFenceStatus(gpu->handle, taken->fence) &&
               !gpu->vk.ResetFences(gpu->handle, 1, &taken->fence)) {
        queue->first = taken->next;
        taken->is_fenced = false;
    } else {
        taken = queue->copy_count < COPIES_MAX ? calloc(1, sizeof *taken) : NULL;
        queue->copy_count += taken != NULL;
    }
    return taken;
}

static void add_barrier(const vkp_gpu_device *gpu, VkCommandBuffer commands, bool is_before)
{
    VkMemoryBarrier barrier = {
        VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = is_before ? VK_ACCESS_MEMORY_WRITE_BIT : VK_ACCESS_TRANSFER_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_HOST_READ_BIT};
    VkPipelineStageFlags all = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    VkPipelineStageFlags transfer = VK_PIPELINE_STAGE_TRANSFER_BIT;
    gpu->vk.CmdPipelineBarrier(commands, is_before ? all : transfer,
                               (is_before ? transfer : all) | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                               &barrier, 0, NULL, 0, NULL);
}

static bool record(vkp_counting_device *counting, counting_queue *queue, copy *into)
{
    vkp_gpu_device *gpu = &counting->device->gpu;
    VkFenceCreateInfo fence_info = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkFence fence;
    if (!into->fence && !gpu->vk.CreateFence(gpu->handle, &fence_info, NULL, &fence))
        into->fence = fence;
    if (!into->commands)
        into->commands = vkp_gpu_allocate_commands(gpu, queue->engine->family, &queue->pool);
    if (!into->fence ||
        !vkp_results_prepare(&into->results, into->word_count, &queue->result_memory, gpu) ||
        !vkp_gpu_begin_commands(gpu, into->commands, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT))
        return false;

    add_barrier(gpu, into->commands, true);
    VkBufferCopy region = {.dstOffset = into->results.first_word * sizeof(uint64_t)};
    VKP_FOR_EACH (probe, into->probes) {
        region.dstOffset += region.size;
        region.srcOffset = (*probe)->first_counter * sizeof(uint64_t);
        region.size = (*probe)->counter_count * sizeof(uint64_t);
        counting->next.CmdCopyBuffer(into->commands, counting->buffer, into->results.buffer, 1,
                                     &region);
    }
    add_barrier(gpu, into->commands, false);
    return gpu->vk.EndCommandBuffer(into->commands) == VK_SUCCESS;
}

/* Marks the probes as running on the queue, and lists them in `into`. False unless that worked. */
static bool note_probes(vkp_counting_device *counting, const counting_queue *queue, copy *into)
{
    bool is_listed = into;
    counting->batches++;
    VKP_FOR_EACH (use, queue->batch) {
        VKP_FOR_EACH (part, use->program->parts) {
            vkp_probe *probe = part->probe;
            probe->is_spoiled |= use->is_reused || probe->batch == counting->batches;
            if (probe->batch == counting->batches)
                continue;
            probe->is_mixed |=
                (probe->pending_copies || probe->is_loose) && probe->queue != queue->engine;
            probe->is_spoiled |= probe->is_loose || probe->is_mixed;
            probe->is_stranded |= probe->is_loose && probe->queue != queue->engine;
            probe->batch = counting->batches;
            probe->queue = queue->engine;
            probe->is_loose = true;
            is_listed = is_listed && VKP_PUSH(into->probes, probe);
            if (is_listed)
                into->word_count += probe->counter_count;
        }
    }
    return is_listed;
}

static void plan(counting_queue *queue, copy *planned)
{
    typeof(planned->uses) emptied = planned->uses;
    memcpy(&planned->uses, &queue->batch, sizeof emptied);
    memcpy(&queue->batch, &emptied, sizeof emptied);
    VKP_FOR_EACH (use, planned->uses)
        use->program->references++;
    VKP_FOR_EACH (probe, planned->probes) {
        (*probe)->pending_copies++;
        (*probe)->is_loose = false;
    }
    planned->stage = PLANNED;
    planned->is_kept = vkp_is_active();
    planned->next = NULL;
    *(queue->first ? &queue->last->next : &queue->first) = planned;
    queue->last = planned;
}

static void put_aside(counting_queue *queue, copy *unused)
{
    unused->next = queue->spare;
    queue->spare = unused;
}

VkCommandBuffer vkp_counting_end_batch(vkp_counting_device *counting, vkp_gpu_queue *engine,
                                       bool can_add)
{
    if (!counting)
        return VK_NULL_HANDLE;
    VkCommandBuffer commands = VK_NULL_HANDLE;
    vkp_lock(&counting->lock);
    vkp_copies_collect(counting);
    counting_queue *queue = queue_of(counting, engine);
    if (queue && queue->batch.count) {
        copy *taken = can_add ? take_copy(counting, queue) : NULL;
        if (taken)
            taken->probes.count = taken->word_count = 0;
        if (note_probes(counting, queue, taken) && taken && record(counting, queue, taken)) {
            plan(queue, taken);
            commands = taken->commands;
        } else if (taken) {
            put_aside(queue, taken);
        }
        queue->batch.count = 0;
    }
    vkp_unlock(&counting->lock);
    return commands;
}

static void read_probes(vkp_counting_device *counting, const copy *arrived)
{
    const uint64_t *words = arrived->results.words;
    VKP_FOR_EACH (each, arrived->probes) {
        vkp_probe *probe = *each;
        if (!probe->is_mixed) {
            vkp_probe_see(probe, words, arrived->is_kept);
        } else if (probe->pending_copies == 1 && !probe->is_loose && !probe->is_stranded) {
            vkp_probe_see(probe, counting->counters + probe->first_counter, arrived->is_kept);
            probe->is_mixed = false;
        }
        words += probe->counter_count;
    }
}

/* Lets go of a copy's probes and programs. */
static void retire(vkp_counting_device *counting, copy *done, bool has_arrived)
{
    VKP_FOR_EACH (each, done->probes) {
        vkp_probe *probe = *each;
        probe->pending_copies--;
        probe->is_loose |= !has_arrived;
        if (counting->is_sampled) {
            memset(probe->gained, 0, probe->counter_count * sizeof *probe->gained);
            probe->is_spoiled &= probe->pending_copies || probe->is_loose || probe->is_mixed;
        }
    }
    VKP_FOR_EACH (use, done->uses)
        vkp_program_release(counting, use->program);
    done->uses.count = 0;
    done->stage = READ;
}

static void read_copy(vkp_counting_device *counting, copy *arrived)
{
    read_probes(counting, arrived);
    VKP_FOR_EACH (use, arrived->uses) {
        if (counting->is_sampled && arrived->is_kept)
            vkp_sampling_learn(counting, use->program, use->work, use->executions);
        if (!counting->is_sampled || use->executions)
            vkp_program_list(counting, use->program);
    }
    retire(counting, arrived, true);
}

/* A counter may happen to look like a word that has not arrived, until a later copy shows it. */
static bool has_arrived(const copy *pending)
{
    const copy *later = pending->next;
    return vkp_results_have_arrived(&pending->results, pending->word_count, false) ||
           (later && later->stage == PENDING &&
            vkp_results_have_arrived(&later->results, later->word_count, false));
}

bool vkp_copies_collect(vkp_counting_device *counting)
{
    bool is_pending = false;
    for (counting_queue *queue = counting->queues; queue && counting->counters;
         queue = queue->next) {
        copy *at = queue->first;
        for (; at && (at->stage == READ || (at->stage == PENDING && has_arrived(at)));
             at = at->next) {
            if (at->stage == PENDING)
                read_copy(counting, at);
        }
        is_pending |= at != NULL;
    }
    return is_pending;
}

void vkp_copies_abandon(vkp_counting_device *counting)
{
    for (counting_queue *queue = counting->queues; queue; queue = queue->next) {
        for (copy *at = queue->first; at; at = at->next) {
            if (at->stage != PENDING)
                continue;
            VKP_FOR_EACH (use, at->uses) {
                if (!counting->is_sampled)
                    vkp_program_refuse(use->program, VKP_SPIRV_UNFINISHED);
            }
            retire(counting, at, false);
        }
    }
}

/* Returns the first of the planned copies that are now pending, or NULL. */
static copy *commit(vkp_counting_device *counting, counting_queue *queue, VkResult result)
{
    copy **link = &queue->first, *before = NULL;
    for (; *link && (*link)->stage != PLANNED; link = &before->next)
        before = *link;
    for (copy *at = *link, *next; at; at = next) {
        next = at->next;
        at->stage = PENDING;
        if (result == VK_SUCCESS || result == VK_ERROR_DEVICE_LOST)
            continue;
        /* Any other failure leaves the queue as if nothing had been submitted. */
        retire(counting, at, false);
        put_aside(queue, at);
        *link = NULL;
        queue->last = before;
    }
    return result == VK_SUCCESS ? *link : NULL;
}

void vkp_counting_end_submit(vkp_counting_device *counting, vkp_gpu_queue *engine, VkResult result)
{
    if (!counting)
        return;
    vkp_lock(&counting->lock);
    VKP_STORE(counting->submits, counting->submits + 1);
    counting_queue *queue = queue_of(counting, engine);
    copy *submitted = queue ? commit(counting, queue, result) : NULL;
    bool has_news = submitted || counting->listed;
    vkp_unlock(&counting->lock);

    const vkp_gpu_device *gpu = &counting->device->gpu;
    for (copy *at = submitted; at; at = at->next)
        at->is_fenced = !gpu->vk.QueueSubmit(engine->handle, 0, NULL, at->fence);
    if (has_news)
        vkp_gpu_collect_later();
}

static void destroy_copies(const vkp_counting_device *counting, copy *first)
{
    const vkp_gpu_device *gpu = &counting->device->gpu;
    for (copy *at = first, *next; at; at = next) {
        next = at->next;
        /* The program has waited for its own work, but knows nothing of our fence after it. */
        if (at->is_fenced)
            counting->next.WaitForFences(gpu->handle, 1, &at->fence, true, VKP_SECOND_NS);
        gpu->vk.DestroyFence(gpu->handle, at->fence, NULL);
        free(at->uses.at);
        free(at->probes.at);
        free(at);
    }
}

void vkp_copies_finish(vkp_counting_device *counting)
{
    vkp_gpu_device *gpu = &counting->device->gpu;
    for (counting_queue *queue; (queue = counting->queues);) {
        counting->queues = queue->next;
        destroy_copies(counting, queue->first);
        destroy_copies(counting, queue->spare);
        gpu->vk.DestroyCommandPool(gpu->handle, queue->pool, NULL);
        vkp_result_memory_finish(&queue->result_memory, gpu);
        free(queue->batch.at);
        free(queue);
    }
}
