/*
 * Reading one segment, which may be changing and may hold anything.
 *
 * Every offset is checked before use, and every field is loaded once. The tracks are copied first,
 * with their unfolded samples. Each cell is then read with those of the samples that it lacks.
 */
#ifndef VKP_PROFILE_VIEW_H
#define VKP_PROFILE_VIEW_H

#include "profile/layout.h"
#include "profile/reader.h"

#define VKP_ACCEPTED VKP_REJECTION_COUNT

typedef struct vkp_view {
    const vkp_segment_header *header; /* the start of the mapping */
    size_t mapped_bytes;              /* how far it is safe to read */
    bool running;
    bool is_archive;
    bool is_own_mapping;     /* made for this reading, so its pages may be given back */
    vkp_rejection rejection; /* the first thing found wrong, or VKP_ACCEPTED */
} vkp_view;

/* The record at an offset, or NULL with the view rejected. */
static inline const void *vkp_view_at(vkp_view *view, uint32_t offset, size_t bytes)
{
    if (offset >= sizeof *view->header && offset % 8 == 0 && offset + bytes <= view->mapped_bytes)
        return (const char *)view->header + offset;
    view->rejection = VKP_REJECTED_CORRUPT;
    return NULL;
}

/* The next record of a list, which lies after `*end`, so that no list loops. NULL at its end. */
const void *vkp_view_follow(vkp_view *view, uint32_t offset, size_t bytes, size_t *end);

/* `end` is a size_t that starts at zero. */
#define VKP_FOR_EACH_TRACK(track, view, end)                                          \
    for (const vkp_track_record *(track) = vkp_view_follow(                           \
             (view), VKP_LOAD((view)->header->first_track), sizeof *(track), &(end)); \
         (track);                                                                     \
         (track) = vkp_view_follow((view), VKP_LOAD((track)->next), sizeof *(track), &(end)))

/*
 * Copies up to `count` of the samples before index `end`, which the track's head has reached.
 * Returns how many: the latest, since the ring may have lost the others.
 */
uint32_t vkp_view_copy_samples(vkp_view *view, const vkp_track_record *track, uint64_t end,
                               uint32_t count, vkp_sample *samples);

/* A track's name, spelled, in the arena. NULL when out of memory. */
const char *vkp_track_name(const vkp_track_record *track, vkp_arena *arena);

/* The nodes that a segment's records became, by the records' index. */
typedef struct vkp_node_index {
    vkp_node **nodes;
    size_t count;
} vkp_node_index;

/* Each sets its part of the process, and `arena->failed` when out of memory. */
void vkp_view_read_frames(vkp_view *view, const vkp_node_index *index, vkp_profile_process *process,
                          vkp_arena *arena);
void vkp_view_read_lanes(vkp_view *view, const vkp_node_index *index, vkp_profile_process *process,
                         vkp_arena *arena);

typedef struct vkp_pending_sample {
    const struct vkp_pending_sample *next; /* a later one of the same cell */
    uint64_t index;
    vkp_sample sample;
} vkp_pending_sample;

/* A track as it was when its ring was copied. */
typedef struct vkp_track_copy {
    uint64_t marks[VKP_MARK_COUNT];
    uint64_t cleared;
    uint64_t thread_first_frame;
    uint64_t complete_epoch; /* every sample of an earlier epoch has been seen */
    uint64_t latest_epoch;   /* no sample in the copy is from a later one */
    uint64_t first_frame;
    uint64_t boundary_ns;
    vkp_profile_thread *thread; /* if it is a thread's, and threads were asked for */
} vkp_track_copy;

typedef struct vkp_cell_query {
    const vkp_track_copy *track;
    const vkp_pending_sample *pending;
    uint64_t now_ns;
    uint32_t window_frames; /* zero for no window at all */
    bool since_reset;
    bool is_coarse;
    bool this_thread; /* leave out the threads that had the track before */
} vkp_cell_query;

/*
 * Reads a cell. The timing's histogram points into `buckets`. False if it has nothing to show, or
 * if the view is rejected.
 */
bool vkp_cell_read(vkp_view *view, const vkp_cell *cell, const vkp_cell_query *query,
                   vkp_timing *timing, uint64_t buckets[VKP_BUCKET_COUNT]);

/* Checks the header, and sets `rejection`. */
bool vkp_view_check(vkp_view *view, size_t file_bytes);

/* When the process last showed life, on its monotonic clock and in Unix time. */
uint64_t vkp_view_active_ns(vkp_view *view);
uint64_t vkp_view_active_unix_ns(vkp_view *view);

/*
 * Adds the segment to an app that has a tree. If the view ends up rejected, some of it may have
 * been added. False when out of memory.
 */
bool vkp_view_read(vkp_view *view, const vkp_read_options *options, vkp_profile *profile,
                   vkp_app *app);

#endif
