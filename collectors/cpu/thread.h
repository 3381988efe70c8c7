/*
 * A thread that runs sections: its stack of open ones, its clock and its track.
 *
 * When a thread ends, all this passes to the next new thread, which goes on adding to the same
 * cells. So numbers are handed on without being moved, and space is bounded by how many threads run
 * at once.
 */
#ifndef VKP_COLLECTORS_CPU_THREAD_H
#define VKP_COLLECTORS_CPU_THREAD_H

#include "collectors/core/track.h"
#include "collectors/cpu/tsc.h"
#include "profile/names.h"

#include <vkpulse/vkpulse.h>

/* As a `start_ns`: it makes the duration negative, which sends the end down the slow path. */
#define VKP_START_ELSEWHERE (UINT64_C(1) << 62)

/* In a `key` between the cell and this bit stands the number of splits, which the bit announces. */
#define VKP_KEY_SPLIT (UINT64_C(1) << 63)

typedef struct vkp_open_section {
    uint64_t start_ns;
    uint64_t children_ns;
    uint64_t key; /* its cell; a child's cell is filed under this plus the hash of its name */
    uint64_t name_hash;
} vkp_open_section;

/* The rest of an open section whose start is VKP_START_ELSEWHERE. */
typedef struct vkp_open_extras {
    uint64_t start_ns;
    const vkp_mirror *mirror;
    uint32_t providers; /* a bit for each that is attached */
    bool timed;
} vkp_open_extras;

/* A skipped section whose name we have had to copy. */
typedef struct vkp_copied_site {
    vkp_site site; /* its name is NULL */
    vkp_name name;
} vkp_copied_site;

typedef struct vkp_thread {
    vkp_tsc_scale scale;
    vkp_map children;
    vkp_ring *ring;
    vkp_open_section stack[VKP_DEPTH_MAX + 1]; /* [0] is the root, which never ends */

    vkp_open_extras extras[VKP_DEPTH_MAX + 1];
    uint64_t split_epochs[VKP_DEPTH_MAX + 1]; /* the frame in which each was last split */
    vkp_site *skipped_sites[VKP_DEPTH_MAX];
    vkp_copied_site *copied_sites; /* as many; made on first use */
    uint64_t abandoned_hash;       /* the section that the last mismatched end closed */
    uint32_t abandoned_depth;      /* how many that end left open */

    vkp_track *track; /* NULL until the thread measures something */
    bool has_adopted_track;
    bool has_own_name;
    uint64_t calibrated_ns;
    uint64_t calibration_interval_ns;
    vkp_frame_clock *frames; /* the clock that this thread moves, if it marks frames */
    uint64_t frame_start_ns; /* zero if the open frame is not being timed */
    bool is_in_frame;        /* by its own marks, measured or not */
    struct vkp_provider_queues *provider_queues;
    struct vkp_thread *next_free;
} vkp_thread;

/* The calling thread's, if it has one. */
vkp_thread *vkp_thread_current(void);

/* The same, made if need be. NULL when out of memory. */
vkp_thread *vkp_thread_get(void);

/* Whether the thread has a track, which it takes now if it can. */
bool vkp_thread_is_recording(vkp_thread *thread);

uint64_t vkp_thread_now_ns(const vkp_thread *thread);

/* Records a sample that ends now. Returns whether that ended a batch, which takes a moment. */
bool vkp_thread_record(vkp_thread *thread, uint32_t cell, uint64_t now_ns, uint64_t duration_ns,
                       uint64_t self_ns);

/* Does what is due once a batch has been folded. The thread's clock may be corrected. */
void vkp_thread_after_batch(vkp_thread *thread);

/* The thread's own copy of a site for this place among the skipped sections, or NULL. */
vkp_copied_site *vkp_thread_copied_site(vkp_thread *thread, uint32_t index);

/* Gives each of the calling thread's skipped sections a node, untimed. False if it cannot. */
bool vkp_thread_stack_sections(void);

/* The node of an open section. */
vkp_ref vkp_thread_node_at(const vkp_thread *thread, uint32_t depth);

/* The extras of an open section, which from now on ends by the slow path. */
vkp_open_extras *vkp_thread_extras(vkp_thread *thread, uint32_t depth);

#endif
