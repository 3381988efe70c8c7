/* Reads what a segment keeps of the last moments: the rings' samples, and the log of frames. */
#include "profile/names.h"
#include "profile/view.h"

#include <stdlib.h>
#include <sys/param.h>

/* NULL if the record was made after the nodes were read. */
static const vkp_node *node_at(vkp_view *view, const vkp_node_index *index, uint32_t offset)
{
    const vkp_node_record *record = vkp_view_at(view, offset, sizeof *record);
    uint32_t position = record ? VKP_LOAD(record->index) : UINT32_MAX;
    return position < index->count ? index->nodes[position] : NULL;
}

/* NULL if it has no events. */
static vkp_lane *make_lane(vkp_view *view, const vkp_node_index *index, const vkp_sample *samples,
                           uint32_t count, vkp_arena *arena)
{
    vkp_lane *lane =
        count ? vkp_arena_allocate(arena, sizeof *lane + count * sizeof(vkp_event)) : NULL;
    if (!lane)
        return NULL;
    vkp_event *events = (vkp_event *)(lane + 1);
    for (uint32_t i = 0; i < count; i++) {
        const vkp_cell *cell = vkp_view_at(view, (uint32_t)samples[i].place, sizeof *cell);
        const vkp_node *node = cell ? node_at(view, index, cell->node) : NULL;
        if (node)
            events[lane->event_count++] =
                (vkp_event){node, samples[i].end_ns, samples[i].duration_ns};
    }
    lane->events = events;
    return lane;
}

void vkp_view_read_lanes(vkp_view *view, const vkp_node_index *index, vkp_profile_process *process,
                         vkp_arena *arena)
{
    vkp_sample *samples = malloc(VKP_LONG_RING_SAMPLES * sizeof *samples);
    if (!samples) {
        arena->failed = true;
        return;
    }
    vkp_lane **link = &process->lanes;
    uint32_t long_rings = 0;
    size_t end = 0;
    VKP_FOR_EACH_TRACK (track, view, end) {
        uint64_t adopted = VKP_LOAD(track->marks[VKP_MARK_ADOPTED]), head = VKP_LOAD(track->head);
        uint32_t most =
            long_rings < VKP_LONG_RINGS_MAX ? VKP_LONG_RING_SAMPLES : VKP_FIRST_RING_SAMPLES;
        uint32_t count = vkp_view_copy_samples(view, track, head, most, samples);
        uint32_t own = (uint32_t)MIN(count, head - adopted);
        long_rings += count > VKP_FIRST_RING_SAMPLES;
        if ((*link = make_lane(view, index, samples, count - own, arena))) {
            (*link)->name = VKP_NAME_ENDED_THREADS;
            link = &(*link)->next;
        }
        if ((*link = make_lane(view, index, samples + (count - own), own, arena))) {
            (*link)->name = vkp_track_name(track, arena);
            (*link)->thread_id = VKP_LOAD(track->thread_id);
            link = &(*link)->next;
        }
    }
    free(samples);
}

static void read_recent_frames(const vkp_frame_log *log, vkp_profile_process *process,
                               vkp_arena *arena)
{
    uint64_t end = VKP_LOAD(log->count), count = MIN(end, VKP_RECENT_FRAMES);
    uint64_t *durations_ns = vkp_arena_allocate(arena, count * sizeof *durations_ns);
    if (!durations_ns)
        return;
    for (uint64_t i = 0; i < count; i++)
        durations_ns[i] = VKP_LOAD(log->durations_ns[(end - count + i) % VKP_RECENT_FRAMES]);
    uint64_t later = VKP_LOAD(log->count) - end;
    uint64_t intact = later < VKP_RECENT_FRAMES ? MIN(count, VKP_RECENT_FRAMES - 1 - later) : 0;
    process->frame_count = end;
    process->recent_frames_ns = durations_ns + (count - intact);
    process->recent_frame_count = (uint32_t)intact;
}

/* Sections may have been cut off at the frame's ends, which only their totals show exactly. */
static uint64_t derive_self_times(vkp_node *section)
{
    uint64_t children_ns = 0;
    VKP_FOR_EACH_CHILD (child, section)
        children_ns += derive_self_times(child);
    vkp_timing *timing = section->timing;
    if (timing)
        timing->self_ns = timing->total_ns - MIN(children_ns, timing->total_ns);
    return timing ? timing->total_ns : children_ns;
}

/* False if the record is empty, or changed meanwhile. */
static bool read_slow_frame(vkp_view *view, const vkp_node_index *index,
                            const vkp_slow_frame_record *record, vkp_slow_frame *frame)
{
    const vkp_segment_header *header = view->header;
    uint64_t version = VKP_LOAD(record->version);
    frame->number = VKP_LOAD(record->number);
    frame->end_unix_ns = header->started_unix_ns + (VKP_LOAD(record->end_ns) - header->started_ns);
    frame->duration_ns = VKP_LOAD(record->duration_ns);
    frame->complete = VKP_LOAD(record->complete);
    uint32_t offset = VKP_LOAD(record->rows), count = VKP_LOAD(record->row_count);
    if (!version || version & 1 || VKP_LOAD(record->version) != version ||
        frame->number < VKP_LOAD(header->frames.first_frame))
        return false;

    const vkp_slow_row *rows = count ? vkp_view_at(view, offset, count * sizeof *rows) : NULL;
    for (uint32_t i = 0; rows && i < MIN(count, VKP_SLOW_FRAME_ROWS_MAX); i++) {
        const vkp_node *node = node_at(view, index, (uint32_t)VKP_LOAD(rows[i].node));
        vkp_node *own = node ? vkp_tree_counterpart(frame->tree, node) : NULL;
        if (!own)
            return false;
        vkp_timing timing = {.calls = VKP_LOAD(rows[i].calls),
                             .total_ns = VKP_LOAD(rows[i].total_ns),
                             .self_ns = VKP_LOAD(rows[i].self_ns)};
        vkp_tree_add_timing(frame->tree, own, &timing);
    }
    derive_self_times(&frame->tree->roots[VKP_FAMILY_CPU_SECTION]);
    return VKP_LOAD(record->version) == version;
}

void vkp_view_read_frames(vkp_view *view, const vkp_node_index *index, vkp_profile_process *process,
                          vkp_arena *arena)
{
    uint32_t offset = VKP_LOAD(view->header->frame_log);
    const vkp_frame_log *log = offset ? vkp_view_at(view, offset, sizeof *log) : NULL;
    if (!log)
        return;
    read_recent_frames(log, process, arena);
    for (int i = 0; i < VKP_SLOW_FRAMES && !arena->failed; i++) {
        vkp_slow_frame *frame = vkp_arena_allocate(arena, sizeof *frame);
        if (!frame || !(frame->tree = vkp_tree_create())) {
            arena->failed = true;
            return;
        }
        bool is_whole = read_slow_frame(view, index, &log->slow[i], frame);
        arena->failed |= frame->tree->arena.failed;
        if (!is_whole) {
            vkp_tree_destroy(frame->tree);
            continue;
        }
        vkp_slow_frame **link = &process->slow_frames;
        while (*link && (*link)->duration_ns >= frame->duration_ns)
            link = &(*link)->next;
        frame->next = *link;
        *link = frame;
    }
}
