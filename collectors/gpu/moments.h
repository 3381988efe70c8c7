/*
 * One execution of a batch, laid out flat: its events in order, each at a moment, and each moment's
 * time as far as the stamps tell it. One thread at a time uses this. A zeroed one is empty.
 */
#ifndef VKP_COLLECTORS_GPU_MOMENTS_H
#define VKP_COLLECTORS_GPU_MOMENTS_H

#include "collectors/gpu/recording.h"

typedef struct vkp_moment {
    uint64_t time;      /* in ticks while laying out, then in nanoseconds since the start */
    vkp_reason unknown; /* why it has no time */
} vkp_moment;

typedef struct vkp_step {
    const vkp_gpu_event
        *event;       /* work, which leads to the next moment; statistics; a begin or end */
    const void *data; /* the names that a begin refers to, or the results of statistics */
} vkp_step;

typedef struct vkp_moments {
    VKP_VECTOR(vkp_moment) moments;
    VKP_VECTOR(vkp_step) steps;
    bool lacks_steps; /* there was no room for them, or for the moments */
    uint64_t tick_mask;
    double tick_ns;
    uint64_t last_ticks; /* at the end of the previous batch */
    uint64_t idle_ns;    /* between that and this one */
} vkp_moments;

/*
 * Returns why the batch as a whole has no time, if it has none; then no moment has one. `words` is
 * not read if it is `unmeasured` already.
 */
vkp_reason vkp_moments_lay_out(vkp_moments *flat, const vkp_recording *recording,
                               const uint64_t *words, vkp_reason unmeasured);

/* Without work a batch is a single moment, which needs no stamp. */
static inline bool vkp_moments_are_idle(const vkp_moments *flat)
{
    return flat->moments.count == 1;
}

void vkp_moments_finish(vkp_moments *flat);

#endif
