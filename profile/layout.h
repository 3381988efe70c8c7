/*
 * The layout of a segment. An archive is one or more parts in a row, each laid out as a segment.
 *
 * Records are appended, never move and are never freed. They refer to each other by offset from the
 * start of the segment, with zero for none.
 *
 * Nodes form the tree of families.h. A track is one writer of timed samples: a thread or a queue.
 * It appends them to its ring, and folds them in batches into its own cell on each node. A reader
 * adds the samples that are not folded yet, so it sees every one as soon as it has ended.
 *
 * There are no locks, not even sequence locks, because a writer can be stopped or killed at any
 * instruction. Instead each change is prepared out of sight and takes effect with one store:
 *
 *   a sample       when the track's `head` passes it
 *   its folding    when its bucket rises; the sum of the buckets selects one of two `totals`
 *   a window's     when `rolls` rises, which selects one of two `open`
 *   a mark         when its `index` is stored
 *
 * A cell's `calls` rises last. While a reader sees it unchanged, at most one sample is under way.
 */
#ifndef VKP_PROFILE_LAYOUT_H
#define VKP_PROFILE_LAYOUT_H

#include "profile/clock.h"
#include "profile/identity.h"
#include "profile/limit.h"

/* Any field that changes after its record is published is stored, and read by others, so. */
#define VKP_LOAD(field) __atomic_load_n(&(field), __ATOMIC_ACQUIRE)
#define VKP_STORE(field, value) __atomic_store_n(&(field), (value), __ATOMIC_RELEASE)

/* Two neighbouring words, which one instruction loads or stores, each of them whole. */
typedef uint64_t vkp_word_pair __attribute__((vector_size(16), aligned(8), may_alias));

#define VKP_SEGMENT_MAGIC UINT64_C(0x0065736c75706b76) /* "vkpulse" */
/* Rises with any change to this file or to the families, once the one before has been released. */
#define VKP_SEGMENT_VERSION 3
#define VKP_SEGMENT_MAX_BYTES (UINT32_C(128) << 20)

#define VKP_PART_ALIGNMENT (UINT32_C(64) << 10) /* so that any size of page can map one */

#define VKP_RUN_MAX 4
#define VKP_FIRST_RING_SAMPLES 256
#define VKP_LONG_RING_SAMPLES 8192 /* for traces, once a track has filled a batch */
#define VKP_LONG_RINGS_MAX 16
#define VKP_RECENT_FRAMES 1024
#define VKP_SLOW_FRAMES 16
#define VKP_SLOW_FRAME_ROWS_MAX 1024
#define VKP_BATCH_SAMPLES 128
#define VKP_PAGE_BUCKETS 16
#define VKP_PAGE_COUNT (VKP_BUCKET_COUNT / VKP_PAGE_BUCKETS)
#define VKP_WINDOW_SECONDS 10
#define VKP_WINDOW_FRAMES_DEFAULT 128
#define VKP_WINDOW_FRAMES_MAX 4096
#define VKP_THREAD_NAME_WORDS 8

/*
 * An epoch is a stretch of time that windows are made of: 2N + 1 during frame or second N, and 2N
 * in the gap before frame N. The top bits tell different threads' frames apart.
 */
#define VKP_EPOCH_DOMAIN_SHIFT 44

typedef struct vkp_frame_clock {
    uint64_t epoch;
    uint64_t first_frame; /* the first that began after the last reset */
    uint64_t boundary_ns; /* when `epoch` last changed */
} vkp_frame_clock;

typedef struct vkp_segment_header {
    uint64_t magic;
    uint32_t version;
    uint32_t used_bytes; /* never more than the file has reserved */
    uint64_t id;
    uint64_t runs[VKP_RUN_MAX];
    uint64_t started_unix_ns;
    uint64_t started_ns; /* the same moment on CLOCK_MONOTONIC */
    uint64_t active_ns;  /* a sign of life; samples are others */
    uint64_t archived_elapsed_ns;
    uint32_t absorbed; /* a first part's: the ids of archived segments that may still exist */
    uint32_t absorbed_count;
    uint32_t pid;
    uint32_t first_node; /* the roots come first, in the order of the families */
    uint32_t first_track;
    uint32_t window_frames;
    uint32_t frame_log;
    uint32_t long_rings;
    vkp_frame_clock frames; /* for every track that has none of its own */
    vkp_identity identity;
    uint32_t next_part; /* an archive's: how far on in the file its next part starts, or zero */
    uint64_t boot_id;   /* whose monotonic clock the times are on; zero if unknown */
} vkp_segment_header;

/* Followed by its name with a zero byte, and then by its blob, each padded to 8 bytes. */
typedef struct vkp_node_record {
    uint32_t next;
    uint32_t index;
    uint32_t parent_index;
    uint32_t first_cell;
    uint64_t first_seen_unix_ns;
    uint16_t family;
    uint16_t depth;
    uint32_t name_length;
    uint32_t blob_bytes;
    uint32_t value_count;
    vkp_children children;
    uint64_t values[];
} vkp_node_record;

typedef struct vkp_sample {
    uint64_t place; /* the cell, and above it the low 32 bits of the frame's epoch */
    uint64_t end_ns;
    uint64_t duration_ns;
    uint64_t self_ns;
} vkp_sample;

/* A view of a track's numbers can start at either of these points in its samples. */
typedef enum vkp_mark_kind {
    VKP_MARK_RESET,
    VKP_MARK_ADOPTED, /* a new thread took over the track of one that had ended */
    VKP_MARK_COUNT
} vkp_mark_kind;

