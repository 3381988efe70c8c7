#include "profile/view.h"

#include <sys/param.h>

enum {
    /* A writer changes a cell only while it folds, so a second try nearly always succeeds. */
    TRIES = 2000
};

typedef struct tally {
    uint64_t calls, total_ns;
} tally;

/*
 * The sum of a window's closed epochs, kept from one try to the next. A long history takes longer
 * to add up than a busy section leaves its cell alone.
 */
typedef struct closed_sum {
    struct closed_range {
        uint64_t history, target_epoch, first, end;
    } range;
    tally sum;
} closed_sum;

typedef struct reading {
    vkp_view *view;
    const vkp_cell *cell;
    const vkp_cell_query *query;
    uint64_t *buckets;
    uint32_t first, end; /* the range of `buckets` that has been set */
    uint64_t calls;      /* what the cell has folded, since its start */
    struct vkp_totals totals;
    const vkp_pending_sample *unfolded;
    closed_sum *closed;
    bool torn;
} reading;

static void cover(reading *state, uint32_t first, uint32_t end)
{
    if (state->first == state->end)
        state->first = state->end = first;
    while (state->first > first)
        state->buckets[--state->first] = 0;
    while (state->end < end)
        state->buckets[state->end++] = 0;
}

/* Two words in one load, each of them whole. C has no atomic pair to tell the sanitiser so. */
__attribute__((no_sanitize("thread"))) static inline vkp_word_pair load_pair(const void *words)
{
    return *(const volatile vkp_word_pair *)words;
}

/* Puts such loads before all later ones, which check that nothing has changed. */
__attribute__((no_sanitize("thread"))) static inline void finish_pairs(void)
{
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
}

/* Copies the page to the buckets, or takes it from them. Returns its sum. */
static inline uint64_t use_page(reading *state, uint32_t index, const vkp_page *page, bool subtract)
{
    uint32_t first = index * VKP_PAGE_BUCKETS, end = first + VKP_PAGE_BUCKETS;
    cover(state, first, subtract ? end : first);
    state->end = MAX(state->end, end);
    vkp_word_pair *buckets = (vkp_word_pair *)(state->buckets + first), sums = {0};
#pragma GCC unroll 8
    for (uint32_t i = 0; i < VKP_PAGE_BUCKETS / 2; i++) {
        vkp_word_pair counts = load_pair(&page->buckets[2 * i]);
        if (subtract)
            buckets[i] -= counts;
        else
            buckets[i] = counts;
        sums += counts;
    }
    return sums[0] + sums[1];
}

/* The same by octaves. A page's first bucket ends one, and its last seven begin the third. */
static inline uint64_t use_page_by_octave(reading *state, uint32_t index, const vkp_page *page,
                                          bool subtract)
{
    vkp_word_pair two[VKP_PAGE_BUCKETS / 2];
#pragma GCC unroll 8
    for (uint32_t i = 0; i < VKP_PAGE_BUCKETS / 2; i++)
        two[i] = load_pair(&page->buckets[2 * i]);
    vkp_word_pair low = two[1] + two[2] + two[3], high = two[5] + two[6] + two[7];
    uint64_t sums[3] = {two[0][0], two[0][1] + low[0] + low[1] + two[4][0],
                        two[4][1] + high[0] + high[1]};
    cover(state, 2 * index, 2 * index + 3);
#pragma GCC unroll 3
    for (uint32_t i = 0; i < 3; i++)
        state->buckets[2 * index + i] += subtract ? -sums[i] : sums[i];
    return sums[0] + sums[1] + sums[2];
}

/* The same for a table of pages, most of whose places are empty. */
static inline uint64_t use_pages(reading *state, const uint32_t pages[VKP_PAGE_COUNT],
                                 bool subtract)
{
    uint64_t sum = 0;
    for (uint32_t four = 0; four < VKP_PAGE_COUNT; four += 4) {
        vkp_word_pair any = load_pair(&pages[four]);
        for (uint32_t i = four; any[0] | any[1] && i < four + 4; i++) {
            uint32_t offset = VKP_LOAD(pages[i]);
            const vkp_page *page = offset ? vkp_view_at(state->view, offset, sizeof *page) : NULL;
            if (page)
                sum += state->query->is_coarse ? use_page_by_octave(state, i, page, subtract)
                                               : use_page(state, i, page, subtract);
        }
    }
    finish_pairs();
    return sum;
}

