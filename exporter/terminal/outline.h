/*
 * A profile as the rows that `report`, `top` and the summary of `run` show: each app, its groups,
 * such as CPU sections or one device's pipelines, and their nodes; sorted, filtered and folded.
 */
#ifndef VKP_EXPORTER_TERMINAL_OUTLINE_H
#define VKP_EXPORTER_TERMINAL_OUTLINE_H

#include "exporter/formats/buffer.h"
#include "profile/profile.h"

/* Rows are sorted by one of these: numbers falling, names rising. */
typedef enum vkp_order {
    VKP_BY_TOTAL,
    VKP_BY_SELF,
    VKP_BY_CALLS,
    VKP_BY_MEAN,
    VKP_BY_P99,
    VKP_BY_MAX,
    VKP_BY_NAME,
    VKP_ORDERS
} vkp_order;

#define VKP_ORDER_CHOICES "total|self|calls|mean|p99|max|name"

const char *vkp_order_name(vkp_order order);

typedef struct vkp_outline_options {
    bool flat;
    bool by_path;   /* as flat, but nothing is summed, and only what has self time is a row */
    bool by_thread; /* a group of CPU sections for each thread */
    bool with_idle; /* also a running app's nodes that have no calls */
    vkp_order order;
    const char *filter;    /* only names that hold this, in any case, and those above and below */
    uint32_t depth;        /* the most levels in a group, or zero */
    uint32_t limit;        /* the most rows below each parent, or zero */
    const vkp_map *folded; /* the keys of rows whose contents are hidden, or NULL */
} vkp_outline_options;

typedef enum vkp_row_kind {
    VKP_ROW_APP,
    VKP_ROW_GROUP,
    VKP_ROW_NODE,
    VKP_ROW_MORE /* stands for those beyond the limit */
} vkp_row_kind;

typedef struct vkp_row {
    vkp_row_kind kind;
    uint32_t depth; /* 0 for an app */
    const vkp_app *app;
    const vkp_node *node; /* a group's root or device; NULL for an app */
    const vkp_profile_thread *thread;
    uint64_t key; /* the same in every reading; never zero */
    uint32_t more;
    bool can_fold, is_folded;
} vkp_row;

/* It points into the profile. Zeroed, it is empty. */
typedef struct vkp_outline {
    vkp_buffer rows;
    vkp_buffer flat_trees;
    bool has_estimates; /* some GPU work was timed only in part */
} vkp_outline;

/* When memory runs out, `rows.failed` is set. */
void vkp_outline_add(vkp_outline *outline, const vkp_app *app, const vkp_outline_options *options);
void vkp_outline_finish(vkp_outline *outline);

static inline size_t vkp_outline_count(const vkp_outline *outline)
{
    return outline->rows.length / sizeof(vkp_row);
}

static inline vkp_row *vkp_outline_row(const vkp_outline *outline, size_t index)
{
    return (vkp_row *)outline->rows.data + index;
}

#endif
