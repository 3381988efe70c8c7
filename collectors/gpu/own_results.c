#include "collectors/gpu/own_results.h"

/* How many batches of one command buffer must follow a longer one, before primaries try again. */
#define LONE_BATCHES 64

/* A primary that finds every page full leaves the copy to the batch. */
#define PAGE_PLACES 512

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

/* Of two threads that make the same page, the slower destroys its own. */
static const vkp_result_page *page_at(vkp_gpu_device *device, vkp_result_page **place)
{
    vkp_result_page *known = VKP_LOAD(*place), *made;
    if (!known && (made = vkp_result_page_create(device, PAGE_PLACES * VKP_CHUNK_QUERIES)) &&
        !VKP_REPLACE(*place, known, made))
        vkp_result_page_destroy(made, device);
    return VKP_LOAD(*place);
}

static vkp_own_results *borrow(vkp_gpu_device *device, vkp_gpu_family *family)
{
    vkp_own_results *own =
        vkp_stock_take(&family->own_results, sizeof *own, VKP_OWN_PAGES_MAX * PAGE_PLACES);
    if (!own)
        return NULL;
    uint32_t number = own->stocked.number;
    const vkp_result_page *page = page_at(device, &family->own_pages[number / PAGE_PLACES]);
    own->stock = &family->own_results;
    if (!page) {
        vkp_own_results_return(own);
        return NULL;
    }
    own->results =
        vkp_result_page_part(page, number % PAGE_PLACES * VKP_CHUNK_QUERIES, VKP_CHUNK_QUERIES);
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
    if (!recording->own)
        recording->own = borrow(device, &device->families.at[family]);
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

void vkp_own_results_return(vkp_own_results *own)
{
    vkp_stock_return(own->stock, own);
}

void vkp_own_results_finish(vkp_gpu_device *device)
{
    VKP_FOR_EACH (family, device->families) {
        vkp_stock_finish(&family->own_results, NULL, NULL);
        for (int i = 0; i < VKP_OWN_PAGES_MAX; i++)
            vkp_result_page_destroy(family->own_pages[i], device);
    }
}
