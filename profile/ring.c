#include "profile/ring.h"

#include <sys/param.h>

/* The buckets of the durations that are short enough for a nanosecond of folding to matter. */
static uint8_t short_buckets[4096];

static void fill_short_buckets(void)
{
    for (size_t ns = 0; ns < sizeof short_buckets; ns++)
        short_buckets[ns] = (uint8_t)vkp_bucket_of(ns);
}

void vkp_ring_init(vkp_ring *ring, vkp_segment *segment, uint32_t track)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_short_buckets);
    *ring = (vkp_ring){
        .track = vkp_segment_at(segment, track),
        .samples = vkp_segment_at(segment, track),
        .mask = VKP_FIRST_RING_SAMPLES - 1,
        .frames = &segment->header->frames,
        .segment = segment,
    };
}

/* The page in this slot of a table, made if need be. NULL without room. */
static vkp_page *page_at(vkp_segment *segment, uint32_t *slot)
{
    if (!*slot)
        VKP_STORE(*slot, vkp_segment_allocate(segment, sizeof(vkp_page)));
    return *slot ? vkp_segment_at(segment, *slot) : NULL;
}

bool vkp_ring_prepare(vkp_ring *ring, uint32_t cell, uint64_t duration_ns)
{
    vkp_cell *target = vkp_segment_at(ring->segment, cell);
    return page_at(ring->segment, &target->pages[vkp_bucket_of(duration_ns) / VKP_PAGE_BUCKETS]);
}

bool vkp_ring_stock(vkp_ring *ring)
{
    if (ring->spare_count == VKP_BATCH_SAMPLES)
        return true;
    size_t bytes = (VKP_BATCH_SAMPLES - ring->spare_count) * sizeof(vkp_page);
    uint32_t page = vkp_segment_allocate(ring->segment, bytes);
    for (; page && ring->spare_count < VKP_BATCH_SAMPLES; page += sizeof(vkp_page))
        ring->spare_pages[ring->spare_count++] = page;
    return page;
}

/* Gives the window a history of at least this length, if there is room. */
static void grow_history(vkp_segment *segment, vkp_window_record *window, uint64_t length)
{
    /* It at least doubles, so that a window which grows step by step wastes little. */
    length = MIN(MAX(length, 2 * (window->history >> 32)), VKP_WINDOW_FRAMES_MAX);
    uint32_t offset = vkp_segment_allocate(segment, length * sizeof(uint64_t));
    VKP_STORE(window->history, offset ? length << 32 | offset : VKP_HISTORY_LOST);
}

/* Closes the window's open epoch, which had these calls and time, and opens the next. */
__attribute__((always_inline)) static inline void
roll(vkp_segment *segment, vkp_window_record *window, uint32_t capacity, struct vkp_open_epoch next)
{
    const struct vkp_open_epoch *open = &window->open[window->rolls & 1];
    uint64_t from = open->epoch / 2, passed = next.epoch / 2 - from;
    uint64_t entry =
        open->epoch & 1 && passed <= capacity
            ? vkp_history_pack(next.calls - open->calls, next.total_ns - open->total_ns)
            : 0;
    VKP_STORE(window->target_epoch, next.epoch);
    if (VKP_UNLIKELY(entry && window->history >> 32 < capacity &&
                     window->history != VKP_HISTORY_LOST))
        grow_history(segment, window, capacity);
    uint32_t length = (uint32_t)(window->history >> 32);
    if (length) {
        uint64_t *history = vkp_segment_at(segment, (uint32_t)window->history);
        /* The default window spares us the division. */
        uint64_t slot = length & (length - 1) ? from % length : from & (length - 1);
        for (uint64_t left = MIN(passed, length); left; left--, entry = 0) {
            VKP_STORE(history[slot], entry);
            slot = slot + 1 == length ? 0 : slot + 1;
        }
    }
    struct vkp_open_epoch *spare = &window->open[~window->rolls & 1];
    VKP_STORE(spare->epoch, next.epoch);
    VKP_STORE(spare->calls, next.calls);
    VKP_STORE(spare->total_ns, next.total_ns);
    VKP_STORE(window->rolls, window->rolls + 1);
}

