/*
 * vkpulse: CPU sections, frames and reports, for C and C++.
 *
 *     void update(void)
 *     {
 *         VKP_FUNCTION();
 *         VKP_BEGIN("cull");  cull();
 *         VKP_NEXT("sort");   sort();
 *         VKP_END();
 *     }
 *
 * Nothing needs to be initialised. Any thread may call any function at any time, though not from a
 * signal handler or a replacement for malloc(). A section ends on the thread that began it. Misuse
 * never crashes: it is counted in `vkpulse_timing_errors_total`, and only the sections concerned
 * lose their sample.
 *
 * Defining VKP_DISABLE compiles every call to nothing or to a constant, with no library to link.
 */
#ifndef VKPULSE_VKPULSE_H
#define VKPULSE_VKPULSE_H

#include "version.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__) && !defined(__clang__) && defined(__x86_64__)
#define VKP_API __attribute__((visibility("default"), noplt))
#else
#define VKP_API __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Sections ---------------------------------------------------------------------------------
 *
 * A section is known by its path from the thread's outermost one. The macros take a string literal:
 *
 *   VKP_SCOPE("name")   begins a section that ends with the C scope
 *   VKP_FUNCTION()      the same, named after the function
 *   VKP_BEGIN("name")   begins a section
 *   VKP_NEXT("name")    ends the open section and begins its sibling, with one reading of the clock
 *   VKP_END()           ends the open section
 */

/* Begins a section with a name built at run time. The name is copied. */
VKP_API void vkp_begin(const char *name);
VKP_API void vkp_end(void);

/* Ends the open section, and checks that it has this name. */
VKP_API void vkp_end_named(const char *name);

/*
 * Keeps the sections that follow apart from earlier siblings of the same name, as `name (split 2)`,
 * until their parent or the frame ends.
 */
VKP_API void vkp_split(void);

/* Names the calling thread, in up to 63 bytes. The default is the name that the system gives it. */
VKP_API void vkp_set_thread_name(const char *name);

/* Hands the thread's numbers on and gives up its space, as its ending does. */
VKP_API void vkp_release_thread(void);

/* ---- Frames -----------------------------------------------------------------------------------
 *
 * The first thread to mark frames sets them for every thread that marks none. Another thread that
 * marks frames has its own, which are kept out of the process's frame rate. A section belongs to
 * the frame in which it ends.
 */

/* Ends a frame and begins the next. */
VKP_API void vkp_frame(void);

/* The same, leaving out the time between frames. */
VKP_API void vkp_frame_begin(void);
VKP_API void vkp_frame_end(void);

/* Averages over the last 1 to 4,096 frames, and starts the windows afresh. The default is 128. */
VKP_API bool vkp_set_window(uint32_t frames);

/* ---- Control ----------------------------------------------------------------------------------
 *
 * These act on all threads and on GPU samples. Exported counters never fall.
 */

/* Measuring is on from the start. A section is measured if it begins while measuring is on. */
VKP_API void vkp_start(void);
VKP_API void vkp_stop(void);
VKP_API bool vkp_is_active(void);

/*
 * Starts snapshots and windows afresh, once `warm_up_frames` frames have ended; a program without
 * frames passes 0. Each section keeps its latest result.
 */
VKP_API void vkp_reset(uint32_t warm_up_frames);

/* The same at once, and without the latest results: for all threads, or for the calling one. */
VKP_API void vkp_clear(void);
VKP_API void vkp_clear_thread(void);

/* CLOCK_MONOTONIC, in nanoseconds. */
VKP_API uint64_t vkp_now_ns(void);

/* ---- Reading ------------------------------------------------------------------------------- */

/*
 * A section's numbers since the last reset. On a GPU they are of the executions that were timed,
 * which for the layer's labels may be only some: a snapshot's `vkp_section` also has the rest.
 */
typedef struct vkp_stats {
    uint64_t calls;
    uint64_t total_ns;
    uint64_t self_ns; /* without its children */
    uint64_t min_ns;
    uint64_t max_ns;
    uint64_t last_ns;
    double p50_ns; /* percentiles, within 5% */
    double p90_ns;
    double p99_ns;

    /* The window is the last frames or, for a section outside frames, the last 10 seconds. */
    uint64_t window_calls;
    double average_ns;      /* of one call */
    uint32_t window_frames; /* zero for a window of time, and then so are the four below */
    double ns_per_frame;
    double calls_per_frame;
    uint64_t frame_min_ns; /* the least and most time, on one thread, in a frame in which it ran; */
    uint64_t frame_max_ns; /* zero in the flat view for a name that has several paths */
} vkp_stats;

