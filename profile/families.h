/*
 * What a profile can hold.
 *
 * Every measurement is a node in one tree. Each family has a root; the names on the way down from
 * it are the node's label values. A node may carry timed samples, an array of 64-bit values and an
 * immutable blob. Segments, archives, merging and limits know only this shape, so a new kind of
 * measurement is one line here and one in the exporter's table of metrics.
 */
#ifndef VKP_PROFILE_FAMILIES_H
#define VKP_PROFILE_FAMILIES_H

#include "profile/shader_families.h"

#include <stdbool.h>
#include <stdint.h>

/* How the values of two processes combine. A gauge goes when its process ends. */
typedef enum vkp_merge_rule {
    VKP_COUNTER,
    VKP_GAUGE_SUM,
    VKP_GAUGE_MAX,
    VKP_GAUGE_OLDEST, /* the earliest CLOCK_MONOTONIC time; zero stands for none */
} vkp_merge_rule;

/*
 * What is counted for a GPU section or pipeline besides its time, with each counter's name. From
 * `vertices` on they are pipeline statistics, which stay zero unless they were asked for.
 */
#define VKP_GPU_COUNTERS(X)                           \
    X(DRAWS, "draws")                                 \
    X(DISPATCHES, "dispatches")                       \
    X(VERTICES, "vertices")                           \
    X(PRIMITIVES, "primitives")                       \
    X(VERTEX_INVOCATIONS, "vertex_invocations")       \
    X(RASTERIZED_PRIMITIVES, "rasterized_primitives") \
    X(FRAGMENT_INVOCATIONS, "fragment_invocations")   \
    X(COMPUTE_INVOCATIONS, "compute_invocations")

/* clang-format off */
enum {
    VKP_GPU_SECTION_UNTIMED,    /* executions that have no sample */
    VKP_GPU_SECTION_UNTIMED_NS, /* an estimate of their time */
#define X(id, name) VKP_GPU_SECTION_##id,
    VKP_GPU_COUNTERS(X)
#undef X
    VKP_GPU_SECTION_VALUES
};
/* clang-format on */

enum {
    VKP_MEMORY_ALLOCATED_BYTES,
    VKP_MEMORY_VALUES
};

enum {
    VKP_DEVICE_LOST,
    VKP_DEVICE_ALLOCATION_FAILURES,
    VKP_DEVICE_VALUES
};

/*
 * Columns: the family; its levels of labels; whether a tree of sections follows them; the values
 * of each node; their rule; the most nodes in a segment or archive, besides `(other)`.
 */
/* clang-format off */
#define VKP_FAMILIES(X)                                                                            \
    /* section...: timed */                                                                        \
    X(CPU_SECTION,      0, true,  0,                      VKP_COUNTER,      32768)                 \
    /* the root itself is timed */                                                                 \
    X(FRAME,            0, false, 0,                      VKP_COUNTER,      0)                     \
    /* the root itself is timed: frames of further windows and threads, beside the process's */    \
    X(SECONDARY_FRAME,  0, false, 0,                      VKP_COUNTER,      0)                     \
    /* device, section...: timed */                                                                \
    X(GPU_SECTION,      1, true,  VKP_GPU_SECTION_VALUES, VKP_COUNTER,      24576)                 \
    /* device, pipeline: timed */                                                                  \
    X(GPU_PIPELINE,     2, false, VKP_GPU_SECTION_VALUES, VKP_COUNTER,      8192)                  \
    /* device, queue: nanoseconds */                                                               \
    X(GPU_BUSY,         2, false, 1,                      VKP_COUNTER,      1024)                  \
    /* device, queue: when the oldest unfinished work was submitted */                             \
    X(GPU_PENDING,      2, false, 1,                      VKP_GAUGE_OLDEST, 1024)                  \
    /* command: how many were submitted */                                                         \
    X(COMMAND,          1, false, 1,                      VKP_COUNTER,      256)                   \
    /* call: timed */                                                                              \
    X(WAIT,             1, false, 0,                      VKP_COUNTER,      256)                   \
    /* the root itself is timed */                                                                 \
    X(PIPELINE_COMPILE, 0, false, 0,                      VKP_COUNTER,      0)                     \
    /* device, heap */                                                                             \
    X(MEMORY,           2, false, VKP_MEMORY_VALUES,      VKP_GAUGE_SUM,    1024)                  \
    /* device, heap: bytes */                                                                      \
    X(MEMORY_BUDGET,    2, false, 1,                      VKP_GAUGE_MAX,    1024)                  \
    /* device */                                                                                   \
    X(DEVICE,           1, false, VKP_DEVICE_VALUES,      VKP_COUNTER,      256)                   \
    /* device, name, driver, uuid: 1 */                                                            \
    X(DEVICE_INFO,      4, false, 1,                      VKP_GAUGE_MAX,    1024)                  \
    /* reason: executions of sections that were, by design, timed only from outside */             \
    X(GPU_UNTIMED,      1, false, 1,                      VKP_COUNTER,      256)                   \
    /* detail: how many devices were made with it */                                               \
    X(DETAIL_MODE,      1, false, 1,                      VKP_COUNTER,      16)                    \
    /* mode: nanoseconds of the whole process */                                                   \
    X(CPU_TIME,         1, false, 1,                      VKP_COUNTER,      16)                    \
    VKP_SHADER_FAMILIES(X)                                                                         \
    /* reason: a count */                                                                          \
    X(DROPPED,          1, false, 1,                      VKP_COUNTER,      256)                   \
    /* reason: a count */                                                                          \
    X(TIMING_ERROR,     1, false, 1,                      VKP_COUNTER,      256)