static void note_frame_extremes(vkp_cell *cell, uint64_t first_frame, uint64_t frame_ns)
{
    bool fresh = cell->frame_extremes_since != first_frame || !cell->frame_max_ns;
    if (fresh || frame_ns < cell->frame_min_ns)
        VKP_STORE(cell->frame_min_ns, frame_ns);
    if (fresh || frame_ns > cell->frame_max_ns)
        VKP_STORE(cell->frame_max_ns, frame_ns);
    if (fresh)
        VKP_STORE(cell->frame_extremes_since, first_frame);
}

static void take_mark(vkp_segment *segment, vkp_cell *cell, vkp_mark_kind kind, uint64_t index)
{
    if (!cell->marks[kind])
        VKP_STORE(cell->marks[kind], vkp_segment_allocate(segment, sizeof(vkp_mark_record)));
    vkp_mark_record *mark = vkp_segment_at(segment, cell->marks[kind]);
    if (!cell->marks[kind] || mark->index == index)
        return;

    VKP_STORE(mark->index, 0);
    for (int i = 0; i < VKP_PAGE_COUNT; i++) {
        if (!cell->pages[i])
            continue;
        const vkp_page *page = vkp_segment_at(segment, cell->pages[i]);
        vkp_page *copy = page_at(segment, &mark->pages[i]);
        if (!copy)
            return;
        for (int bucket = 0; bucket < VKP_PAGE_BUCKETS; bucket++)
            VKP_STORE(copy->buckets[bucket], page->buckets[bucket]);
    }
    VKP_STORE(mark->total_ns, cell->totals[cell->calls & 1].total_ns);
    VKP_STORE(mark->self_ns, cell->totals[cell->calls & 1].self_ns);
    VKP_STORE(mark->min_ns, UINT64_MAX);
    VKP_STORE(mark->max_ns, 0);
    VKP_STORE(mark->index, index);
    cell->low_ns = UINT64_MAX;
    cell->high_ns = 0;
}

/* These two bring a cell up to date before its first sample of a stretch. */
__attribute__((noinline)) static void enter_second(vkp_ring *ring, vkp_cell *cell, uint64_t index,
                                                   struct vkp_open_epoch now)
{
    if (!cell->calls)
        VKP_STORE(cell->first_index, index);
    for (int kind = 0; kind < VKP_MARK_COUNT; kind++) {
        if (ring->marks[kind] > cell->first_index)
            take_mark(ring->segment, cell, kind, ring->marks[kind]);
    }
    if (cell->seconds.target_epoch != now.epoch)
        roll(ring->segment, &cell->seconds, VKP_WINDOW_SECONDS, now);
}

static void enter_frame(vkp_ring *ring, vkp_cell *cell, struct vkp_open_epoch now)
{
    const struct vkp_open_epoch *open = &cell->frames.open[cell->frames.rolls & 1];
    if (open->epoch == now.epoch)
        return;
    if (open->epoch & 1 && open->epoch / 2 >= ring->first_frame &&
        now.epoch - open->epoch < UINT64_C(1) << (VKP_EPOCH_DOMAIN_SHIFT - 1))
        note_frame_extremes(cell, ring->first_frame, now.total_ns - open->total_ns);
    roll(ring->segment, &cell->frames, ring->window_frames, now);
}

static void widen(uint64_t *min_ns, uint64_t *max_ns, uint64_t duration_ns)
{
    VKP_STORE(*min_ns, MIN(*min_ns, duration_ns));
    VKP_STORE(*max_ns, MAX(*max_ns, duration_ns));
}

