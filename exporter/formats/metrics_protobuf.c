/*
 * Prometheus' delimited protobuf. A histogram has both its native buckets and the fixed ones, so
 * that it serves a scraper whichever it is set to keep.
 */
#include "exporter/formats/exposition.h"
#include "exporter/formats/protobuf.h"

/* The field numbers of io.prometheus.client's metrics.proto. */
/* clang-format off */
enum { FAMILY_NAME = 1, FAMILY_HELP = 2, FAMILY_TYPE = 3, FAMILY_METRIC = 4 };
enum { TYPE_COUNTER = 0, TYPE_GAUGE = 1, TYPE_HISTOGRAM = 4 };
enum { METRIC_LABEL = 1, METRIC_GAUGE = 2, METRIC_COUNTER = 3, METRIC_HISTOGRAM = 7 };
enum { LABEL_NAME = 1, LABEL_VALUE = 2 };
enum { NUMBER_VALUE = 1 };
enum { HISTOGRAM_COUNT = 1, HISTOGRAM_SUM = 2, HISTOGRAM_BUCKET = 3, HISTOGRAM_SCHEMA = 5,
       HISTOGRAM_ZERO_THRESHOLD = 6, HISTOGRAM_ZERO_COUNT = 7, HISTOGRAM_POSITIVE_SPAN = 12,
       HISTOGRAM_POSITIVE_DELTA = 13 };
enum { BUCKET_CUMULATIVE_COUNT = 1, BUCKET_UPPER_BOUND = 2 };
enum { SPAN_OFFSET = 1, SPAN_LENGTH = 2 };
/* clang-format on */

/* The usual one. */
#define ZERO_THRESHOLD 0x1p-128

static void add_label(vkp_buffer *out, const char *name, const char *value, size_t value_bytes)
{
    size_t label = vkp_protobuf_begin(out, METRIC_LABEL);
    vkp_protobuf_string(out, LABEL_NAME, name);
    vkp_protobuf_bytes(out, LABEL_VALUE, value, value_bytes);
    vkp_protobuf_end(out, label);
}

static size_t begin_metric(vkp_buffer *out, const vkp_metric *metric)
{
    static const uint32_t types[] = {[VKP_METRIC_COUNTER] = TYPE_COUNTER,
                                     [VKP_METRIC_GAUGE] = TYPE_GAUGE,
                                     [VKP_METRIC_HISTOGRAM] = TYPE_HISTOGRAM};
    size_t family = vkp_protobuf_begin(out, 0);
    vkp_protobuf_string(out, FAMILY_NAME, metric->name);
    vkp_protobuf_string(out, FAMILY_HELP, metric->help);
    vkp_protobuf_unsigned(out, FAMILY_TYPE, types[metric->type]);
    return family;
}

static double in_base_unit(uint64_t value, vkp_scale scale)
{
    return (double)value / (scale == VKP_NANO ? 1e9 : scale == VKP_PICO ? 1e12 : 1);
}

static void add_value(vkp_buffer *out, const vkp_metric *metric, const vkp_row *row, uint64_t value)
{
    size_t series = vkp_protobuf_begin(out, FAMILY_METRIC);
    vkp_buffer_add(out, row->labels, row->labels_bytes);
    size_t number =
        vkp_protobuf_begin(out, metric->type == VKP_METRIC_COUNTER ? METRIC_COUNTER : METRIC_GAUGE);
    vkp_protobuf_double(out, NUMBER_VALUE, in_base_unit(value, metric->scale));
    vkp_protobuf_end(out, number);
    vkp_protobuf_end(out, series);
}

static void add_fixed_buckets(vkp_buffer *out, const vkp_boundary *boundaries,
                              const uint64_t below[VKP_BOUNDARY_COUNT])
{
    for (int i = 0; i < VKP_BOUNDARY_COUNT; i++) {
        uint32_t limit = (uint32_t)(boundaries[i].native_bucket - VKP_BUCKET_NATIVE_OFFSET);
        size_t bucket = vkp_protobuf_begin(out, HISTOGRAM_BUCKET);
        vkp_protobuf_unsigned(out, BUCKET_CUMULATIVE_COUNT, below[i]);
        vkp_protobuf_double(out, BUCKET_UPPER_BOUND, vkp_bucket_limit_seconds(limit));
        vkp_protobuf_end(out, bucket);
    }
}

static void add_span(vkp_buffer *out, int64_t offset, uint32_t length)
{
    size_t span = vkp_protobuf_begin(out, HISTOGRAM_POSITIVE_SPAN);
    vkp_protobuf_zigzag(out, SPAN_OFFSET, offset);
    vkp_protobuf_unsigned(out, SPAN_LENGTH, length);
    vkp_protobuf_end(out, span);
}

/* A span is a run of buckets in use, placed by its distance from the end of the one before. */
static void add_native_buckets(vkp_buffer *out, const vkp_histogram *histogram)
{
    const uint64_t *counts = histogram->counts;
    uint32_t start = histogram->length && !histogram->first;
    vkp_protobuf_zigzag(out, HISTOGRAM_SCHEMA, VKP_BUCKET_SCHEMA);
    vkp_protobuf_double(out, HISTOGRAM_ZERO_THRESHOLD, ZERO_THRESHOLD);
    vkp_protobuf_unsigned(out, HISTOGRAM_ZERO_COUNT, start ? counts[0] : 0);

    /* This is what tells a native histogram without calls from a classic one. */
    if (!histogram->length)
        add_span(out, 0, 0);
    int64_t span_end = -(int64_t)histogram->first - VKP_BUCKET_NATIVE_OFFSET;
    for (uint32_t i = start; i < histogram->length; i++) {
        uint32_t first = i;
        while (i < histogram->length && counts[i])
            i++;
        if (i == first)
            continue;
        add_span(out, first - span_end, i - first);
        span_end = i;
    }

    uint64_t previous = 0;
    for (uint32_t i = start; i < histogram->length; i++) {
        if (counts[i]) {
            vkp_protobuf_zigzag(out, HISTOGRAM_POSITIVE_DELTA, (int64_t)(counts[i] - previous));
            previous = counts[i];
        }
    }
}

static void add_histogram(vkp_buffer *out, const vkp_metric *metric, const vkp_row *row,
                          const uint64_t below[VKP_BOUNDARY_COUNT])
{
    const vkp_timing *timing = row->node->timing;
    size_t series = vkp_protobuf_begin(out, FAMILY_METRIC);
    vkp_buffer_add(out, row->labels, row->labels_bytes);
    size_t histogram = vkp_protobuf_begin(out, METRIC_HISTOGRAM);
    vkp_protobuf_unsigned(out, HISTOGRAM_COUNT, timing->calls);
    vkp_protobuf_double(out, HISTOGRAM_SUM, in_base_unit(timing->total_ns, VKP_NANO));
    add_fixed_buckets(out, metric->boundaries, below);
    add_native_buckets(out, &timing->histogram);
    vkp_protobuf_end(out, histogram);
    vkp_protobuf_end(out, series);
}

void vkp_write_prometheus_protobuf(vkp_buffer *out, const vkp_profile *profile,
                                   const vkp_format_options *options)
{
    vkp_encoder encoder = {add_label, begin_metric, vkp_protobuf_end, add_value, add_histogram};
    vkp_exposition_write(out, profile, options, &encoder);
}
