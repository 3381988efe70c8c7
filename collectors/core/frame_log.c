#include "collectors/core/frame_log.h"

#include "collectors/core/process.h"
#include "profile/view.h"

#include <stdlib.h>
#include <sys/param.h>

#define HALF_LIFE_NS (600 * VKP_SECOND_NS)

enum {
    SECOND_LOOK_FRAMES = 4,
    CHUNK_SAMPLES = 64
};

static struct {
    uint32_t row_capacities[VKP_SLOW_FRAMES];
    uint32_t awaiting_second_look, awaiting_gpu; /* a bit for each slow frame */

    /* The slow frame that the next would replace, as of a time and a reset. */
    uint32_t weakest;
    uint64_t threshold_ns;
    uint64_t chosen_ns;
    uint64_t first_frame;
} state;

static void start_afresh(void)
{
    state = (typeof(state)){0};
}

__attribute__((constructor(101))) static void on_load(void)
{
    vkp_process_at_fork(start_afresh);
}

typedef struct summing {
    vkp_segment *segment;
    vkp_view view;
    const vkp_slow_frame_record *frame;
    vkp_map rows; /* by node */
    vkp_arena arena;
    bool complete;
} summing;

static void add_sample(summing *sum, const vkp_sample *sample, bool is_call)
{
    uint32_t node = ((vkp_cell *)vkp_segment_at(sum->segment, (uint32_t)sample->place))->node;
    const uint32_t *roots = sum->segment->roots;
    if (node == roots[VKP_FAMILY_FRAME] || node == roots[VKP_FAMILY_SECONDARY_FRAME])
        return;
    vkp_slow_row *row = (vkp_slow_row *)(uintptr_t)vkp_map_get(&sum->rows, node);
    if (!row && (!(row = vkp_arena_allocate(&sum->arena, sizeof *row)) ||
                 !vkp_map_put(&sum->rows, node, (uintptr_t)row))) {
        sum->complete = false;
        return;
    }
    *row = (vkp_slow_row){node, row->calls + is_call, row->total_ns + sample->duration_ns,
                          row->self_ns + sample->self_ns};
}

/*
 * These two return false for a sample from before the frame. A thread's may enclose a boundary, so
 * only the part within the frame counts, and it is a call of the frame in which its middle lies.
 */
static bool add_threads_sample(summing *sum, vkp_sample sample)
{
    uint64_t end_ns = sum->frame->end_ns, start_ns = end_ns - sum->frame->duration_ns;
    if (sample.end_ns <= start_ns)
        return false;
    uint64_t middle_ns = sample.end_ns - sample.duration_ns / 2;
    uint64_t from_ns = MAX(sample.end_ns - sample.duration_ns, start_ns);
    if (from_ns < end_ns) {
        sample.duration_ns = MIN(sample.end_ns, end_ns) - from_ns;
        sample.self_ns = MIN(sample.self_ns, sample.duration_ns);
        add_sample(sum, &sample, middle_ns >= start_ns && middle_ns < end_ns);
    }
    return true;
}

static uint64_t epoch_of(const vkp_slow_frame_record *frame)
{
    return 2 * frame->number + 1;
}

/* A queue's belongs to the frame that submitted it. */
static bool add_queues_sample(summing *sum, vkp_sample sample)
{
    int32_t later = (int32_t)((sample.place >> 32) - epoch_of(sum->frame));
    if (!later)
        add_sample(sum, &sample, true);
    return later >= 0;
}

static void add_track(summing *sum, const vkp_track_record *track)
{
    vkp_sample samples[CHUNK_SAMPLES];
    bool is_threads = VKP_LOAD(track->thread_id);
    for (uint64_t end = VKP_LOAD(track->head); end;) {
        uint32_t count = vkp_view_copy_samples(&sum->view, track, end, CHUNK_SAMPLES, samples);
        if (!count) {
            sum->complete = false;
            return;
        }
        for (end -= count; count--;) {
            if (!(is_threads ? add_threads_sample : add_queues_sample)(sum, samples[count]))
                return;
        }
    }
}

static int longest_first(const void *left, const void *right)
{
    const vkp_slow_row *a = (const void *)(uintptr_t)((const vkp_map_entry *)left)->value;
    const vkp_slow_row *b = (const void *)(uintptr_t)((const vkp_map_entry *)right)->value;
    return (a->total_ns < b->total_ns) - (a->total_ns > b->total_ns);
}

/* Moves the rows to the front of the map's entries, the longest first if they are too many. */
static uint32_t line_up_rows(summing *sum)
{
    uint32_t count = 0;
    for (uint32_t i = 0; count < sum->rows.count; i++) {
        if (sum->rows.entries[i].key)
            sum->rows.entries[count++] = sum->rows.entries[i];
    }
    if (count > VKP_SLOW_FRAME_ROWS_MAX)
        qsort(sum->rows.entries, count, sizeof *sum->rows.entries, longest_first);
    return MIN(count, VKP_SLOW_FRAME_ROWS_MAX);
}

