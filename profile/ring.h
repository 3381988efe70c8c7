/*
 * The writing end of a track: appending samples to its ring, and folding them into cells.
 *
 * A reader counts a sample as soon as it is in the ring, so folding it must not fail. Whoever
 * appends makes sure first that its bucket will have room: for one sample with vkp_ring_prepare, or
 * for a whole batch with vkp_ring_stock. One thread at a time uses a ring.
 */
#ifndef VKP_PROFILE_RING_H
#define VKP_PROFILE_RING_H

#include "profile/segment.h"

#define VKP_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* Keeps the compiler from working an address out again at each use, which costs a hot path 10%. */
#define VKP_COMPUTED_ONCE(pointer)            \
    ({                                        \
        typeof(pointer) computed = (pointer); \
        __asm__("" : "+r"(computed));         \
        computed;                             \
    })

typedef struct vkp_ring {
    vkp_track_record *track;
    vkp_sample *samples;
    uint64_t mask;                 /* their number, less one */
    const vkp_frame_clock *frames; /* the track's own, or the segment's */
    vkp_segment *segment;

    /*
     * The samples from `second_start` on have had their second and marks in common. Those from
     * `stretch_start` on have had their frame too, so their cells need no attention.
     */
    uint64_t stretch_start;
    uint64_t frame_epoch;
    uint64_t second_start;
    uint64_t second_epoch;
    uint64_t marks[VKP_MARK_COUNT];

    /* As they were when the folding began. */
    uint64_t first_frame;
    uint32_t window_frames;

    uint32_t spare_count;
    uint32_t spare_pages[VKP_BATCH_SAMPLES];
} vkp_ring;

void vkp_ring_init(vkp_ring *ring, vkp_segment *segment, uint32_t track);

bool vkp_ring_prepare(vkp_ring *ring, uint32_t cell, uint64_t duration_ns);
bool vkp_ring_stock(vkp_ring *ring);

static inline vkp_sample *vkp_ring_at(const vkp_ring *ring, uint64_t index)
{
    return &ring->samples[index & ring->mask];
}

/* Returns whether that ended a batch, which must be folded before the next append. */
static inline bool vkp_ring_append(vkp_ring *ring, uint32_t cell, uint64_t frame_epoch,
                                   uint64_t end_ns, uint64_t duration_ns, uint64_t self_ns)
{
    vkp_track_record *track = ring->track;
    uint64_t head = track->head;
    vkp_sample *sample = VKP_COMPUTED_ONCE(vkp_ring_at(ring, head));
    VKP_STORE(sample->place, frame_epoch << 32 | cell);
    VKP_STORE(sample->end_ns, end_ns);
    VKP_STORE(sample->duration_ns, duration_ns);
    VKP_STORE(sample->self_ns, self_ns);
    VKP_STORE(track->head, ++head);
    return head % VKP_BATCH_SAMPLES == 0;
}

void vkp_ring_fold(vkp_ring *ring);

/* Gives a new cell that no ring feeds its numbers, as an archive needs. False without room. */
bool vkp_cell_fill(vkp_segment *segment, uint32_t cell, const vkp_timing *timing);

#endif
