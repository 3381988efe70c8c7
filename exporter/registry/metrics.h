/*
 * The one table of metrics: each one's name, type, unit, help and labels, and where its numbers
 * come from. Every format of /metrics, the limits on series and the manual follow it.
 *
 * A metric reads the nodes of a source. That is a family of an app's tree, or else a small tree
 * that a function derives. The names on the way down to a node are its label values.
 */
#ifndef VKP_EXPORTER_REGISTRY_METRICS_H
#define VKP_EXPORTER_REGISTRY_METRICS_H

#include "exporter/registry/derived.h"

#define VKP_SOURCE_LABELS_MAX 4
#define VKP_BOUNDARY_COUNT 15

/* What `collect[]` selects. */
#define VKP_GROUPS(X)   \
    X(CPU, "cpu")       \
    X(GPU, "gpu")       \
    X(FRAME, "frame")   \
    X(VULKAN, "vulkan") \
    X(DEVICE, "device") \
    X(SPIRV, "spirv")   \
    X(HEALTH, "health") \
    X(EXPORTER, "exporter")

/* clang-format off */
typedef enum vkp_group {
#define X(id, name) VKP_GROUP_##id,
    VKP_GROUPS(X)
#undef X
    VKP_GROUP_COUNT
} vkp_group;
/* clang-format on */

extern const char *const vkp_group_names[VKP_GROUP_COUNT];

typedef struct vkp_source {
    vkp_family family; /* where an app's label values come from */
    const char *labels[VKP_SOURCE_LABELS_MAX];
    vkp_derive_function *derive;
    bool is_about_exporter; /* so it stands once, with no `app` */
} vkp_source;

typedef enum vkp_metric_type {
    VKP_METRIC_COUNTER,
    VKP_METRIC_GAUGE,
    VKP_METRIC_HISTOGRAM
} vkp_metric_type;

/* Each is how many decimal places its integers have when written in the base unit. */
typedef enum vkp_scale {
    VKP_WHOLE = 0,
    VKP_NANO = 9,
    VKP_PICO = 12
} vkp_scale;

/* A fixed boundary is the limit of a native bucket, so the count below it is exact. */
typedef struct vkp_boundary {
    int native_bucket;
    uint32_t length;
    char seconds[24]; /* in place, so that it is copied whole, with no call */
} vkp_boundary;

typedef struct vkp_metric {
    const char *name; /* as scraped, so a counter's ends in `_total` */
    vkp_metric_type type;
    const char *unit; /* or NULL */
    vkp_group group;
    const vkp_source *source;
    /* False if the node has no such series. Histograms have none: they show the node's timing. */
    bool (*read)(const vkp_node *node, uint32_t index, uint64_t *value);
    uint32_t index; /* for `read` */
    vkp_scale scale;
    const vkp_boundary *boundaries; /* VKP_BOUNDARY_COUNT of them, for a histogram */
    const char *help;
} vkp_metric;

/* Sorted by name. */
extern const vkp_metric vkp_metrics[];
extern const size_t vkp_metric_count;

const char *vkp_metric_type_name(vkp_metric_type type);
uint32_t vkp_source_label_count(const vkp_source *source);

/* The most series that a node gives in the text formats. */
uint32_t vkp_metric_series(const vkp_metric *metric);

#endif
