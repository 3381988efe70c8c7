/*
 * Compares old runs with new ones. Each run is reduced to measures as it is added, so that only one
 * profile need be in memory; then every measure gets a verdict. docs/ci.md explains the rules.
 */
#ifndef VKP_EXPORTER_COMPARE_COMPARISON_H
#define VKP_EXPORTER_COMPARE_COMPARISON_H

#include "exporter/compare/estimate.h"
#include "exporter/formats/buffer.h"
#include "profile/profile.h"

typedef enum vkp_side {
    VKP_OLD,
    VKP_NEW,
    VKP_SIDES
} vkp_side;

typedef enum vkp_measure_kind {
    VKP_MEASURE_APP, /* only a parent of the others */
    VKP_MEASURE_SETTING,
    VKP_MEASURE_FRAME,
    VKP_MEASURE_CPU,
    VKP_MEASURE_GPU,
    VKP_MEASURE_GPU_TOTAL,
    VKP_MEASURE_STATIC, /* from here on they count instructions */
    VKP_MEASURE_EXECUTED,
    VKP_MEASURE_EXECUTED_TOTAL,
    VKP_MEASURE_ESTIMATED
} vkp_measure_kind;

/* What a cost is divided by, so that runs of different length compare. The best comes first. */
typedef enum vkp_basis {
    VKP_PER_FRAME,
    VKP_PER_CALL,
    VKP_PER_SUBMIT,
    VKP_IN_ALL,
    VKP_BASES
} vkp_basis;

/* One run's numbers for a measure. */
typedef struct vkp_observation {
    struct vkp_observation *next;
    vkp_estimate typical, mean;
    double factors[VKP_BASES]; /* that take those to each basis; zero for one that does not apply */
    double share;              /* of the app's CPU time, GPU time or instructions */
    double weight;             /* the same, but all times are shares of one whole */
} vkp_observation;

typedef enum vkp_change {
    VKP_UNCHANGED,
    VKP_SLOWER,
    VKP_FASTER,
    VKP_UNSURE, /* the mean rose, but only through the slowest calls */
    VKP_APPEARED,
    VKP_VANISHED
} vkp_change;

typedef struct vkp_measure {
    struct vkp_measure *parent; /* a section's enclosing one, or else the app */
    vkp_measure_kind kind;
    const char *name;
    uint64_t key;
    vkp_observation *runs[VKP_SIDES];
    uint32_t run_counts[VKP_SIDES];
    bool ran_untimed[VKP_SIDES]; /* in some run it was executed, and never timed */
    unsigned kinds[VKP_SIDES];   /* of an app: a bit for each kind that it has */

    /* The verdict. */
    vkp_change change;
    vkp_basis basis;
    double values[VKP_SIDES];
    double noise;     /* the least difference between those that would have counted */
    double effect;    /* the difference as a share of the whole run */
    double inherited; /* the part of that which slower children explain */
    bool regressed;
} vkp_measure;

typedef struct vkp_comparison_rules {
    double threshold; /* 0.05 for 5% */
    double min_share; /* a section below this share is listed, but is no regression */
    bool by_mean;
    const char *app; /* only the apps of this name, or NULL */
} vkp_comparison_rules;

/* Zeroed but for its rules, it is empty. */
typedef struct vkp_comparison {
    vkp_comparison_rules rules;
    uint32_t run_counts[VKP_SIDES];
    uint32_t app_count;
    vkp_buffer measures; /* pointers, parents before their children */
    vkp_map by_key;
    vkp_arena arena;

    /* The verdict. */
    vkp_measure **changes; /* largest effect first */
    size_t change_count;
    size_t shared_app_count;
    size_t compared_count; /* times and executed counts that both sides have */
    size_t regression_count;
    vkp_buffer warnings; /* sentences, each with a zero byte after it */
} vkp_comparison;

void vkp_comparison_add(vkp_comparison *comparison, vkp_side side, const vkp_profile *profile);

/* Call it once. False if memory ran out, now or while adding. */
bool vkp_comparison_judge(vkp_comparison *comparison);

void vkp_comparison_finish(vkp_comparison *comparison);

/* Whether a regression starts here, rather than in a section inside. */
static inline bool vkp_measure_is_cause(const vkp_measure *measure)
{
    return measure->regressed && measure->inherited < measure->effect / 2;
}

#endif
