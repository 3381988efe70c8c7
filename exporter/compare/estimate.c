#include "exporter/compare/estimate.h"

#include <sys/param.h>

/* A call or two show no spread, and are taken to be this uncertain. It fades with more calls. */
#define LONE_CALL_NOISE 0.1
/* Nor can they show whether they lost the processor for a time slice. */
#define TIME_SLICE_NS 4e6
/* Reading the clock takes about this long, and not equally long in every run. */
#define CLOCK_NOISE_NS 10.0

static double square(double value)
{
    return value * value;
}

/* What the buckets say of the fastest calls and of the rest. */
typedef struct split {
    double kept_low, kept_high, rest_low, rest_high; /* limits on the sums */
    double rounding; /* the variance of the first sum, if each bucket's calls lie anywhere in it */
    double sum, squares; /* of all calls, with each of the rest counted as the slowest one kept */
} split;

static split split_histogram(const vkp_timing *timing, uint64_t kept)
{
    const vkp_histogram *histogram = &timing->histogram;
    double min = (double)timing->min_ns, max = (double)timing->max_ns, middle = 0;
    split result = {0};
    for (uint32_t i = 0; i < histogram->length; i++) {
        if (!histogram->counts[i])
            continue;
        uint32_t bucket = histogram->first + i;
        double low = MIN(MAX(bucket ? vkp_bucket_limit_seconds(bucket - 1) * 1e9 : 0, min), max);
        double high = MIN(MAX(vkp_bucket_limit_seconds(bucket) * 1e9, min), max);
        double all = (double)histogram->counts[i], inside = MIN(all, (double)kept);
        middle = kept ? (low + high) / 2 : middle;
        kept -= MIN(kept, histogram->counts[i]);
        result.kept_low += inside * low;
        result.kept_high += inside * high;
        result.rounding += square(inside * (high - low)) / 12;
        result.rest_low += (all - inside) * low;
        result.rest_high += (all - inside) * high;
        result.sum += all * middle;
        result.squares += all * square(middle);
    }
    return result;
}

/* The mean of the `kept` fastest calls, with Yuen's variance for a trimmed mean. */
static vkp_estimate estimate_fastest(const vkp_timing *timing, uint64_t kept)
{
    split parts = split_histogram(timing, kept);
    double calls = (double)timing->calls, total = (double)timing->total_ns, count = (double)kept;

    /* The exact total narrows what the buckets leave open, to nothing if every call is kept. */
    double high = MIN(MIN(parts.kept_high, total - parts.rest_low), total * count / calls);
    double low = MIN(MAX(parts.kept_low, total - parts.rest_high), high);
    if (kept == timing->calls)
        low = high = total;
    double value = MAX((low + high) / 2 / count, 0);

    double scatter = MAX(parts.squares - square(parts.sum) / calls, 0);
    double sampling = kept > 1 ? scatter / (count * (count - 1)) : 0;
    double rounding = MIN(parts.rounding, square(high - low) / 12) / square(count);
    double scarcity = (LONE_CALL_NOISE * value + (calls < 3 ? TIME_SLICE_NS : 0)) / calls;
    return (vkp_estimate){value, sampling + rounding + square(scarcity) + square(CLOCK_NOISE_NS)};
}

vkp_estimate vkp_estimate_typical(const vkp_timing *timing)
{
    return estimate_fastest(timing, timing->calls - timing->calls / 5);
}

vkp_estimate vkp_estimate_mean(const vkp_timing *timing)
{
    return estimate_fastest(timing, timing->calls);
}
