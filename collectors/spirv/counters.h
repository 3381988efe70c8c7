/*
 * The SPIR-V that counts.
 *
 * An invocation counts in a private array, and flushes it to the device's buffer before it ends.
 * Where the stage has subgroups, they sum first, and add each counter once. Not every device
 * has 64-bit integers or atomics, so a 64-bit number is always two words and a carry.
 */
#ifndef VKP_COLLECTORS_SPIRV_COUNTERS_H
#define VKP_COLLECTORS_SPIRV_COUNTERS_H

#include "collectors/spirv/emitter.h"
#include "collectors/spirv/plan.h"

/* The ways to flush are the combinations of these bits. */
typedef enum vkp_flush {
    VKP_FLUSH_ALONE = 0,
    VKP_FLUSH_BY_SUBGROUP = 1,
    /*
     * A helper must not add to a sum, nor be given a counter, since its atomics vanish. On
     * SwiftShader a demoted one's do not, and it must not count either.
     */
    VKP_FLUSH_WITHOUT_HELPERS = 2,
    VKP_FLUSH_COUNT = 4
} vkp_flush;

typedef struct vkp_counters {
    vkp_emitter *emitter;
    const vkp_plan *plan;
    uint64_t address;
    uint32_t scope; /* of the atomics */
    vkp_flush used; /* the bits of every flush so far */
    /* Ids: */
    uint32_t variable, zeroes, word_pointer_type;
    uint32_t helper_variable; /* if a flush reads one */
    uint32_t buffer, buffer_type, buffer_word_type;
    uint32_t local_array_type, local_word_type;
    uint32_t flushes[VKP_FLUSH_COUNT];
} vkp_counters;

/* Declares the private array and the buffer. The fields before the ids must be set. */
void vkp_counters_declare(vkp_counters *counters);

/* Writes the function `flushes[flush]`, unless it exists. No other function may be open. */
void vkp_counters_define_flush(vkp_counters *counters, vkp_flush flush);

/* Writes the instructions that add one to a counter. */
void vkp_counters_increment(vkp_counters *counters, uint32_t counter);

#endif
