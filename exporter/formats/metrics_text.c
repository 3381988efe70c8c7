/* Prometheus text and OpenMetrics 1.0, which differ only in their comments. */
#include "exporter/formats/digits.h"
#include "exporter/formats/exposition.h"

enum {
    LINE_EXTRA_BYTES = 128, /* a line's suffix, `le`, punctuation and number, and the overshoot */
    PIECE_BYTES = 32,
    PREFETCH_AHEAD_BYTES = 4096
};

/* Writes a number and ends the line. */
static inline char *put_scaled(char *at, uint64_t value, vkp_scale scale)
{
    /* Division by a constant is a multiplication. */
    uint64_t whole = scale == VKP_NANO   ? value / 1000000000
                     : scale == VKP_PICO ? value / 1000000000000
                                         : value;
    at = vkp_put_integer(at, whole);
    if (scale != VKP_WHOLE) {
        *at = '.';
        at = vkp_put_digits(at + 1, value, (int)scale);
        while (at[-1] == '0')
            at--;
        at -= at[-1] == '.';
    }
    *at = '\n';
    return at + 1;
}

/* Copies in whole pieces, with no call, and so reads and writes up to a piece too far. */
static inline char *put_pieces(char *at, const char *from, size_t bytes)
{
    for (size_t done = 0; done < bytes; done += PIECE_BYTES)
        memcpy(at + done, from + done, PIECE_BYTES);
    return at + bytes;
}

/* A large body is not in the cache, and each store that misses holds up all that follow. */
static inline void prefetch_for_line(const char *at)
{
    __builtin_prefetch(at + PREFETCH_AHEAD_BYTES, 1);
    __builtin_prefetch(at + PREFETCH_AHEAD_BYTES + 64, 1);
}

/* Each label ends in a comma. Names are printable, so they hold no line end to escape. */
static void add_label(vkp_buffer *out, const char *name, const char *value, size_t value_bytes)
{
    char *at = vkp_buffer_reserve(out, strlen(name) + 2 * value_bytes + sizeof "=\"\",");
    if (!at)
        return;
    at = mempcpy(stpcpy(at, name), "=\"", 2);
    for (size_t i = 0; i < value_bytes; i++) {
        if (value[i] == '"' || value[i] == '\\')
            *at++ = '\\';
        *at++ = value[i];
    }
    vkp_buffer_commit(out, mempcpy(at, "\",", 2));
}

static inline char *put_labels(char *at, const vkp_row *row)
{
    prefetch_for_line(at);
    if (row->labels_bytes) {
        *at++ = '{';
        at = mempcpy(at, row->labels, row->labels_bytes);
        at[-1] = '}';
    }
    *at++ = ' ';
    return at;
}

static void add_value(vkp_buffer *out, const vkp_metric *metric, const vkp_row *row, uint64_t value)
{
    size_t name_bytes = strlen(metric->name);
    char *at = vkp_buffer_reserve(out, name_bytes + row->labels_bytes + LINE_EXTRA_BYTES);
    if (at) {
        at = put_labels(mempcpy(at, metric->name, name_bytes), row);
        vkp_buffer_commit(out, put_scaled(at, value, metric->scale));
    }
}

static void add_histogram(vkp_buffer *out, const vkp_metric *metric, const vkp_row *row,
                          const uint64_t below[VKP_BOUNDARY_COUNT])
{
    const vkp_timing *timing = row->node->timing;
    size_t name_bytes = strlen(metric->name);
    size_t line_bytes = name_bytes + row->labels_bytes + LINE_EXTRA_BYTES;
    char *start = vkp_buffer_reserve(out, vkp_metric_series(metric) * line_bytes);
    if (!start)
        return;

    /* Each bucket's line begins as the first one does. */
    char *at = mempcpy(mempcpy(start, metric->name, name_bytes), "_bucket{", 8);
    at = mempcpy(mempcpy(at, row->labels, row->labels_bytes), "le=\"", 4);
    size_t shared_bytes = (size_t)(at - start);
    const vkp_boundary *boundaries = metric->boundaries;
    char ending[PIECE_BYTES] = "\"} 0\n"; /* has room for twenty digits */
    size_t ending_bytes = 5;
    uint64_t count = 0;
    for (int i = 0; i < VKP_BOUNDARY_COUNT; i++) {
        /* And most end as the one before did. */
        if (below[i] != count)
            ending_bytes = (size_t)(put_scaled(ending + 3, count = below[i], VKP_WHOLE) - ending);
        prefetch_for_line(at);
        const vkp_boundary *boundary = &boundaries[i];
        memcpy(at, boundary->seconds, sizeof boundary->seconds);
        at += boundary->length;
        memcpy(at, ending, sizeof ending);
        at = put_pieces(at + ending_bytes, start, shared_bytes);
    }
    prefetch_for_line(at);
    at = put_scaled(mempcpy(at, "+Inf\"} ", 7), timing->calls, VKP_WHOLE);

    at = put_labels(mempcpy(mempcpy(at, metric->name, name_bytes), "_sum", 4), row);
    at = put_scaled(at, timing->total_ns, VKP_NANO);
    at = put_labels(mempcpy(mempcpy(at, metric->name, name_bytes), "_count", 6), row);
    vkp_buffer_commit(out, put_scaled(at, timing->calls, VKP_WHOLE));
}

static void add_comment(vkp_buffer *out, const char *keyword, const vkp_metric *metric,
                        size_t name_bytes, const char *text)
{
    vkp_buffer_print(out, "# %s %.*s %s\n", keyword, (int)name_bytes, metric->name, text);
}

static size_t begin_text_metric(vkp_buffer *out, const vkp_metric *metric)
{
    add_comment(out, "HELP", metric, strlen(metric->name), metric->help);
    add_comment(out, "TYPE", metric, strlen(metric->name), vkp_metric_type_name(metric->type));
    return 0;
}

static size_t begin_openmetrics_metric(vkp_buffer *out, const vkp_metric *metric)
{
    size_t bytes =
        strlen(metric->name) - (metric->type == VKP_METRIC_COUNTER ? strlen("_total") : 0);
    add_comment(out, "TYPE", metric, bytes, vkp_metric_type_name(metric->type));
    if (metric->unit)
        add_comment(out, "UNIT", metric, bytes, metric->unit);
    add_comment(out, "HELP", metric, bytes, metric->help);
    return 0;
}

void vkp_write_prometheus_text(vkp_buffer *out, const vkp_profile *profile,
                               const vkp_format_options *options)
{
    vkp_encoder encoder = {add_label, begin_text_metric, NULL, add_value, add_histogram};
    vkp_exposition_write(out, profile, options, &encoder);
}

void vkp_write_openmetrics(vkp_buffer *out, const vkp_profile *profile,
                           const vkp_format_options *options)
{
    vkp_encoder encoder = {add_label, begin_openmetrics_metric, NULL, add_value, add_histogram};
    vkp_exposition_write(out, profile, options, &encoder);
    vkp_buffer_add_text(out, "# EOF\n");
}