static void read_folded(reading *state, vkp_timing *timing)
{
    const vkp_cell *cell = state->cell;
    state->first = state->end = 0;
    state->calls = use_pages(state, cell->pages, false);
    const struct vkp_totals *totals = &cell->totals[state->calls & 1];
    state->totals = (struct vkp_totals){VKP_LOAD(totals->total_ns), VKP_LOAD(totals->self_ns),
                                        .through = VKP_LOAD(totals->through)};
    /* One by one, since clearing it all first costs more than the rest of this function. */
    timing->calls = state->calls;
    timing->total_ns = state->totals.total_ns;
    timing->self_ns = state->totals.self_ns;
    timing->min_ns = VKP_LOAD(cell->min_ns);
    timing->max_ns = VKP_LOAD(cell->max_ns);
    timing->last_ns = VKP_LOAD(cell->last_ns);
    timing->last_end_ns = VKP_LOAD(cell->last_end_ns);
    timing->window = (vkp_window){0};
    state->unfolded = state->query->pending;
    while (state->unfolded && state->unfolded->index < state->totals.through)
        state->unfolded = state->unfolded->next;
}

/* Takes away what was folded before a mark. False if the writer had no room to note that. */
static bool subtract_mark(reading *state, vkp_mark_kind kind, vkp_timing *timing)
{
    uint64_t index = state->query->track->marks[kind];
    if (state->totals.through <= index) {
        *timing = (vkp_timing){
            .min_ns = UINT64_MAX, .last_ns = timing->last_ns, .last_end_ns = timing->last_end_ns};
        state->first = state->end = 0;
        return true;
    }
    if (VKP_LOAD(state->cell->first_index) >= index)
        return true;

    uint32_t offset = VKP_LOAD(state->cell->marks[kind]);
    const vkp_mark_record *mark = offset ? vkp_view_at(state->view, offset, sizeof *mark) : NULL;
    uint64_t taken_at = mark ? VKP_LOAD(mark->index) : 0;
    if (!mark || taken_at < index)
        return false;
    timing->calls -= use_pages(state, mark->pages, true);
    timing->total_ns -= VKP_LOAD(mark->total_ns);
    timing->self_ns -= VKP_LOAD(mark->self_ns);
    timing->min_ns = VKP_LOAD(mark->min_ns);
    timing->max_ns = VKP_LOAD(mark->max_ns);
    state->torn |= VKP_LOAD(mark->index) != taken_at;
    return true;
}

static void add_unfolded(reading *state, uint64_t from_index, vkp_timing *timing)
{
    for (const vkp_pending_sample *at = state->unfolded; at; at = at->next) {
        const vkp_sample *sample = &at->sample;
        timing->last_ns = sample->duration_ns;
        timing->last_end_ns = sample->end_ns;
        if (at->index < from_index)
            continue;
        uint32_t bucket = vkp_bucket_of(sample->duration_ns);
        if (state->query->is_coarse)
            bucket = vkp_octave_of(bucket);
        cover(state, bucket, bucket + 1);
        state->buckets[bucket]++;
        timing->calls++;
        timing->total_ns += sample->duration_ns;
        timing->self_ns += sample->self_ns;
        timing->min_ns = MIN(timing->min_ns, sample->duration_ns);
        timing->max_ns = MAX(timing->max_ns, sample->duration_ns);
    }
}

/* The numbers from the cell's start, or from a mark. False if they are not known. */
static bool read_counters(reading *state, bool since_reset, bool this_thread, vkp_timing *timing)
{
    const uint64_t *marks = state->query->track->marks;
    vkp_mark_kind kind = VKP_MARK_RESET;
    if (this_thread && (!since_reset || marks[VKP_MARK_ADOPTED] > marks[VKP_MARK_RESET]))
        kind = VKP_MARK_ADOPTED;
    uint64_t from_index = since_reset || this_thread ? marks[kind] : 0;

    read_folded(state, timing);
    if (from_index && !subtract_mark(state, kind, timing))
        return false;
    add_unfolded(state, from_index, timing);
    return true;
}

static struct vkp_open_epoch open_epoch_of(const reading *state, const vkp_window_record *window)
{
    const struct vkp_open_epoch *open = &window->open[VKP_LOAD(window->rolls) & 1];
    return (struct vkp_open_epoch){VKP_LOAD(open->epoch), state->calls - VKP_LOAD(open->calls),
                                   state->totals.total_ns - VKP_LOAD(open->total_ns)};
}

static bool epoch_is_within(uint64_t epoch, uint64_t first, uint64_t end)
{
    return epoch & 1 && epoch / 2 >= first && epoch / 2 < end;
}

