/* Tells each measure's change from noise, and a regression from a change. */
#include "exporter/compare/comparison.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

/* A difference counts from so many standard errors. */
#define STANDARD_ERRORS 3.0

typedef struct summary {
    double value;
    double within;  /* its variance, as the runs' histograms have it */
    double scatter; /* the runs' squared distances from it */
    double share, weight;
} summary;

typedef struct difference {
    summary sides[VKP_SIDES];
    double noise;
    int direction; /* 1 or -1 if it is beyond both the noise and the threshold */
} difference;

static summary summarise(const vkp_measure *measure, vkp_side side, bool by_mean)
{
    summary result = {0};
    double count = measure->run_counts[side], squares = 0;
    for (const vkp_observation *run = measure->runs[side]; run; run = run->next) {
        vkp_estimate cost =
            vkp_estimate_scaled(by_mean ? run->mean : run->typical, run->factors[measure->basis]);
        result.value += cost.value / count;
        result.within += cost.variance / (count * count);
        result.share += run->share / count;
        result.weight += run->weight / count;
        squares += cost.value * cost.value;
    }
    result.scatter = MAX(squares - count * result.value * result.value, 0);
    return result;
}

/* Student's t at 1%, one-sided. With one degree of freedom it is 31.8, which nothing would pass. */
static double critical_value(uint32_t freedom)
{
    static const double values[] = {6.96, 6.96, 4.54, 3.75, 3.36, 3.14};
    return freedom <= sizeof values / sizeof *values ? values[freedom - 1] : STANDARD_ERRORS;
}

static difference compare(const vkp_measure *measure, double threshold, bool by_mean)
{
    summary old = summarise(measure, VKP_OLD, by_mean), new = summarise(measure, VKP_NEW, by_mean);
    difference result = {{old, new}, STANDARD_ERRORS * sqrt(old.within + new.within), 0};
    uint32_t olds = measure->run_counts[VKP_OLD], news = measure->run_counts[VKP_NEW];
    if (olds && news && olds + news > 2) {
        double pooled = (old.scatter + new.scatter) / (olds + news - 2);
        double between = critical_value(olds + news - 2) * sqrt(pooled * (1.0 / olds + 1.0 / news));
        result.noise = MAX(result.noise, between);
    }
    double change = new.value - old.value;
    if (fabs(change) > result.noise && fabs(change) > threshold * old.value)
        result.direction = change > 0 ? 1 : -1;
    return result;
}

/* The best basis that every run has, or VKP_BASES. */
static vkp_basis common_basis(const vkp_measure *measure)
{
    for (int basis = 0; basis < VKP_BASES; basis++) {
        bool is_common = true;
        for (int side = 0; side < VKP_SIDES; side++) {
            for (const vkp_observation *run = measure->runs[side]; run; run = run->next)
                is_common &= run->factors[basis] > 0;
        }
        if (is_common)
            return basis;
    }
    return VKP_BASES;
}

static bool can_regress(vkp_measure_kind kind)
{
    return kind < VKP_MEASURE_STATIC || kind == VKP_MEASURE_EXECUTED_TOTAL;
}

static vkp_change classify(const vkp_comparison_rules *rules, const vkp_measure *measure,
                           difference *found)
{
    *found = compare(measure, rules->threshold, rules->by_mean);
    if (!measure->runs[VKP_OLD] || !measure->runs[VKP_NEW])
        return measure->runs[VKP_NEW] ? VKP_APPEARED : VKP_VANISHED;
    if (found->direction)
        return found->direction > 0 ? VKP_SLOWER : VKP_FASTER;

    difference of_means = compare(measure, rules->threshold, true);
    if (of_means.direction <= 0)
        return VKP_UNCHANGED;
    /* Slow calls that come in run after run are the program's own, not the machine's. */
    *found = of_means;
    bool is_repeated = measure->run_counts[VKP_OLD] > 2 && measure->run_counts[VKP_NEW] > 2;
    return is_repeated ? VKP_SLOWER : VKP_UNSURE;
}

