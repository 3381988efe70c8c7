#include "profile/view.h"

#include "profile/names.h"

#include <sys/param.h>

const void *vkp_view_follow(vkp_view *view, uint32_t offset, size_t bytes, size_t *end)
{
    if (!offset)
        return NULL;
    const void *record = vkp_view_at(view, offset < *end ? 0 : offset, bytes);
    *end = offset + bytes;
    return record;
}

bool vkp_view_check(vkp_view *view, size_t file_bytes)
{
    const vkp_segment_header *header = view->header;
    if (file_bytes >= sizeof header->magic && header->magic != VKP_SEGMENT_MAGIC)
        view->rejection = VKP_REJECTED_FOREIGN;
    else if (file_bytes >= offsetof(vkp_segment_header, id) &&
             header->version != VKP_SEGMENT_VERSION)
        view->rejection = VKP_REJECTED_OTHER_VERSION;
    else if (file_bytes < sizeof *header || VKP_LOAD(header->used_bytes) > file_bytes)
        view->rejection = VKP_REJECTED_TRUNCATED;
    else
        view->rejection = VKP_ACCEPTED;
    return view->rejection == VKP_ACCEPTED;
}

uint64_t vkp_view_active_ns(vkp_view *view)
{
    uint64_t latest_ns = VKP_LOAD(view->header->active_ns);
    size_t end = 0;
    VKP_FOR_EACH_TRACK (track, view, end) {
        vkp_sample last;
        if (vkp_view_copy_samples(view, track, VKP_LOAD(track->head), 1, &last))
            latest_ns = MAX(latest_ns, last.end_ns);
    }
    return latest_ns;
}

uint64_t vkp_view_active_unix_ns(vkp_view *view)
{
    return view->header->started_unix_ns + (vkp_view_active_ns(view) - view->header->started_ns);
}

uint32_t vkp_view_copy_samples(vkp_view *view, const vkp_track_record *track, uint64_t end,
                               uint32_t count, vkp_sample *samples)
{
    /* After the head, so it has every sample before `end`, even if it has just been lengthened. */
    uint64_t place = VKP_LOAD(track->ring), length = place >> 32;
    bool is_length = length == VKP_FIRST_RING_SAMPLES || length == VKP_LONG_RING_SAMPLES;
    const vkp_sample *ring =
        vkp_view_at(view, is_length ? (uint32_t)place : 0, length * sizeof *ring);
    count = ring ? (uint32_t)MIN(count, MIN(end, length)) : 0;
    for (uint32_t i = 0; i < count; i++) {
        const vkp_sample *sample = &ring[(end - count + i) & (length - 1)];
        samples[i] = (vkp_sample){VKP_LOAD(sample->place), VKP_LOAD(sample->end_ns),
                                  VKP_LOAD(sample->duration_ns), VKP_LOAD(sample->self_ns)};
        if (!(uint32_t)samples[i].place || samples[i].duration_ns > INT64_MAX) {
            view->rejection = VKP_REJECTED_CORRUPT;
            return 0;
        }
    }
    /* The writer may also be in the middle of the sample at the head. */
    uint64_t later = VKP_LOAD(track->head) - end;
    uint32_t intact = later < length ? (uint32_t)MIN(count, length - 1 - later) : 0;
    memmove(samples, samples + (count - intact), intact * sizeof *samples);
    return intact;
}

const char *vkp_track_name(const vkp_track_record *track, vkp_arena *arena)
{
    uint64_t raw[VKP_THREAD_NAME_WORDS + 1] = {0};
    for (int i = 0; i < VKP_THREAD_NAME_WORDS; i++)
        raw[i] = VKP_LOAD(track->name[i]);
    vkp_name name;
    vkp_name_spell(&name, (const char *)raw, false);
    return vkp_arena_copy(arena, name.text, name.length);
}
