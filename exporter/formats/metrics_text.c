/*
 * Prometheus text and OpenMetrics 1.0, which differ only in their comments. Numbers are written
 * with integer arithmetic: it is exact, follows no locale, and is ten times as fast as printf.
 */
#include "exporter/formats/exposition.h"

enum {
    LINE_EXTRA_BYTES = 96 /* a line's suffix, `le`, punctuation and number */
};

static inline char *put_integer(char *at, uint64_t value)
{
    int digits = 1;
    for (uint64_t power = 10; digits < 20 && value >= power; power *= 10)
        digits++;
    for (char *digit = at + digits; digit > at; value /= 10)
        *--digit = (char)('0' + value % 10);
    return at + digits;
}

/* Writes a number and ends the line. */
static inline char *put_scaled(char *at, uint64_t value, vkp_scale scale)
{
    uint64_t one = scale == VKP_NANO ? 1000000000 : scale == VKP_PICO ? 1000000000000 : 1;
    at = put_integer(at, value / one);
    if (value % one) {
        /* The leading 1 keeps the zeroes after it, and gives its place to the point. */
        char *point = at;
        at = put_integer(at, one + value % one);
        *point = '.';
        while (at[-1] == '0')
            at--;
    }
    *at++ = '\n';
    return at;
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

static char *put_labels(char *at, const vkp_row *row)
{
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
    for (int i = 0; i < VKP_BOUNDARY_COUNT; i++) {
        const vkp_boundary *boundary = &metric->boundaries[i];
        memcpy(at, boundary->seconds, sizeof boundary->seconds);
        at = put_integer(mempcpy(at + boundary->length, "\"} ", 3), below[i]);
        *at++ = '\n';
        at = mempcpy(at, start, shared_bytes);
    }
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
