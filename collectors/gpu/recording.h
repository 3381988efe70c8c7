/*
 * What one recording of a command buffer holds: its events, and the queries that they refer to.
 *
 * Events between two pieces of work happen at one moment, and a single stamp times them all, even
 * one from a neighbouring command buffer. Once recorded it does not change, and each execution
 * holds a reference until its results are collected. Nothing here calls Vulkan but taking a query.
 */
#ifndef VKP_COLLECTORS_GPU_RECORDING_H
#define VKP_COLLECTORS_GPU_RECORDING_H

#include "collectors/gpu/device.h"

typedef enum vkp_section_kind {
    VKP_SECTION_SUBMIT,
    VKP_SECTION_QUEUE_LABEL,
    VKP_SECTION_LABEL,
    VKP_SECTION_PASS,
    VKP_SECTION_RUN,
    VKP_SECTION_PIPELINE, /* a run that is a pipeline's time too */
    VKP_SECTION_SCOPE,    /* it has a path of its own, that of a CPU section */
    VKP_SECTION_SAMPLE,   /* one piece of a sample */
    VKP_SECTION_KINDS
} vkp_section_kind;

/* What each kind's `detail` and `number` hold. A word is an index into the execution's results. */
typedef enum vkp_gpu_event_kind {
    VKP_EVENT_WORK,       /* whether statistics miss it; nothing */
    VKP_EVENT_STAMP,      /* nothing; its word */
    VKP_EVENT_NO_STAMP,   /* the reason; nothing */
    VKP_EVENT_STATISTICS, /* the query's kind; its first word */
    VKP_EVENT_BEGIN,      /* the section's kind; the name's offset, a scope's node or a piece */
    VKP_EVENT_END,        /* the section's kind; nothing */
    VKP_EVENT_EXECUTE,    /* nothing; the first word of the other recording */
} vkp_gpu_event_kind;

typedef struct vkp_gpu_event {
    uint8_t kind;
    uint8_t detail;
    uint32_t number;
    union {
        uint64_t name_hash;
        struct vkp_gpu_sample *sample;   /* a begin holds a reference */
        struct vkp_recording *recording; /* it holds a reference */
        struct {
            uint32_t draws, dispatches;
        };
    };
} vkp_gpu_event;

typedef struct vkp_gpu_name {
    uint64_t hash;
    const char *text; /* as the program gave it */
} vkp_gpu_name;

vkp_gpu_name vkp_gpu_name_of(const char *text);

/* Neighbouring queries, which are reset and copied together. It has no padding. */
typedef struct vkp_query_range {
    VkQueryPool pool;
    uint32_t first, count;
    uint32_t query_words;
    uint32_t first_word;
} vkp_query_range;

typedef struct vkp_recording {
    vkp_gpu_device *device;
    uint32_t references;
    VKP_VECTOR(vkp_gpu_event) events;
    VKP_VECTOR(char) names;
    struct vkp_recent_name {
        uint64_t hash;
        uint32_t offset;
    } recent_names[8]; /* by hash, so that a name which recurs is copied once */
    bool holds_references;

    /* These include the command buffers that it executes. */
    VKP_VECTOR(vkp_query_range) ranges; /* every query that is written, in the order of the words */
    uint32_t closed_ranges;             /* these no longer grow */
    uint32_t word_count;
    uint32_t wanted_stamps;
    uint64_t commands[VKP_COMMAND_COUNT];
    bool incomplete; /* there was no room for some events */
    bool has_work;
    bool has_sections;
    bool has_marks;   /* sections of the C API */
    bool is_sealed;   /* it could hold no stamp, or none after some point */
    bool resumes;     /* its first work resumes a render pass */
    bool suspends;    /* it leaves one suspended */
    bool is_blitting; /* on the driver's other threads, and no stamp has waited for that */
    bool ends_stamped;
    bool spares_last_stamp; /* for the budget's sake: none of its sections needs one */
    bool needs_first_stamp;
    bool pieces_were_submitted; /* those of samples */

    VKP_VECTOR(vkp_chunk *) chunks[VKP_QUERY_KINDS];
    uint32_t used_queries[VKP_QUERY_KINDS];
    uint64_t last_segment; /* the part of a batch in which its queries were last written */
    struct vkp_resetter *resetter;
    struct vkp_own_results *own; /* it is kept for the next recording */
    bool starts_itself;          /* it resets all its queries, and stamps before its first work */
    bool times_itself;           /* it also copies them to `own` */
    bool own_is_stale;           /* `own` may hold another execution's results */
} vkp_recording;

/* With one reference. NULL when out of memory. */
vkp_recording *vkp_recording_create(vkp_gpu_device *device);
void vkp_recording_release(vkp_recording *recording);

/* Empties a recording that has one reference. It keeps as much room as it used. */
void vkp_recording_clear(vkp_recording *recording);

bool vkp_recording_add(vkp_recording *recording, vkp_gpu_event event);
void vkp_recording_begin(vkp_recording *recording, vkp_section_kind kind, vkp_gpu_name name);
void vkp_recording_end(vkp_recording *recording, vkp_section_kind kind);
void vkp_recording_execute(vkp_recording *recording, vkp_recording *executed);

/* The query that will be taken next, or none. */
vkp_query vkp_recording_next_query(vkp_recording *recording, vkp_query_kind kind);

/* A query with its event, or none. The caller must write it, since it will be waited for. */
vkp_query vkp_recording_take_query(vkp_recording *recording, vkp_query_kind kind);

#endif
