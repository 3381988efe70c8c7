/*
 * The rows of families.h's table that describe shaders.
 *
 * The first four hold detail by shader id and give no series, so --max-series must leave them
 * alone. Past their own limits only detail is lost: every total is also kept in a family of plain
 * values, whose excess goes to `(other)` like any other's. An id has digits, so limit.h admits ids
 * to the first half of a limit only.
 */
#ifndef VKP_PROFILE_SHADER_FAMILIES_H
#define VKP_PROFILE_SHADER_FAMILIES_H

enum {
    VKP_SAMPLING_SAMPLES,    /* draws, dispatches and traces that ran with counting */
    VKP_SAMPLING_EXECUTIONS, /* all of them */
    VKP_SAMPLING_VALUES
};

/* clang-format off */
#define VKP_SHADER_FAMILIES(X)                                                                     \
    /* shader id: the blob of shader/shader.h */                                                   \
    X(SHADER,           1, false, 0,                      VKP_COUNTER,      65536)                 \
    /* shader id, kind of note, text */                                                            \
    X(SHADER_NOTE,      3, false, 0,                      VKP_COUNTER,      131072)                \
    /* shader id: the blob lists the basic blocks, and the values say how often each ran */        \
    X(SHADER_BLOCKS,    1, false, 0,                      VKP_COUNTER,      8192)                  \
    /* shader id, opcode: executed instructions that a program gathered without blocks */          \
    X(SHADER_OPCODE,    2, false, 1,                      VKP_COUNTER,      131072)                \
    /* opcode: instructions in the shaders that a process had no room to list */                   \
    X(UNLISTED_OPCODE,  1, false, 1,                      VKP_GAUGE_MAX,    4096)                  \
    /* opcode: instructions in distinct shaders; in no segment, see vkp_shaders_sum_static */      \
    X(STATIC_OPCODE,    1, false, 1,                      VKP_GAUGE_MAX,    4096)                  \
    /* opcode: instructions */                                                                     \
    X(EXECUTED_OPCODE,  1, false, 1,                      VKP_COUNTER,      4096)                  \
    X(ESTIMATED_OPCODE, 1, false, 1,                      VKP_COUNTER,      4096)                  \
    /* shader name, class: instructions */                                                         \
    X(EXECUTED_CLASS,   2, false, 1,                      VKP_COUNTER,      32768)                 \
    X(ESTIMATED_CLASS,  2, false, 1,                      VKP_COUNTER,      32768)                 \
    /* shader name */                                                                              \
    X(SHADER_SAMPLING,  1, false, VKP_SAMPLING_VALUES,    VKP_COUNTER,      8192)                  \
    /* reason: shaders that ran without being counted */                                           \
    X(SHADER_UNCOUNTED, 1, false, 1,                      VKP_COUNTER,      256)                   \
    /* `exact` or `sampled`: devices on which the layer counted in that mode */                    \
    X(SHADER_MODE,      1, false, 1,                      VKP_COUNTER,      16)
/* clang-format on */

#endif