static void store(summing *sum, vkp_slow_frame_record *record, uint32_t *capacity)
{
    uint32_t count = line_up_rows(sum), offset = record->rows;
    if (count > *capacity) {
        uint32_t grown = MIN(MAX(count, 2 * *capacity), VKP_SLOW_FRAME_ROWS_MAX);
        if (!(offset = vkp_segment_allocate(sum->segment, grown * sizeof(vkp_slow_row))))
            return;
        *capacity = grown;
    }
    VKP_STORE(record->version, record->version + 1);
    VKP_STORE(record->number, sum->frame->number);
    VKP_STORE(record->end_ns, sum->frame->end_ns);
    VKP_STORE(record->duration_ns, sum->frame->duration_ns);
    VKP_STORE(record->complete, sum->complete && count == sum->rows.count);
    vkp_slow_row *rows = vkp_segment_at(sum->segment, offset);
    for (uint32_t i = 0; i < count; i++) {
        const vkp_slow_row *row = (const void *)(uintptr_t)sum->rows.entries[i].value;
        VKP_STORE(rows[i].node, row->node);
        VKP_STORE(rows[i].calls, MAX(row->calls, 1));
        VKP_STORE(rows[i].total_ns, row->total_ns);
        VKP_STORE(rows[i].self_ns, row->self_ns);
    }
    VKP_STORE(record->rows, offset);
    VKP_STORE(record->row_count, count);
    VKP_STORE(record->version, record->version + 1);
}

static vkp_view view_of(const vkp_segment *segment)
{
    return (vkp_view){.header = segment->header, .mapped_bytes = VKP_SEGMENT_MAX_BYTES};
}

/* The earliest epoch of which a queue has results to come, or UINT64_MAX. */
static uint64_t pending_epoch(const vkp_segment *segment)
{
    vkp_view view = view_of(segment);
    uint64_t earliest = UINT64_MAX;
    size_t end = 0;
    VKP_FOR_EACH_TRACK (track, &view, end) {
        uint64_t epoch = VKP_LOAD(track->pending_epoch);
        earliest = epoch ? MIN(earliest, epoch) : earliest;
    }
    return earliest;
}

/* On a later look, `frame` is the record itself, which stays if the rings have lost too much. */
static void sum_up(vkp_segment *segment, vkp_frame_log *log, uint32_t place,
                   const vkp_slow_frame_record *frame)
{
    /* Asked first, since a queue records its results before it says so. */
    bool awaits_gpu = pending_epoch(segment) <= epoch_of(frame);
    summing sum = {.segment = segment, .view = view_of(segment), .frame = frame, .complete = true};
    size_t end = 0;
    VKP_FOR_EACH_TRACK (track, &sum.view, end)
        add_track(&sum, track);
    bool is_stored = sum.complete || frame != &log->slow[place];
    state.awaiting_gpu &= ~(1u << place);
    state.awaiting_gpu |= (uint32_t)(awaits_gpu && sum.complete) << place;
    sum.complete &= !awaits_gpu;
    if (is_stored)
        store(&sum, &log->slow[place], &state.row_capacities[place]);
    vkp_map_finish(&sum.rows);
    vkp_arena_finish(&sum.arena);
}

static void look_again(vkp_segment *segment, vkp_frame_log *log, uint64_t number)
{
    uint64_t pending = state.awaiting_gpu ? pending_epoch(segment) : 0;
    for (uint32_t left = state.awaiting_second_look | state.awaiting_gpu; left; left &= left - 1) {
        uint32_t place = (uint32_t)__builtin_ctz(left), bit = 1u << place;
        const vkp_slow_frame_record *frame = &log->slow[place];
        bool is_due =
            state.awaiting_second_look & bit && number >= frame->number + SECOND_LOOK_FRAMES;
        if (is_due)
            state.awaiting_second_look &= ~bit;
        if (frame->version && (is_due || (state.awaiting_gpu & bit && pending > epoch_of(frame))))
            sum_up(segment, log, place, frame);
    }
}

static void choose_weakest(const vkp_frame_log *log, uint64_t now_ns, uint64_t first_frame)
{
    state.threshold_ns = UINT64_MAX;
    for (uint32_t i = 0; i < VKP_SLOW_FRAMES; i++) {
        const vkp_slow_frame_record *record = &log->slow[i];
        uint64_t halvings = MIN((now_ns - MIN(record->end_ns, now_ns)) / HALF_LIFE_NS, 63);
        uint64_t weight_ns = record->number < first_frame ? 0 : record->duration_ns >> halvings;
        if (weight_ns < state.threshold_ns) {
            state.threshold_ns = weight_ns;
            state.weakest = i;
        }
    }
    /* With a margin, so that slowly lengthening frames are not all summed up. */
    state.threshold_ns += state.threshold_ns / 8;
    state.chosen_ns = now_ns;
    state.first_frame = first_frame;
}

void vkp_frame_log_add(uint64_t number, uint64_t end_ns, uint64_t duration_ns)
{
    vkp_segment *segment = vkp_process_segment();
    vkp_segment_header *header = segment->header;
    if (!header->frame_log)
        VKP_STORE(header->frame_log, vkp_segment_allocate(segment, sizeof(vkp_frame_log)));
    if (!header->frame_log)
        return;
    vkp_frame_log *log = vkp_segment_at(segment, header->frame_log);
    VKP_STORE(log->durations_ns[log->count % VKP_RECENT_FRAMES], duration_ns);
    VKP_STORE(log->count, log->count + 1);
    look_again(segment, log, number);

    uint64_t first_frame = VKP_LOAD(header->frames.first_frame);
    if (first_frame != state.first_frame || end_ns - state.chosen_ns > VKP_SECOND_NS)
        choose_weakest(log, end_ns, first_frame);
    if (duration_ns <= state.threshold_ns || number < first_frame)
        return;
    vkp_slow_frame_record frame = {.number = number, .end_ns = end_ns, .duration_ns = duration_ns};
    sum_up(segment, log, state.weakest, &frame);
    state.awaiting_second_look |= 1u << state.weakest;
    choose_weakest(log, end_ns, first_frame);
}
