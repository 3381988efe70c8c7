/* The statistics of a timed node. CPU sections, GPU sections and frames all use this one type. */
#ifndef VKP_PROFILE_TIMING_H
#define VKP_PROFILE_TIMING_H

#include "profile/arena.h"

#include <stdint.h>
#include <string.h>

/*
 * Buckets are those of Prometheus' native schema 3, in seconds: eight for each power of two. Ours
 * are numbered from zero, so bucket B is native bucket B + VKP_BUCKET_NATIVE_OFFSET and holds
 * durations up to and including 2^((B + offset) / 8) seconds. Bucket 0 holds exactly the durations
 * of zero, and so is the native zero bucket. The last bucket ends at 544 years.
 */
#define VKP_BUCKET_SCHEMA 3
#define VKP_BUCKET_NATIVE_OFFSET (-240)
#define VKP_BUCKET_COUNT 512

/* Added to a double's bits, so that the next three bits after its exponent count eighths. */
extern const int64_t vkp_bucket_adjustments[16];

static inline uint32_t vkp_bucket_of(uint64_t duration_ns)
{
    double seconds = (double)(int64_t)duration_ns * 1e-9;
    int64_t bits;
    memcpy(&bits, &seconds, sizeof bits);
    int64_t bucket = (bits + vkp_bucket_adjustments[(bits >> 48) & 15]) >> 49;
    return bucket < 0 ? 0 : (uint32_t)bucket;
}

/* Octave N sums the eight buckets that end with bucket 8N, at a power of two. */
static inline uint32_t vkp_octave_of(uint32_t bucket)
{
    return (bucket + 7) / 8;
}

/* The longest duration that a bucket holds. */
double vkp_bucket_limit_seconds(uint32_t bucket);

typedef struct vkp_histogram {
    uint32_t first; /* counts[0] is this bucket's */
    uint32_t length;
    uint64_t *counts; /* some may be zero */
} vkp_histogram;

/* The recent past: the last frames while the program makes frames, else the last seconds. */
typedef struct vkp_window {
    uint64_t calls;
    uint64_t total_ns;
    uint32_t frames;        /* how many it spans; zero for a window of time */
    double ns_per_frame;    /* summed over threads and processes */
    double calls_per_frame; /* the same */
    uint64_t frame_min_ns;  /* the extremes, since the last reset, of one thread's time in */
    uint64_t frame_max_ns;  /* a frame in which the section ran */
} vkp_window;

typedef struct vkp_timing {
    uint64_t calls; /* the sum of the histogram */
    uint64_t total_ns;
    uint64_t self_ns;
    uint64_t min_ns; /* zero without calls */
    uint64_t max_ns;
    uint64_t last_ns;
    uint64_t last_end_ns; /* CLOCK_MONOTONIC; decides whose `last_ns` a merge keeps */
    vkp_histogram histogram;
    vkp_window window;
} vkp_timing;

/* Adds `from` to `into`, whose histogram lives in the arena. False when out of memory. */
bool vkp_timing_merge(vkp_timing *into, const vkp_timing *from, vkp_arena *arena);

/* The duration that the share `quantile` of calls did not exceed, within 4.4%; 0 without calls. */
double vkp_timing_quantile_ns(const vkp_timing *timing, double quantile);

/* The mean of the calls in the window; 0 without any. */
double vkp_timing_average_ns(const vkp_timing *timing);

#endif