static void add_history(tally *sum, const uint64_t *entries, uint64_t count)
{
    /* Times under 134 ms have no shift, and can be added without being unpacked. */
    uint64_t start = count && (uintptr_t)entries % sizeof(vkp_word_pair),
             end = count - (count - start) % 2;
    vkp_word_pair packed = {start ? VKP_LOAD(entries[0]) : 0,
                            end < count ? VKP_LOAD(entries[end]) : 0};
    vkp_word_pair high = packed >> 32, any = packed;
#pragma GCC unroll 4
    for (uint64_t i = start; i < end; i += 2) {
        vkp_word_pair two = load_pair(&entries[i]);
        packed += two;
        high += two >> 32;
        any |= two;
    }
    finish_pairs();
    uint64_t calls = high[0] + high[1], total_ns = packed[0] + packed[1] - (calls << 32);
    if ((uint32_t)(any[0] | any[1]) >> 27) {
        total_ns = 0;
        for (uint64_t i = 0; i < count; i++)
            total_ns += vkp_history_ns(VKP_LOAD(entries[i]));
    }
    *sum = (tally){sum->calls + calls, sum->total_ns + total_ns};
}

static tally sum_history(vkp_view *view, struct closed_range range)
{
    tally sum = {0};
    uint32_t length = (uint32_t)(range.history >> 32);
    const uint64_t *history = vkp_view_at(view, (uint32_t)range.history, length * sizeof *history);
    if (!history)
        return sum;
    uint64_t count = MIN(range.end - range.first, length), slot = range.end % length;
    if (count == length)
        slot = length;
    uint64_t wrapped = count - MIN(count, slot);
    add_history(&sum, history + slot - (count - wrapped), count - wrapped);
    if (wrapped)
        add_history(&sum, history + length - wrapped, wrapped);
    return sum;
}

/*
 * What the cell has folded in frames or seconds `first` to `end`, which the caller chose when it
 * saw `target_epoch`. False if it is not known.
 */
static bool sum_window(reading *state, const vkp_window_record *window, uint64_t target_epoch,
                       uint64_t first, uint64_t end, tally *sum)
{
    struct vkp_open_epoch open = open_epoch_of(state, window);
    *sum =
        epoch_is_within(open.epoch, first, end) ? (tally){open.calls, open.total_ns} : (tally){0};
    struct closed_range range = {VKP_LOAD(window->history), target_epoch, first, open.epoch / 2};
    if (range.history >> 32 && range.end > first && range.end <= end) {
        closed_sum *closed = state->closed;
        if (!closed->range.history || memcmp(&closed->range, &range, sizeof range) != 0)
            *closed = (closed_sum){range, sum_history(state->view, range)};
        *sum = (tally){sum->calls + closed->sum.calls, sum->total_ns + closed->sum.total_ns};
    }
    state->torn |= VKP_LOAD(window->target_epoch) != target_epoch;
    return range.history != VKP_HISTORY_LOST;
}

static void note_frame(vkp_window *window, uint64_t frame_ns)
{
    window->frame_min_ns = window->frame_max_ns ? MIN(window->frame_min_ns, frame_ns) : frame_ns;
    window->frame_max_ns = MAX(window->frame_max_ns, frame_ns);
}

/* The stored extremes, widened by the frames that have ended but were not rolled yet. */
static void read_frame_extremes(const reading *state, uint64_t first, uint64_t end,
                                vkp_window *window)
{
    const vkp_cell *cell = state->cell;
    if (VKP_LOAD(cell->frame_extremes_since) == first) {
        window->frame_min_ns = VKP_LOAD(cell->frame_min_ns);
        window->frame_max_ns = VKP_LOAD(cell->frame_max_ns);
    }
    struct vkp_open_epoch frame = open_epoch_of(state, &cell->frames);
    for (const vkp_pending_sample *at = state->unfolded;; at = at->next) {
        uint64_t epoch =
            at ? vkp_sample_epoch(at->sample.place, state->query->track->latest_epoch) : 0;
        if (epoch != frame.epoch) {
            if (frame.calls && epoch_is_within(frame.epoch, first, end))
                note_frame(window, frame.total_ns);
            frame = (struct vkp_open_epoch){.epoch = epoch};
        }
        if (!at)
            return;
        frame.calls++;
        frame.total_ns += at->sample.duration_ns;
    }
}

static void read_frame_window(reading *state, vkp_window *window)
{
    const vkp_cell_query *query = state->query;
    const vkp_window_record *record = &state->cell->frames;

    /* A cell that has moved on since the ring was copied is complete up to where it is going. */
    uint64_t target = VKP_LOAD(record->target_epoch), complete = query->track->complete_epoch;
    uint64_t end =
        ((target ^ complete) >> VKP_EPOCH_DOMAIN_SHIFT ? complete : MAX(target, complete)) / 2;
    uint64_t earliest = query->track->first_frame;
    if (query->this_thread)
        earliest = MAX(earliest, query->track->thread_first_frame);
    uint64_t first = MAX(end - MIN(end, query->window_frames), earliest);
    tally sum;
    if (first >= end || !sum_window(state, record, target, first, end, &sum))
        return;

    for (const vkp_pending_sample *at = state->unfolded; at; at = at->next) {
        uint64_t epoch = vkp_sample_epoch(at->sample.place, query->track->latest_epoch);
        if (epoch_is_within(epoch, first, end))
            sum = (tally){sum.calls + 1, sum.total_ns + at->sample.duration_ns};
    }
    window->calls = sum.calls;
    window->total_ns = sum.total_ns;
    if (query->is_coarse)
        return;
    window->frames = (uint32_t)(end - first);
    window->ns_per_frame = (double)sum.total_ns / (double)(end - first);
    window->calls_per_frame = (double)sum.calls / (double)(end - first);
    if (earliest == query->track->first_frame) /* else they may be an earlier thread's */
        read_frame_extremes(state, earliest, end, window);
}