typedef struct vkp_section {
    const char *name;
    const char *path;   /* names joined with `/`; in the flat view, the name */
    const char *device; /* the devices or providers that `gpu` comes from; empty if none */
    uint32_t depth;     /* 0 for an outermost section */
    vkp_stats cpu;
    vkp_stats gpu;
    uint64_t gpu_executions;         /* timed or not */
    uint64_t gpu_estimated_total_ns; /* `gpu.total_ns` and `gpu.self_ns`, scaled to all of them; */
    uint64_t gpu_estimated_self_ns;  /* for `(untimed)`, what the other estimates leave of it */
} vkp_section;

typedef struct vkp_summary {
    uint64_t profiled_ns;    /* how long measuring has been on since the reset */
    uint64_t in_sections_ns; /* summed over threads */
    uint64_t timing_errors;
    uint32_t warm_up_frames; /* still to go */
    vkp_stats frames;        /* `calls` is the number of frames since the reset */
} vkp_summary;

typedef enum vkp_threads {
    VKP_ALL_THREADS,
    VKP_THIS_THREAD
} vkp_threads;

typedef enum vkp_listing {
    VKP_TREE, /* by path, each parent before its children */
    VKP_FLAT  /* by name, as the process first saw them; recursion counts once in a total */
} vkp_listing;

typedef enum vkp_report_format {
    VKP_REPORT_TEXT, /* the tree, indented */
    VKP_REPORT_CSV   /* the flat view */
} vkp_report_format;

/* An immutable copy of the numbers. Threads may share it. NULL is a valid, empty one. */
typedef struct vkp_snapshot vkp_snapshot;

/* Looks up one section, such as "update/cull", on all threads. Either result may be NULL. */
VKP_API bool vkp_lookup(const char *path, vkp_stats *cpu, vkp_stats *gpu);
VKP_API bool vkp_lookup_frame(vkp_stats *frames);

VKP_API vkp_snapshot *vkp_snapshot_take(vkp_threads threads);
VKP_API void vkp_snapshot_free(vkp_snapshot *snapshot);

/* What these return lasts as long as the snapshot. What is not there gives NULL. */
VKP_API size_t vkp_snapshot_count(const vkp_snapshot *snapshot, vkp_listing listing);
VKP_API const vkp_section *vkp_snapshot_at(const vkp_snapshot *snapshot, vkp_listing listing,
                                           size_t index);
VKP_API const vkp_section *vkp_snapshot_find(const vkp_snapshot *snapshot, vkp_listing listing,
                                             const char *path);
VKP_API const vkp_summary *vkp_snapshot_summary(const vkp_snapshot *snapshot);

/* A report as a string for the caller to free(), or NULL with errno set. */
VKP_API char *vkp_report_string(const vkp_snapshot *snapshot, vkp_report_format format);

/* Replaces a file with a report. On failure, false with errno set, and the old file is whole. */
VKP_API bool vkp_report_file(const vkp_snapshot *snapshot, vkp_report_format format,
                             const char *path);

/*
 * Has a background thread replace a file with the text report every so many seconds, at least 0.1,
 * in place of any earlier request; a NULL path ends that. The first is written now: false with
 * errno set if it cannot be. An exit does not wait for the next.
 */
VKP_API bool vkp_report_every(const char *path, double seconds);

/* ---- Other APIs ---------------------------------------------------------------------------- */

typedef enum vkp_poll_result {
    VKP_POLL_PENDING,
    VKP_POLL_READY,
    VKP_POLL_LOST /* there will be no result; the sample is counted as dropped */
} vkp_poll_result;

/* Asked for a token's device time, on the thread that attached it. It must not block. */
typedef vkp_poll_result vkp_poll_function(void *user, uint64_t token, uint64_t *duration_ns);

/* A source of device times that arrive late, such as OpenGL's queries or CUDA's events. */
typedef struct vkp_provider vkp_provider;

/* Called as each measured section begins and ends, for debug labels or NVTX ranges. */
typedef struct vkp_mirror {
    void (*begin)(void *user, const char *name);
    void (*end)(void *user);
    void *user;
} vkp_mirror;

/*
 * `name` becomes the `device` label. A process has at most 16 providers, which last until it ends.
 */
VKP_API vkp_provider *vkp_provider_create(const char *name, vkp_poll_function *poll, void *user);

/*
 * Gives the section that has just begun a device time. Once it has ended, the token is polled at
 * the thread's frames and look-ups and at its further attachments, until it is ready or lost.
 * False if the token will never be polled.
 */
VKP_API bool vkp_provider_attach(vkp_provider *provider, uint64_t token);

/* Polls the calling thread's tokens now. */
VKP_API void vkp_providers_poll(void);

/* Sets the mirror, or none. It is not copied, and must outlive the sections that it saw begin. */
VKP_API void vkp_set_mirror(const vkp_mirror *mirror);

#ifdef __cplusplus
}
#endif

#ifdef VKP_DISABLE
#include "disabled.h"
#else
#include "macros.h"
#endif

#endif
