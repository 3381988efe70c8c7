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

typedef struct vkp_profile_process {
    struct vkp_profile_process *next;
    uint32_t pid; /* in its own namespace */
    bool running;
    uint64_t started_unix_ns;
    uint64_t elapsed_ns;         /* until now, or until the last sign of life */
    vkp_profile_thread *threads; /* only when asked for */
} vkp_profile_process;

/* The processes that share a name and labels. */
typedef struct vkp_app {
    struct vkp_app *next; /* sorted by name, then labels */
    const char *name;
    const vkp_label *labels; /* sorted by name */
    uint32_t label_count;
    uint32_t running_count;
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
    uint32_t rejected[VKP_REJECTION_COUNT]; /* in this reading */
    vkp_arena arena;                        /* holds all but the trees */
} vkp_profile;

/* An empty profile, taken now. NULL when out of memory. */
vkp_profile *vkp_profile_create(void);
void vkp_profile_destroy(vkp_profile *profile);

/* Frees what an app owns outside the arena, and leaves it without processes. */
void vkp_app_destroy_trees(vkp_app *app);

#endif
