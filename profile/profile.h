/*
 * A profile: the numbers of some apps at one moment. Live and saved profiles share this model, and
 * every format is a function of it. It is immutable once read, so threads may share it.
 */
#ifndef VKP_PROFILE_PROFILE_H
#define VKP_PROFILE_PROFILE_H

#include "profile/tree.h"

typedef struct vkp_label {
    const char *name;  /* a valid Prometheus label name, and none of our own */
    const char *value; /* spelled, as names.h says */
} vkp_label;

typedef struct vkp_profile_thread {
    struct vkp_profile_thread *next;
    const char *name;
    uint32_t id;
    bool ended;
    vkp_tree *tree; /* its CPU sections and frames */
} vkp_profile_thread;

/* One of a process's slowest recent frames. */
typedef struct vkp_slow_frame {
    struct vkp_slow_frame *next; /* a faster one */
    uint64_t number;
    uint64_t end_unix_ns;
    uint64_t duration_ns;
    bool complete; /* false if it had too many samples or names, or GPU results are to come */
    /* Its sections, waits and compiles on all threads, and the GPU work that it submitted. Their
     * timings have calls, total and self time only. */
    vkp_tree *tree;
} vkp_slow_frame;

typedef struct vkp_event {
    const vkp_node *node; /* in the app's tree, as it was read */
    uint64_t end_ns;      /* CLOCK_MONOTONIC */
    uint64_t duration_ns;
} vkp_event;

/* The latest samples of a thread or a queue, in the order in which they were recorded. */
typedef struct vkp_lane {
    struct vkp_lane *next;
    const char *name;
    uint32_t thread_id; /* zero for anything but one thread */
    uint32_t event_count;
    const vkp_event *events;
} vkp_lane;

typedef struct vkp_profile_process {
    struct vkp_profile_process *next;
    uint32_t pid; /* in its own namespace */
    bool running;
    uint64_t started_unix_ns;
    uint64_t elapsed_ns; /* until now, or until the last sign of life */

    /* Only `with_threads`. */
    vkp_profile_thread *threads;
    vkp_slow_frame *slow_frames;
    uint64_t frame_count;             /* the last of which are: */
    const uint64_t *recent_frames_ns; /* oldest first */
    uint32_t recent_frame_count;

    vkp_lane *lanes; /* only `with_trace` */
} vkp_profile_process;

/* The processes that share a name and labels. */
typedef struct vkp_app {
    struct vkp_app *next; /* sorted by name, then labels */
    const char *name;
    const vkp_label *labels; /* sorted by name */
    uint32_t label_count;
    uint32_t running_count;
    bool lacks_a_process; /* one was too busy or too new for this reading: totals are too low */
    uint64_t first_seen_unix_ns;
    uint64_t active_unix_ns;        /* the last sign of life */
    uint64_t elapsed_ns;            /* summed over its processes, archived ones included */
    vkp_profile_process *processes; /* oldest first; those not yet archived */
    vkp_tree *tree;                 /* the sum of them all, archived ones included */
} vkp_app;

/* Why a file was passed over. */
#define VKP_REJECTIONS(X)             \
    X(NOT_A_FILE, "not_a_file")       \
    X(WRONG_OWNER, "wrong_owner")     \
    X(UNREADABLE, "unreadable")       \
    X(FOREIGN, "foreign")             \
    X(OTHER_VERSION, "other_version") \
    X(TRUNCATED, "truncated")         \
    X(CORRUPT, "corrupt")             \
    X(CHANGING, "changing")           \
    X(TOO_MANY, "too_many")

/* clang-format off */
typedef enum vkp_rejection {
#define X(id, name) VKP_REJECTED_##id,
    VKP_REJECTIONS(X)
#undef X
    VKP_REJECTION_COUNT
} vkp_rejection;
/* clang-format on */

typedef struct vkp_profile {
    uint64_t taken_unix_ns;
    uint64_t taken_ns; /* CLOCK_MONOTONIC */
    vkp_app *apps;
    /* Sections' histograms count octaves (timing.h), and their windows have only calls and time. */
    bool is_coarse;
    uint32_t rejected[VKP_REJECTION_COUNT]; /* in this reading */
    vkp_arena arena;                        /* holds all but the trees */
} vkp_profile;

/* An empty profile, taken now. NULL when out of memory. */
vkp_profile *vkp_profile_create(void);
void vkp_profile_destroy(vkp_profile *profile);

/* Frees what an app owns outside the arena, and leaves it without processes. */
void vkp_app_destroy_trees(vkp_app *app);

/* Takes over the tree, unless it is NULL. Returns whether it did. Threads keep their own trees. */
bool vkp_app_replace_tree(vkp_app *app, vkp_tree *tree);

#endif