/* What few samples need: the first of a stretch in its cell, and those that may be an extreme. */
__attribute__((noinline)) static void fold_rarities(vkp_ring *ring, vkp_cell *cell, uint64_t index,
                                                    uint64_t duration_ns)
{
    const struct vkp_totals *totals = &cell->totals[cell->calls & 1];
    if (VKP_UNLIKELY(totals->through <= ring->second_start))
        enter_second(ring, cell, index,
                     (struct vkp_open_epoch){ring->second_epoch, cell->calls, totals->total_ns});
    enter_frame(ring, cell,
                (struct vkp_open_epoch){ring->frame_epoch, cell->calls, totals->total_ns});
    if (duration_ns >= cell->low_ns && duration_ns <= cell->high_ns)
        return;
    widen(&cell->low_ns, &cell->high_ns, duration_ns);
    widen(&cell->min_ns, &cell->max_ns, duration_ns);
    for (int kind = 0; kind < VKP_MARK_COUNT; kind++) {
        vkp_mark_record *mark = vkp_segment_at(ring->segment, cell->marks[kind]);
        if (cell->marks[kind])
            widen(&mark->min_ns, &mark->max_ns, duration_ns);
    }
}

/*
 * Two stores in place of four, since stores are what limits the folding. No reader relies on what
 * it loads while they are under way, but C has no atomic pair to tell the sanitiser so.
 */
__attribute__((no_sanitize("thread"))) static inline void
store_pairs(vkp_cell *cell, const struct vkp_totals *before, struct vkp_totals *after,
            const vkp_sample *sample)
{
    vkp_word_pair totals =
        *(const vkp_word_pair *)&before->total_ns + *(const vkp_word_pair *)&sample->duration_ns;
    vkp_word_pair last = *(const vkp_word_pair *)&sample->end_ns;
    __atomic_thread_fence(__ATOMIC_RELEASE);
    *(vkp_word_pair *)&after->total_ns = totals;
    *(vkp_word_pair *)&cell->last_end_ns = last;
}

/* Every instruction in this loop is paid for by every section, and no clock read hides it. */
__attribute__((noinline)) static void fold_stretch(vkp_ring *ring, uint64_t index, uint64_t end)
{
    char *base = (char *)ring->segment->header;
    const vkp_sample *sample = vkp_ring_at(ring, index);
    for (; index != end; sample++) {
        vkp_cell *cell = (vkp_cell *)(base + (uint32_t)sample->place);
        uint64_t calls = cell->calls, duration_ns = sample->duration_ns;
        const struct vkp_totals *before = VKP_COMPUTED_ONCE(&cell->totals[calls & 1]);
        /* The other of the two, since a cell starts on a cache line. */
        struct vkp_totals *after = (struct vkp_totals *)((uintptr_t)before ^ sizeof *before);
        if (VKP_UNLIKELY(before->through <= ring->stretch_start || duration_ns < cell->low_ns ||
                         duration_ns > cell->high_ns))
            fold_rarities(ring, cell, index, duration_ns);

        size_t bucket = VKP_UNLIKELY(duration_ns >= sizeof short_buckets)
                            ? vkp_bucket_of(duration_ns)
                            : short_buckets[duration_ns];
        size_t page = cell->pages[bucket / VKP_PAGE_BUCKETS];
        if (VKP_UNLIKELY(!page)) {
            page = ring->spare_pages[--ring->spare_count];
            VKP_STORE(cell->pages[bucket / VKP_PAGE_BUCKETS], (uint32_t)page);
        }
        uint64_t *count = &((vkp_page *)(base + page))->buckets[bucket % VKP_PAGE_BUCKETS];
        uint64_t counted = *count + 1;
        store_pairs(cell, before, after, sample);
        VKP_STORE(after->through, ++index);
        VKP_STORE(*count, counted);
        VKP_STORE(cell->calls, calls + 1);
    }
}

static bool is_in_stretch(const vkp_ring *ring, uint64_t index)
{
    const vkp_sample *sample = vkp_ring_at(ring, index);
    /* A sample may end a little before the one ahead of it, when a thread's clock is corrected. */
    uint64_t second_end_ns = (ring->second_epoch / 2 + 1) * VKP_SECOND_NS;
    return sample->place >> 32 == (uint32_t)ring->frame_epoch &&
           second_end_ns - 1 - sample->end_ns < 2 * VKP_SECOND_NS && ring->second_epoch;
}

