/*
 * Recording timed samples. A track belongs to one writer, such as a thread or a queue, which needs
 * no lock to record; its owner keeps two threads from using it at once. NULL is a valid track that
 * drops everything. A forked child must not use its parent's.
 */
#ifndef VKP_COLLECTORS_CORE_TRACK_H
#define VKP_COLLECTORS_CORE_TRACK_H

#include "collectors/core/nodes.h"
#include "profile/ring.h"

typedef struct vkp_track {
    vkp_ring ring;
    vkp_map cells; /* by node */
    struct vkp_track *next_free;
} vkp_track;

typedef struct vkp_timed {
    uint64_t frame_epoch; /* vkp_frame_epoch() when the work was issued; never falls on a track */
    uint64_t end_ns;      /* CLOCK_MONOTONIC; it places the sample in the window of time */
    uint64_t duration_ns;
    uint64_t self_ns;
} vkp_timed;

/* A released track is used again, with its cells, so tracks cost only as many as exist at once. */
vkp_track *vkp_track_acquire(void);
void vkp_track_release(vkp_track *track);

/* What traces call it, in up to 63 bytes. */
void vkp_track_set_name(vkp_track *track, const char *name);

/* The track's cell on a node, made if need be, or zero. */
uint32_t vkp_track_cell(vkp_track *track, vkp_ref node);

/* Appends a sample, or counts it as dropped for lack of room. Folds the batch when it is full. */
void vkp_track_add(vkp_track *track, vkp_ref node, const vkp_timed *timed);

/* The same for a known cell. Returns whether it folded. */
bool vkp_track_add_to_cell(vkp_track *track, uint32_t cell, const vkp_timed *timed);

/* For rare samples from any thread: one that ends now and has no children, under a lock. */
void vkp_record_rare(vkp_ref node, uint64_t duration_ns);

/*
 * For results that arrive late: the epoch of the oldest sample that is still to be recorded, or
 * zero for none. The track's window of frames ends before it, and so holds whole frames only.
 */
void vkp_track_set_pending(vkp_track *track, uint64_t frame_epoch);

typedef enum vkp_restart {
    VKP_RESTART_WARM_UP, /* reports show nothing until the next restart */
    VKP_RESTART_RESET,
    VKP_RESTART_CLEAR,  /* also hides each section's latest result */
    VKP_RESTART_FRAMES, /* only the windows of frames */
} vkp_restart;

/* Moves the point from which reports and windows count, on every track or on one. */
void vkp_tracks_restart(vkp_restart restart);
void vkp_track_clear(vkp_track *track);

/* Gives a thread's track frames of its own, in place of the process's. */
vkp_frame_clock *vkp_track_use_own_frames(vkp_track *track);

/* Goes back to the process's frames. Windows start with the next of them. */
void vkp_track_leave_own_frames(vkp_track *track);

/* Hands a thread's track to the calling thread, whose own view of it starts empty. */
void vkp_track_adopt(vkp_track *track);

#endif
