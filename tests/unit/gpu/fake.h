/*
 * A driver for what no software driver has: several queues, narrow counters, device groups, loss.
 *
 * Its clock is exact. A draw takes a tick a vertex, a dispatch a tick a group, a fill a tick a
 * byte, a decode a tick a byte, a wait a tick an event, and a pass FAKE_PASS_TICKS to begin and as
 * many to end. A queue idles FAKE_GAP_TICKS before each batch. It aborts when one of the rules that
 * concern a profiler is broken, and names the rule.
 */
#ifndef VKP_TESTS_UNIT_GPU_FAKE_H
#define VKP_TESTS_UNIT_GPU_FAKE_H

#include "collectors/gpu/newer.h"

#include <stdbool.h>

#define FAKE_PASS_TICKS 5
#define FAKE_GAP_TICKS 1000000

enum {
    FAKE_GRAPHICS_FAMILY,
    FAKE_TRANSFER_FAMILY,
    FAKE_STAMPLESS_FAMILY,
    FAKE_FAMILIES
};

enum {
    FAKE_VENDOR_IMMEDIATE = 0x10de,
    FAKE_VENDOR_TILED = 0x13b5
};

extern struct fake {
    /* A test sets these. */
    uint32_t vendor;
    bool is_software;
    VkQueueFlags more_flags; /* of the graphics family */
    uint32_t stamp_bits;
    uint32_t stamp_ticks; /* what a stamp adds to the work that follows it */
    float period;
    uint8_t uuid_end;
    uint64_t first_tick;
    int64_t gap_ticks;
    uint64_t budget_bytes;
    bool holds_work; /* until fake_run */
    bool lacks_query_pools, lacks_memory, loses_copies;
    VkResult result;                                 /* of submits and waits */
    void (*in_query_pool)(void), (*in_memory)(void); /* called while it makes one */

    /* It counts these. */
    uint64_t stamps, waits, objects;
    uint64_t query_pools, command_buffers; /* ever made */
    uint64_t added_buffers, fences;        /* submitted; the buffers are the profiler's */
    bool statistics_enabled;
} fake;

PFN_vkVoidFunction fake_proc_addr(VkInstance instance, const char *name);

/* Executes the work that a queue holds. */
void fake_run(VkQueue queue);

#endif