/* Starts a stretch at `index` if need be, and returns where it ends, at `head` at the latest. */
static uint64_t next_stretch(vkp_ring *ring, uint64_t index, uint64_t head)
{
    const vkp_sample *sample = vkp_ring_at(ring, index);
    uint64_t frame_epoch = vkp_sample_epoch(sample->place, VKP_LOAD(ring->frames->epoch));
    if (!is_in_stretch(ring, index) || frame_epoch != ring->frame_epoch) {
        ring->stretch_start = index;
        ring->frame_epoch = frame_epoch;
        if (!is_in_stretch(ring, index)) {
            ring->second_start = index;
            ring->second_epoch = vkp_second_epoch(sample->end_ns);
        }
    }
    for (int kind = 0; kind < VKP_MARK_COUNT; kind++) {
        uint64_t mark = VKP_LOAD(ring->track->marks[kind]);
        if (mark > index) {
            head = MIN(head, mark);
        } else if (mark != ring->marks[kind]) {
            ring->marks[kind] = mark;
            ring->stretch_start = ring->second_start = index;
        }
    }
    if (is_in_stretch(ring, head - 1))
        return head;
    do
        index++;
    while (is_in_stretch(ring, index));
    return index;
}

static void lengthen(vkp_ring *ring)
{
    vkp_segment *segment = ring->segment;
    if (__atomic_fetch_add(&segment->header->long_rings, 1, __ATOMIC_RELAXED) >= VKP_LONG_RINGS_MAX)
        return;
    uint32_t offset = vkp_segment_allocate(segment, VKP_LONG_RING_SAMPLES * sizeof(vkp_sample));
    if (!offset)
        return;
    ring->samples = memcpy(vkp_segment_at(segment, offset), ring->samples,
                           VKP_BATCH_SAMPLES * sizeof(vkp_sample));
    ring->mask = VKP_LONG_RING_SAMPLES - 1;
    VKP_STORE(ring->track->ring, (uint64_t)VKP_LONG_RING_SAMPLES << 32 | offset);
}

void vkp_ring_fold(vkp_ring *ring)
{
    /* The unfolded samples lie in one batch, so they never wrap around the ring. */
    vkp_track_record *track = ring->track;
    uint64_t first_frame = VKP_LOAD(ring->frames->first_frame);
    uint64_t cleared_frame = VKP_LOAD(track->cleared_frame);
    ring->first_frame = MAX(first_frame, cleared_frame);
    ring->window_frames = VKP_LOAD(ring->segment->header->window_frames);
    for (uint64_t index = track->tail, end; index < track->head; index = end) {
        end = next_stretch(ring, index, track->head);
        fold_stretch(ring, index, end);
    }
    if (track->head == VKP_BATCH_SAMPLES && track->tail != track->head)
        lengthen(ring);
    VKP_STORE(track->tail, track->head);
}

bool vkp_cell_fill(vkp_segment *segment, uint32_t cell, const vkp_timing *timing)
{
    vkp_cell *target = vkp_segment_at(segment, cell);
    const vkp_histogram *histogram = &timing->histogram;
    for (uint32_t i = 0; i < histogram->length; i++) {
        uint32_t bucket = histogram->first + i;
        if (!histogram->counts[i])
            continue;
        vkp_page *page = page_at(segment, &target->pages[bucket / VKP_PAGE_BUCKETS]);
        if (!page)
            return false;
        page->buckets[bucket % VKP_PAGE_BUCKETS] = histogram->counts[i];
    }
    target->totals[timing->calls & 1] =
        (struct vkp_totals){timing->total_ns, timing->self_ns, .through = 1};
    target->calls = timing->calls;
    target->last_ns = timing->last_ns;
    target->last_end_ns = timing->last_end_ns;
    target->min_ns = timing->min_ns;
    target->max_ns = timing->max_ns;
    return true;
}