/* Why a sample was dropped, or what was wrong with a call. Each is exported from zero. */
#define VKP_REASONS(X)                                                                             \
    X(NO_SPACE,          DROPPED,      "no_space")                                                 \
    X(TOO_DEEP,          DROPPED,      "too_deep")                                                 \
    X(PROVIDER_LOST,     DROPPED,      "provider_lost")                                            \
    X(OTHER_DEVICE,      DROPPED,      "other_device")                                             \
    X(UNKNOWN_STRUCTURE, DROPPED,      "unknown_structure")                                        \
    X(BACKLOG,           DROPPED,      "backlog")                                                  \
    X(NO_QUERIES,        DROPPED,      "no_queries")                                               \
    X(NO_RESULT,         DROPPED,      "no_result")                                                \
    X(NO_STATISTICS,     DROPPED,      "no_statistics")                                            \
    X(BAD_STAMP,         DROPPED,      "bad_stamp")                                                \
    X(UNFINISHED,        DROPPED,      "unfinished")                                               \
    X(DEVICE_LOST,       DROPPED,      "device_lost")                                              \
    X(BUDGET,            GPU_UNTIMED,  "budget")                                                   \
    X(INSIDE_PASS,       GPU_UNTIMED,  "inside_pass")                                              \
    X(MULTIVIEW,         GPU_UNTIMED,  "multiview")                                                \
    X(SIMULTANEOUS_USE,  GPU_UNTIMED,  "simultaneous_use")                                         \
    X(DEVICE_GROUP,      GPU_UNTIMED,  "device_group")                                             \
    X(PERFORMANCE_QUERY, GPU_UNTIMED,  "performance_query")                                        \
    X(UNSUPPORTED_QUEUE, GPU_UNTIMED,  "unsupported_queue")                                        \
    X(PROTECTED,         GPU_UNTIMED,  "protected")                                                \
    X(SHADER_SAMPLING,   GPU_UNTIMED,  "shader_sampling")                                          \
    X(STOPPED,           GPU_UNTIMED,  "stopped")                                                  \
    X(UNMATCHED_END,     TIMING_ERROR, "unmatched_end")                                            \
    X(MISMATCHED_END,    TIMING_ERROR, "mismatched_end")                                           \
    X(UNENDED_SECTION,   TIMING_ERROR, "unended_section")                                          \
    X(CLOCK_BACKWARDS,   TIMING_ERROR, "clock_backwards")                                          \
    X(BAD_NAME,          TIMING_ERROR, "bad_name")                                                 \
    X(NAME_LIMIT,        TIMING_ERROR, "name_limit")

typedef enum vkp_family {
#define X(id, ...) VKP_FAMILY_##id,
    VKP_FAMILIES(X)
#undef X
    VKP_FAMILY_COUNT
} vkp_family;

typedef enum vkp_reason {
#define X(id, ...) VKP_REASON_##id,
    VKP_REASONS(X)
#undef X
    VKP_REASON_COUNT
} vkp_reason;
/* clang-format on */

typedef struct vkp_family_info {
    uint32_t label_levels;
    bool has_sections;
    uint32_t value_count;
    vkp_merge_rule rule;
    uint32_t node_limit;
} vkp_family_info;

extern const vkp_family_info vkp_families[VKP_FAMILY_COUNT];

/* The deepest that sections nest. */
#define VKP_DEPTH_MAX 128

/* Whether a node at `depth` (a root is at 0) is a section, and so one step of a path. */
static inline bool vkp_is_section_depth(vkp_family family, uint32_t depth)
{
    return vkp_families[family].has_sections && depth > vkp_families[family].label_levels;
}

/* The deepest node that a family can have. */
static inline uint32_t vkp_family_depth(vkp_family family)
{
    const vkp_family_info *info = &vkp_families[family];
    return info->label_levels + (info->has_sections ? VKP_DEPTH_MAX : 0);
}

#endif
