#include "collectors/gpu/recording.h"

#include "collectors/gpu/own_results.h"
#include "collectors/gpu/resetter.h"
#include "collectors/gpu/sample.h"
#include "profile/names.h"

enum {
    EVENTS_MAX = 1 << 20,
    NAME_BYTES_MAX = 16 << 20
};

vkp_gpu_name vkp_gpu_name_of(const char *text)
{
    text = text ? text : "";
    return (vkp_gpu_name){vkp_hash(text, strlen(text), 0), text};
}

vkp_recording *vkp_recording_create(vkp_gpu_device *device)
{
    vkp_recording *recording = malloc(sizeof *recording);
    if (recording)
        *recording = (vkp_recording){.device = device, .references = 1};
    return recording;
}

static void drop_references(vkp_recording *recording)
{
    VKP_FOR_EACH (event, recording->events) {
        if (event->kind == VKP_EVENT_EXECUTE)
            vkp_recording_release(event->recording);
        else if (event->kind == VKP_EVENT_BEGIN && event->detail == VKP_SECTION_SAMPLE)
            vkp_gpu_sample_drop_piece(event->sample, event->number);
    }
}

void vkp_recording_clear(vkp_recording *recording)
{
    if (recording->holds_references)
        drop_references(recording);
    if (recording->resetter)
        vkp_resetter_return(recording->resetter);

    vkp_recording cleared = {.device = recording->device,
                             .references = 1,
                             .own = recording->own,
                             .events = {recording->events.at, 0, recording->events.capacity},
                             .names = {recording->names.at, 0, recording->names.capacity},
                             .ranges = {recording->ranges.at, 0, recording->ranges.capacity}};
    for (int kind = 0; kind < VKP_QUERY_KINDS; kind++) {
        uint32_t kept = (recording->used_queries[kind] + VKP_CHUNK_QUERIES - 1) / VKP_CHUNK_QUERIES;
        cleared.chunks[kind] = recording->chunks[kind];
        /* Backwards, so that they are lent in their old order, and neighbours are copied as one. */
        for (uint32_t *count = &cleared.chunks[kind].count; *count > kept;)
            vkp_queries_return(recording->device, kind, cleared.chunks[kind].at[--*count]);
    }
    *recording = cleared;
}

void vkp_recording_release(vkp_recording *recording)
{
    if (!recording || __atomic_sub_fetch(&recording->references, 1, __ATOMIC_ACQ_REL))
        return;
    memset(recording->used_queries, 0, sizeof recording->used_queries);
    vkp_recording_clear(recording);
    if (recording->own)
        vkp_own_results_return(recording->own);
    for (int kind = 0; kind < VKP_QUERY_KINDS; kind++)
        free(recording->chunks[kind].at);
    free(recording->events.at);
    free(recording->names.at);
    free(recording->ranges.at);
    free(recording);
}

bool vkp_recording_add(vkp_recording *recording, vkp_gpu_event event)
{
    if (recording->events.count == EVENTS_MAX || !VKP_PUSH(recording->events, event)) {
        recording->incomplete = true;
        return false;
    }
    recording->has_sections |= event.kind == VKP_EVENT_BEGIN || event.kind == VKP_EVENT_END;
    return true;
}

void vkp_recording_begin(vkp_recording *recording, vkp_section_kind kind, vkp_gpu_name name)
{
    struct vkp_recent_name *recent = &recording->recent_names[name.hash % 8];
    if (recent->hash != name.hash) {
        uint32_t offset = recording->names.count;
        size_t length = strlen(name.text);
        if (offset + length >= NAME_BYTES_MAX || !VKP_RESERVE(recording->names, length + 1)) {
            recording->incomplete = true;
            return;
        }
        *(char *)mempcpy(&recording->names.at[offset], name.text, length) = '\0';
        recording->names.count += length + 1;
        *recent = (struct vkp_recent_name){name.hash, offset};
    }
    vkp_recording_add(
        recording, (vkp_gpu_event){VKP_EVENT_BEGIN, kind, recent->offset, .name_hash = name.hash});
}

void vkp_recording_end(vkp_recording *recording, vkp_section_kind kind)
{
    vkp_recording_add(recording, (vkp_gpu_event){.kind = VKP_EVENT_END, .detail = kind});
}

static bool adjoins(const vkp_query_range *range, const vkp_query_range *next)
{
    return range->pool == next->pool && range->first + range->count == next->first;
}

static bool add_range(vkp_recording *recording, vkp_query_range range)
{
    typeof(&recording->ranges) ranges = &recording->ranges;
    range.first_word = recording->word_count;
    if (ranges->count > recording->closed_ranges && adjoins(&ranges->at[ranges->count - 1], &range))
        ranges->at[ranges->count - 1].count += range.count;
    else if (!VKP_PUSH(*ranges, range))
        return false;
    recording->word_count += range.count * range.query_words;
    return true;
}

void vkp_recording_execute(vkp_recording *recording, vkp_recording *executed)
{
    if (vkp_recording_add(recording, (vkp_gpu_event){VKP_EVENT_EXECUTE, 0, recording->word_count,
                                                     .recording = executed})) {
        __atomic_add_fetch(&executed->references, 1, __ATOMIC_RELAXED);
        recording->holds_references = true;
    }
    VKP_FOR_EACH (range, executed->ranges)
        recording->incomplete |= !add_range(recording, *range);
    for (int i = 0; i < VKP_COMMAND_COUNT; i++)
        recording->commands[i] += executed->commands[i];
    recording->wanted_stamps += executed->wanted_stamps;
    recording->incomplete |= executed->incomplete;
    recording->has_sections |= executed->has_sections;
    recording->has_marks |= executed->has_marks;
    recording->is_blitting |= executed->is_blitting;
    if (executed->has_work) {
        recording->resumes |= executed->resumes && !recording->has_work;
        recording->suspends = executed->suspends;
        recording->ends_stamped = executed->ends_stamped;
        recording->spares_last_stamp = executed->spares_last_stamp;
        recording->has_work = true;
    }
}

vkp_query vkp_recording_next_query(vkp_recording *recording, vkp_query_kind kind)
{
    uint32_t used = recording->used_queries[kind];
    typeof(&recording->chunks[0]) chunks = &recording->chunks[kind];
    if (used / VKP_CHUNK_QUERIES == chunks->count) {
        vkp_chunk *chunk =
            VKP_RESERVE(*chunks, 1) ? vkp_queries_borrow(recording->device, kind) : NULL;
        if (!chunk)
            return (vkp_query){0};
        chunks->at[chunks->count++] = chunk;
    }
    vkp_query query = chunks->at[used / VKP_CHUNK_QUERIES]->first;
    query.index += used % VKP_CHUNK_QUERIES;
    return query;
}

vkp_query vkp_recording_take_query(vkp_recording *recording, vkp_query_kind kind)
{
    uint32_t word = recording->word_count;
    vkp_query query = vkp_recording_next_query(recording, kind);
    if (!query.pool || !add_range(recording, (vkp_query_range){query.pool, query.index, 1,
                                                               vkp_query_words(kind), 0}))
        return (vkp_query){0};
    recording->used_queries[kind]++;
    vkp_gpu_event_kind event = kind == VKP_QUERY_STAMP ? VKP_EVENT_STAMP : VKP_EVENT_STATISTICS;
    vkp_recording_add(recording, (vkp_gpu_event){.kind = event, .detail = kind, .number = word});
    return query;
}
