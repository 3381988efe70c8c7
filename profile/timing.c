#include "profile/timing.h"

#include <sys/param.h>

/*
 * A double's top four mantissa bits split each power of two into sixteen cells, and no cell holds
 * more than one bucket limit. STEP is for the cell with limit K, whose mantissa is given: the sum
 * carries into the next eighth just above the limit. FLAT is for a cell that lies wholly in K.
 */
#define EIGHTH(k) (((int64_t)(k)-1023 * 8 - VKP_BUCKET_NATIVE_OFFSET) * (INT64_C(1) << 49))
#define STEP(k, mantissa) (EIGHTH((k) + 1) - (mantissa)-1)
#define FLAT(k, cell) (EIGHTH(k) - (cell) * (INT64_C(1) << 48))

const int64_t vkp_bucket_adjustments[16] = {
    STEP(0, 0),
    STEP(1, 0x172b83c7d517b),
    FLAT(2, 2),
    STEP(2, 0x306fe0a31b715),
    STEP(3, 0x4bfdad5362a27),
    FLAT(4, 5),
    STEP(4, 0x6a09e667f3bcd),
    FLAT(5, 7),
    STEP(5, 0x8ace5422aa0db),
    FLAT(6, 9),
    STEP(6, 0xae89f995ad3ad),
    FLAT(7, 11),
    FLAT(7, 12),
    STEP(7, 0xd5818dcfba487),
    FLAT(8, 14),
    FLAT(8, 15),
};

double vkp_bucket_limit_seconds(uint32_t bucket)
{
    static const double eighths[8] = {
        1.0,
        1.0905077326652577,
        1.189207115002721,
        1.2968395546510096,
        1.4142135623730951,
        1.5422108254079407,
        1.681792830507429,
        1.8340080864093424,
    };
    double lowest = 1.0 / (double)(UINT64_C(1) << (-VKP_BUCKET_NATIVE_OFFSET / 8));
    return bucket ? lowest * (double)(UINT64_C(1) << (bucket / 8)) * eighths[bucket % 8] : 0;
}

static bool merge_histogram(vkp_histogram *into, const vkp_histogram *from, vkp_arena *arena)
{
    if (!from->length)
        return true;
    uint32_t first = from->first, end = from->first + from->length;
    if (into->length) {
        first = MIN(first, into->first);
        end = MAX(end, into->first + into->length);
    }
    if (end - first > into->length) {
        uint64_t *counts = vkp_arena_allocate(arena, (end - first) * sizeof *counts);
        if (!counts)
            return false;
        if (into->length)
            memcpy(counts + (into->first - first), into->counts, into->length * sizeof *counts);
        *into = (vkp_histogram){first, end - first, counts};
    }
    uint64_t *counts = into->counts + (from->first - into->first);
    for (uint32_t i = 0; i < from->length; i++)
        counts[i] += from->counts[i];
    return true;
}

static void merge_window(vkp_window *into, const vkp_window *from)
{
    into->calls += from->calls;
    into->total_ns += from->total_ns;
    into->frames = MAX(into->frames, from->frames);
    into->ns_per_frame += from->ns_per_frame;
    into->calls_per_frame += from->calls_per_frame;
    if (from->frame_max_ns) {
        into->frame_min_ns =
            into->frame_max_ns ? MIN(into->frame_min_ns, from->frame_min_ns) : from->frame_min_ns;
        into->frame_max_ns = MAX(into->frame_max_ns, from->frame_max_ns);
    }
}

bool vkp_timing_merge(vkp_timing *into, const vkp_timing *from, vkp_arena *arena)
{
    if (!merge_histogram(&into->histogram, &from->histogram, arena))
        return false;
    if (from->calls) {
        into->min_ns = into->calls ? MIN(into->min_ns, from->min_ns) : from->min_ns;
        into->max_ns = MAX(into->max_ns, from->max_ns);
    }
    into->calls += from->calls;
    into->total_ns += from->total_ns;
    into->self_ns += from->self_ns;
    if (from->last_end_ns >= into->last_end_ns) {
        into->last_ns = from->last_ns;
        into->last_end_ns = from->last_end_ns;
    }
    merge_window(&into->window, &from->window);
    return true;
}

double vkp_timing_quantile_ns(const vkp_timing *timing, double quantile)
{
    const vkp_histogram *histogram = &timing->histogram;
    double rank = quantile * (double)timing->calls;
    uint64_t seen = 0;
    for (uint32_t i = 0; i < histogram->length; i++) {
        seen += histogram->counts[i];
        if (!seen || (double)seen < rank)
            continue;
        /* The harmonic mean of the bucket's ends is equally far from both, relatively. */
        double middle = vkp_bucket_limit_seconds(histogram->first + i) * 1e9 * 0.9567053825;
        return MIN(MAX(middle, (double)timing->min_ns), (double)timing->max_ns);
    }
    return (double)timing->max_ns;
}

double vkp_timing_average_ns(const vkp_timing *timing)
{
    const vkp_window *window = &timing->window;
    return window->calls ? (double)window->total_ns / (double)window->calls : 0;
}