static void judge_measure(vkp_comparison *comparison, vkp_measure *measure)
{
    measure->basis = common_basis(measure);
    if (measure->basis == VKP_BASES || !(measure->runs[VKP_OLD] || measure->runs[VKP_NEW]))
        return;
    /* What only missed the budget for stamps has neither appeared nor vanished. */
    for (int side = 0; side < VKP_SIDES; side++) {
        if (!measure->runs[side] && measure->ran_untimed[side])
            return;
    }
    difference found;
    measure->change = classify(&comparison->rules, measure, &found);
    const summary *old = &found.sides[VKP_OLD], *new = &found.sides[VKP_NEW];
    const summary *larger = new->value > old->value ? new : old;
    measure->values[VKP_OLD] = old->value;
    measure->values[VKP_NEW] = new->value;
    measure->noise = found.noise;
    if (larger->value > 0)
        measure->effect = fabs(new->value - old->value) / larger->value * larger->weight;
    measure->regressed = measure->change == VKP_SLOWER && can_regress(measure->kind) &&
                         new->share >= comparison->rules.min_share;
    if (measure->regressed)
        measure->parent->inherited += measure->effect;
    comparison->regression_count += measure->regressed;
    comparison->compared_count +=
        measure->runs[VKP_OLD] && measure->runs[VKP_NEW] && can_regress(measure->kind);
    if (measure->change != VKP_UNCHANGED)
        comparison->changes[comparison->change_count++] = measure;
}

static const vkp_measure *app_of(const vkp_measure *measure)
{
    return measure->parent ? app_of(measure->parent) : measure;
}

static void warn_if_uneven(vkp_comparison *comparison, const vkp_measure *measure)
{
    const uint32_t *all = measure->parent ? measure->parent->run_counts : comparison->run_counts;
    const uint32_t *counts = measure->run_counts;
    if (counts[VKP_OLD] >= all[VKP_OLD] && counts[VKP_NEW] >= all[VKP_NEW])
        return;
    vkp_buffer *out = &comparison->warnings;
    if (counts[VKP_OLD] && counts[VKP_NEW])
        vkp_buffer_print(out, "only some runs have ");
    else
        vkp_buffer_print(out, "only the %s side has ", counts[VKP_OLD] ? "old" : "new");
    vkp_buffer_print(out, "%s%s", measure->parent ? "" : "the app ", measure->name);
    if (measure->parent && comparison->app_count > 1)
        vkp_buffer_print(out, ", in %s", measure->parent->name);
    vkp_buffer_add(out, "", 1);
}

static int largest_first(const void *left, const void *right)
{
    const vkp_measure *a = *(vkp_measure *const *)left, *b = *(vkp_measure *const *)right;
    int order = (a->effect < b->effect) - (a->effect > b->effect);
    return order ? order : (a->key > b->key) - (a->key < b->key);
}

bool vkp_comparison_judge(vkp_comparison *comparison)
{
    vkp_measure **measures = (vkp_measure **)comparison->measures.data;
    size_t count = comparison->measures.length / sizeof *measures;
    comparison->changes = vkp_arena_allocate(&comparison->arena, (count + 1) * sizeof *measures);
    if (comparison->arena.failed || comparison->measures.failed)
        return false;
    for (size_t i = 0; i < count; i++) {
        const vkp_measure *app = app_of(measures[i]);
        bool is_shared = app->runs[VKP_OLD] && app->runs[VKP_NEW];
        comparison->shared_app_count += measures[i] == app && is_shared;
        if (measures[i] != app && !is_shared)
            continue;
        /* Instructions that one side did not count have neither appeared nor vanished. */
        vkp_measure_kind kind = measures[i]->kind;
        bool is_counted = (app->kinds[VKP_OLD] & app->kinds[VKP_NEW]) >> kind & 1;
        if (kind <= VKP_MEASURE_SETTING)
            warn_if_uneven(comparison, measures[i]);
        else if (kind < VKP_MEASURE_STATIC || is_counted)
            judge_measure(comparison, measures[i]);
    }
    qsort(comparison->changes, comparison->change_count, sizeof *measures, largest_first);
    return !comparison->warnings.failed;
}