/* `recent` is all that the view has had since the reset, which the window must not reach past. */
static void read_time_window(reading *state, tally recent, vkp_window *window)
{
    const vkp_window_record *record = &state->cell->seconds;
    uint64_t target = VKP_LOAD(record->target_epoch);
    uint64_t end = MAX(vkp_second_epoch(state->query->now_ns), target) / 2 + 1;
    uint64_t first = end - MIN(end, VKP_WINDOW_SECONDS);
    tally sum;
    if (!sum_window(state, record, target, first, end, &sum))
        return;

    for (const vkp_pending_sample *at = state->unfolded; at; at = at->next) {
        if (at->sample.end_ns / VKP_SECOND_NS >= first)
            sum = (tally){sum.calls + 1, sum.total_ns + at->sample.duration_ns};
    }
    if (recent.calls <= sum.calls)
        sum = recent;
    *window = (vkp_window){.calls = sum.calls, .total_ns = sum.total_ns};
}

/* The index of the cell's latest sample, plus one, and whether that was part of a frame. */
static uint64_t latest_sample(const reading *state, bool *in_frame)
{
    const vkp_pending_sample *at = state->unfolded;
    while (at && at->next)
        at = at->next;
    *in_frame = (at ? at->sample.place >> 32 : VKP_LOAD(state->cell->frames.target_epoch)) & 1;
    return at ? at->index + 1 : state->totals.through;
}

static bool read_once(reading *state, vkp_timing *timing)
{
    const vkp_cell_query *query = state->query;
    const vkp_track_copy *track = query->track;
    bool differs = !query->since_reset && track->marks[VKP_MARK_RESET];
    bool has_recent = !differs || read_counters(state, true, query->this_thread, timing);
    tally recent = differs ? (tally){timing->calls, timing->total_ns} : (tally){0};
    uint64_t calls_before = state->calls;
    if (!read_counters(state, query->since_reset, query->this_thread, timing))
        return false;
    if (differs)
        state->torn |= calls_before != state->calls;
    else
        recent = (tally){timing->calls, timing->total_ns};

    bool in_frame;
    uint64_t through = latest_sample(state, &in_frame);
    bool has_frames = track->boundary_ns + VKP_WINDOW_SECONDS * VKP_SECOND_NS > query->now_ns;
    if (query->window_frames && in_frame && has_frames)
        read_frame_window(state, &timing->window);
    else if (query->window_frames && has_recent)
        read_time_window(state, recent, &timing->window);

    return through > MAX(query->since_reset ? track->cleared : 0,
                         query->this_thread ? track->marks[VKP_MARK_ADOPTED] : 0);
}

static void trim(const reading *state, vkp_timing *timing)
{
    uint32_t first = state->first, end = state->end;
    while (first < end && !state->buckets[first])
        first++;
    while (first < end && !state->buckets[end - 1])
        end--;
    timing->histogram = (vkp_histogram){first, end - first, state->buckets + first};
    if (!timing->calls)
        timing->min_ns = timing->max_ns = 0;
}

bool vkp_cell_read(vkp_view *view, const vkp_cell *cell, const vkp_cell_query *query,
                   vkp_timing *timing, uint64_t buckets[VKP_BUCKET_COUNT])
{
    closed_sum closed = {0};
    for (int try = 0; try < TRIES && view->rejection == VKP_ACCEPTED; try++) {
        reading state = {
            .view = view, .cell = cell, .query = query, .buckets = buckets, .closed = &closed};
        uint64_t calls = VKP_LOAD(cell->calls);
        bool shown = read_once(&state, timing);
        if (state.torn || VKP_LOAD(cell->calls) != calls)
            continue;
        if (state.calls - calls > 1)
            view->rejection = VKP_REJECTED_CORRUPT;
        trim(&state, timing);
        return shown && view->rejection == VKP_ACCEPTED;
    }
    if (view->rejection == VKP_ACCEPTED)
        view->rejection = VKP_REJECTED_CHANGING;
    return false;
}