/*
 * As a mark's index or a first frame: a warm-up is under way, and nothing is after the reset yet.
 */
#define VKP_NOT_YET UINT64_MAX

typedef struct vkp_track_record {
    vkp_sample first_ring[VKP_FIRST_RING_SAMPLES]; /* first, to start on a cache line */
    uint32_t next;
    uint32_t index;
    uint32_t thread_id; /* zero if it is not a thread's */
    uint32_t ended;
    uint64_t name[VKP_THREAD_NAME_WORDS]; /* raw bytes, since a reader may catch a change */
    uint64_t marks[VKP_MARK_COUNT];       /* each the index of the first sample after it */
    uint64_t cleared;                     /* the same, for the last clear */
    uint64_t cleared_frame; /* the first frame after that, or after a change of clock */
    uint64_t first_frame;   /* no earlier frame counts in the present thread's view */
    uint64_t pending_epoch; /* if not zero, samples of it are still to come */
    vkp_frame_clock frames; /* in use if its epoch is not zero */
    uint64_t ring;          /* its offset, and above it its length, a power of two */
    uint64_t head;          /* how many samples were ever appended */
    uint64_t tail;          /* all before this one are folded */
} vkp_track_record;

/* What one node did in a slow frame. */
typedef struct vkp_slow_row {
    uint64_t node;
    uint64_t calls;
    uint64_t total_ns;
    uint64_t self_ns;
} vkp_slow_row;

/* No counter depends on this one, so it can afford a sequence lock. */
typedef struct vkp_slow_frame_record {
    uint64_t version; /* odd while it changes; zero if it was never used */
    uint64_t number;
    uint64_t end_ns;
    uint64_t duration_ns;
    uint32_t rows;
    uint32_t row_count;
    uint32_t complete;
} vkp_slow_frame_record;

typedef struct vkp_frame_log {
    uint64_t count;
    uint64_t durations_ns[VKP_RECENT_FRAMES]; /* a ring */
    vkp_slow_frame_record slow[VKP_SLOW_FRAMES];
} vkp_frame_log;

typedef struct vkp_page {
    uint64_t buckets[VKP_PAGE_BUCKETS];
} vkp_page;

/* As a window's `history`: there was no room for it. */
#define VKP_HISTORY_LOST 1

typedef struct vkp_window_record {
    uint64_t target_epoch; /* stored before a roll overwrites any history */
    uint64_t rolls;
    /* An array's offset, and above it its length. Closed frame or second N is at N modulo that. */
    uint64_t history;
    struct vkp_open_epoch {
        uint64_t epoch;
        uint64_t calls; /* the cell's, when the epoch opened */
        uint64_t total_ns;
    } open[2];
} vkp_window_record;

/* A cell's counters when it first folded a sample after a mark, and its extremes since. */
typedef struct vkp_mark_record {
    uint64_t index; /* zero while the rest is being written */
    uint64_t total_ns;
    uint64_t self_ns;
    uint64_t min_ns;
    uint64_t max_ns;
    uint32_t pages[VKP_PAGE_COUNT];
} vkp_mark_record;

typedef struct vkp_cell {
    struct vkp_totals {
        uint64_t total_ns;
        uint64_t self_ns;
        uint64_t through; /* one more than the index of the last sample folded here */
        uint64_t padding;
    } totals[2];
    uint64_t last_end_ns; /* these two may be a sample ahead of the rest */
    uint64_t last_ns;
    uint64_t calls;
    uint64_t low_ns; /* a duration from here to `high_ns` is no extreme in any view */
    uint64_t high_ns;
    uint32_t pages[VKP_PAGE_COUNT];
    vkp_window_record frames;
    uint64_t frame_extremes_since; /* the `first_frame` for which the next two hold */
    uint64_t frame_min_ns;
    uint64_t frame_max_ns;
    vkp_window_record seconds;
    uint64_t min_ns;
    uint64_t max_ns;
    uint64_t first_index;
    uint32_t marks[VKP_MARK_COUNT];
    uint32_t next; /* on the same node, at a lower offset */
    uint32_t node;
    uint32_t track_index;
} vkp_cell;

static inline size_t vkp_padded(size_t bytes)
{
    return (bytes + 7) & ~(size_t)7;
}

static inline size_t vkp_node_name_offset(uint32_t value_count)
{
    return sizeof(vkp_node_record) + (size_t)value_count * sizeof(uint64_t);
}

static inline size_t vkp_node_blob_offset(uint32_t value_count, uint32_t name_length)
{
    return vkp_node_name_offset(value_count) + vkp_padded((size_t)name_length + 1);
}

/* A sample's whole epoch, given any that its clock has shown since. */
static inline uint64_t vkp_sample_epoch(uint64_t place, uint64_t later_epoch)
{
    return later_epoch - (uint32_t)(later_epoch - (place >> 32));
}

static inline uint64_t vkp_second_epoch(uint64_t time_ns)
{
    return time_ns / VKP_SECOND_NS * 2 + 1;
}

/*
 * A history entry has 32 bits of calls, then a 5-bit shift and a 27-bit time: exact up to 134 ms,
 * and to eight digits beyond. At twice the size, 128 frames would take a section's whole budget.
 */
static inline uint64_t vkp_history_pack(uint64_t calls, uint64_t total_ns)
{
    unsigned shift = total_ns >> 27 ? 37 - (unsigned)__builtin_clzll(total_ns) : 0;
    return calls << 32 | (shift & 31) << 27 | total_ns >> shift;
}

static inline uint64_t vkp_history_ns(uint64_t entry)
{
    return (entry & ((1 << 27) - 1)) << (entry >> 27 & 31);
}

#endif
