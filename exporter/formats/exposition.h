/*
 * What the formats of /metrics share: the walk over the table of metrics, the apps and their nodes,
 * in sorted order. An encoder turns each step into bytes. A node's labels are encoded once, for all
 * the metrics that read it.
 */
#ifndef VKP_EXPORTER_FORMATS_EXPOSITION_H
#define VKP_EXPORTER_FORMATS_EXPOSITION_H

#include "exporter/formats/formats.h"
#include "exporter/registry/metrics.h"

/* The longest `section` label. A longer path ends in a hash, as a long name does. */
#define VKP_PATH_LABEL_MAX 1024

typedef struct vkp_row {
    const vkp_node *node;
    const char *labels; /* what `add_label` wrote for each of them */
    size_t labels_bytes;
} vkp_row;

typedef struct vkp_encoder {
    void (*add_label)(vkp_buffer *out, const char *name, const char *value, size_t value_bytes);
    /* These two surround each metric that has series; the second is given the first's result. */
    size_t (*begin_metric)(vkp_buffer *out, const vkp_metric *metric);
    void (*end_metric)(vkp_buffer *out, size_t begun);
    void (*add_value)(vkp_buffer *out, const vkp_metric *metric, const vkp_row *row,
                      uint64_t value);
    /* `below` has the count at or below each of the metric's boundaries. */
    void (*add_histogram)(vkp_buffer *out, const vkp_metric *metric, const vkp_row *row,
                          const uint64_t below[VKP_BOUNDARY_COUNT]);
} vkp_encoder;

void vkp_exposition_write(vkp_buffer *out, const vkp_profile *profile,
                          const vkp_format_options *options, const vkp_encoder *encoder);

#endif
