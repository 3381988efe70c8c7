#include "collectors/gpu/own_results.h"

/* How many batches of one command buffer must follow a longer one, before primaries try again. */
#define LONE_BATCHES 64

/* One for each family, since a buffer belongs to one. The device's lock guards it. */
typedef struct vkp_own_memory {
    vkp_result_memory pages;
    vkp_own_results *spares;
} vkp_own_memory;

bool vkp_own_results_suit(const vkp_recording *recording, uint32_t family)
{
    const vkp_gpu_device *device = recording->device;
    return !device->statistics && !vkp_gpu_codes_video(device, family) &&
           !VKP_LOAD(device->families.at[family].lone_batches_due) &&
           recording->chunks[VKP_QUERY_STAMP].count <= 1;
}

bool vkp_own_results_open(vkp_recording *recording, VkCommandBuffer commands)
{
    if (recording->word_count)
        return false;
    vkp_query first = vkp_recording_next_query(recording, VKP_QUERY_STAMP);
    if (first.pool)
        recording->device->vk.CmdResetQueryPool(commands, first.pool, first.index,
                                                VKP_CHUNK_QUERIES);
    return first.pool;
}

static vkp_own_results *borrow(vkp_gpu_device *device, vkp_own_memory *memory)
{
    vkp_own_results *own = memory->spares;
    if (own) {
        memory->spares = own->next;
    } else if ((own = calloc(1, sizeof *own))) {
        own->memory = memory;
        if (!vkp_results_prepare(&own->results, VKP_CHUNK_QUERIES, &memory->pages, device)) {
            free(own);
            return NULL;
        }
    }
    return own;
}

void vkp_own_results_close(vkp_recording *recording, VkCommandBuffer commands, uint32_t family,
                           bool simultaneous)
{
    vkp_gpu_device *device = recording->device;
    if (recording->word_count > VKP_CHUNK_QUERIES ||
        recording->word_count != recording->used_queries[VKP_QUERY_STAMP])
        return;
    recording->starts_itself = true;
    if (simultaneous)
        return;
    if (!recording->own) {
        pthread_mutex_lock(&device->lock);
        vkp_own_memory **memory = &device->families.at[family].own_memory;
        if (*memory || (*memory = calloc(1, sizeof **memory)))
            recording->own = borrow(device, *memory);
        pthread_mutex_unlock(&device->lock);
    }
    if (!recording->own)
        return;
    vkp_results_copy(&recording->own->results, recording, commands, 0, recording->ranges.count);
    vkp_results_show_to_host(&recording->own->results, device, commands);
    recording->times_itself = true;
}

/*
 * The coming execution overwrites the last one's results, so those are collected first. They are
 * missing only if the driver lost them, or the program did not wait. The place is then given up,
 * and collecting once more sees out any thread that is reading it.
 */
static void vacate(vkp_recording *recording)
{
    if (VKP_LOAD(recording->references) == 1 || VKP_LOAD(recording->own_is_stale))
        return;
    vkp_gpu_collect(recording->device);
    if (VKP_LOAD(recording->references) == 1)
        return;
    VKP_STORE(recording->own_is_stale, true);
    vkp_gpu_collect(recording->device);
}

vkp_results *vkp_own_results_claim(vkp_gpu_device *device, uint32_t family,
                                   vkp_recording *const *recordings, uint32_t count)
{
    if (!vkp_gpu_can_time(device, family))
        return NULL;
    uint32_t *due = &device->families.at[family].lone_batches_due, was_due = VKP_LOAD(*due);
    if (count > 1 || was_due)
        VKP_STORE(*due, count > 1 ? LONE_BATCHES : was_due - 1);
    for (uint32_t i = 0; i < count; i++) {
        if (recordings[i] && recordings[i]->times_itself)
            vacate(recordings[i]);
    }
    vkp_recording *lone = count == 1 ? recordings[0] : NULL;
    return lone && lone->times_itself && !VKP_LOAD(lone->own_is_stale) ? &lone->own->results : NULL;
}

void vkp_own_results_return(vkp_gpu_device *device, vkp_own_results *own)
{
    pthread_mutex_lock(&device->lock);
    own->next = own->memory->spares;
    own->memory->spares = own;
    pthread_mutex_unlock(&device->lock);
}

void vkp_own_results_finish(vkp_gpu_device *device)
{
    VKP_FOR_EACH (family, device->families) {
        vkp_own_memory *memory = family->own_memory;
        if (!memory)
            continue;
        for (vkp_own_results *own; (own = memory->spares); free(own))
            memory->spares = own->next;
        vkp_result_memory_finish(&memory->pages, device);
        free(memory);
    }
}
