#include "exporter/registry/series_limit.h"

#include "exporter/registry/metrics.h"
#include "profile/limit.h"
#include "profile/names.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    DEFAULT_APP_SERIES = 50000,
    DEFAULT_TOTAL_SERIES = 500000
};

/*
 * The families whose names programs choose, each with its share of an app's limit in percent. The
 * shares are fixed, so that one family's growth takes nothing back from another.
 */
static const uint32_t shares[VKP_FAMILY_COUNT] = {
    [VKP_FAMILY_CPU_SECTION] = 40,    [VKP_FAMILY_GPU_SECTION] = 42,
    [VKP_FAMILY_GPU_PIPELINE] = 4,    [VKP_FAMILY_EXECUTED_CLASS] = 6,
    [VKP_FAMILY_ESTIMATED_CLASS] = 6, [VKP_FAMILY_SHADER_SAMPLING] = 2,
};

/* The most series that each thing can lead to, those of its `(other)` included. */
typedef struct costs {
    uint32_t name[VKP_FAMILY_COUNT];
    uint32_t app; /* without any name */
    uint32_t exporter;
} costs;

static costs work_out_costs(void)
{
    costs result = {0};
    for (size_t i = 0; i < vkp_metric_count; i++) {
        const vkp_source *source = vkp_metrics[i].source;
        uint32_t series = vkp_metric_series(&vkp_metrics[i]);
        if (source->is_about_exporter) {
            result.exporter += source->labels[0] ? VKP_REJECTION_COUNT : 1;
            continue;
        }
        result.app += series;
        if (source->labels[0])
            result.name[source->family] +=
                vkp_families[source->family].has_sections ? 2 * series : series;
    }
    return result;
}

static bool replace_tree(vkp_app *app, vkp_tree *limited)
{
    if (limited) {
        vkp_tree_destroy(app->tree);
        app->tree = limited;
    }
    return limited;
}

static bool limit_apps(vkp_profile *profile, const costs *cost, uint64_t limit, uint64_t *refused)
{
    /* Names without a share are ours or a driver's: they get as many as one segment can hold. */
    uint32_t names[VKP_FAMILY_COUNT];
    for (int family = 0; family < VKP_FAMILY_COUNT; family++) {
        if (!cost->name[family])
            names[family] = UINT32_MAX;
        else if (shares[family])
            names[family] = (uint32_t)(limit * shares[family] / 100 / cost->name[family]);
        else
            names[family] = 2 * vkp_families[family].node_limit;
    }
    for (vkp_app *app = profile->apps; app; app = app->next) {
        /* The first half of a limit is open to any name. */
        bool has_room = true;
        for (int family = 0; family < VKP_FAMILY_COUNT; family++)
            has_room &= app->tree->family_sizes[family] <= names[family] / 2;
        if (!has_room && !replace_tree(app, vkp_tree_limit(app->tree, names, refused)))
            return false;
    }
    return true;
}

/* An app or a name, which takes its part of the limit on all apps when it is first seen. */
typedef struct arrival {
    uint64_t unix_ns;
    uint32_t series;
} arrival;

static int by_time(const void *left, const void *right)
{
    const arrival *a = left, *b = right;
    return (a->unix_ns > b->unix_ns) - (a->unix_ns < b->unix_ns);
}

static size_t list_arrivals(const vkp_profile *profile, const costs *cost, arrival *arrivals)
{
    size_t count = 0;
    for (const vkp_app *app = profile->apps; app; app = app->next) {
        arrivals[count++] = (arrival){app->first_seen_unix_ns, cost->app};
        for (int family = 0; family < VKP_FAMILY_COUNT; family++) {
            VKP_FOR_EACH_NODE (node, &app->tree->roots[family]) {
                if (cost->name[family] && strcmp(node->name, VKP_NAME_OTHER) != 0)
                    arrivals[count++] = (arrival){node->first_seen_ns, cost->name[family]};
            }
        }
    }
    return count;
}

/* Finds the last moment at which all that had been seen still fitted. False when out of memory. */
static bool find_closing_time(const vkp_profile *profile, const costs *cost, uint64_t limit,
                              uint64_t *closing_unix_ns)
{
    /* The app `(other)` always has room. */
    uint64_t used = cost->exporter + cost->app, at_most = used;
    size_t count = 0;
    for (const vkp_app *app = profile->apps; app; app = app->next) {
        count += app->tree->node_count;
        at_most += cost->app;
        for (int family = 0; family < VKP_FAMILY_COUNT; family++)
            at_most += (uint64_t)app->tree->family_sizes[family] * cost->name[family];
    }
    *closing_unix_ns = UINT64_MAX;
    if (at_most <= limit || !count)
        return true;

    arrival *arrivals = calloc(count, sizeof *arrivals);
    if (!arrivals)
        return false;
    count = list_arrivals(profile, cost, arrivals);
    qsort(arrivals, count, sizeof *arrivals, by_time);
    for (size_t i = 0; i < count && *closing_unix_ns == UINT64_MAX; i++) {
        if ((used += arrivals[i].series) > limit)
            *closing_unix_ns = MAX(arrivals[i].unix_ns, 1) - 1;
    }
    free(arrivals);
    return true;
}

static void insert_sorted(vkp_profile *profile, vkp_app *app)
{
    vkp_app **link = &profile->apps;
    while (*link && strcmp((*link)->name, app->name) < 0)
        link = &(*link)->next;
    app->next = *link;
    *link = app;
}

/* Sums the apps that came too late into one. */
static bool merge_late_apps(vkp_profile *profile, uint64_t closing_unix_ns, uint64_t *refused)
{
    vkp_app *other = vkp_arena_allocate(&profile->arena, sizeof *other);
    if (!other || !(other->tree = vkp_tree_create()))
        return false;
    other->name = VKP_NAME_OTHER;
    uint64_t count = 0;
    for (vkp_app **link = &profile->apps, *app; (app = *link);) {
        if (app->first_seen_unix_ns <= closing_unix_ns && strcmp(app->name, other->name) != 0) {
            link = &app->next;
            continue;
        }
        vkp_tree_add_tree(other->tree, app->tree);
        other->running_count += app->running_count;
        vkp_app_destroy_trees(app);
        *link = app->next;
        count++;
    }
    bool failed = other->tree->arena.failed;
    *refused += count;
    if (count)
        insert_sorted(profile, other);
    else
        vkp_app_destroy_trees(other);
    return !failed;
}

static bool limit_total(vkp_profile *profile, const costs *cost, uint64_t limit, uint64_t *refused)
{
    uint64_t closing_unix_ns;
    if (!find_closing_time(profile, cost, limit, &closing_unix_ns))
        return false;
    if (closing_unix_ns == UINT64_MAX)
        return true;
    if (!merge_late_apps(profile, closing_unix_ns, refused))
        return false;
    for (vkp_app *app = profile->apps; app; app = app->next) {
        if (!replace_tree(app, vkp_tree_limit_until(app->tree, closing_unix_ns, refused)))
            return false;
    }
    return true;
}

vkp_series_limits vkp_series_limits_with_defaults(vkp_series_limits limits)
{
    if (!limits.app)
        limits.app = DEFAULT_APP_SERIES;
    if (!limits.total)
        limits.total = MAX(2 * MIN(limits.app, INT32_MAX), DEFAULT_TOTAL_SERIES);
    return limits;
}

bool vkp_series_limit(vkp_profile *profile, const vkp_series_limits *limits, vkp_health *health)
{
    costs cost = work_out_costs();
    health->limited_in_apps = health->limited_in_total = 0;
    return (!limits->app || limit_apps(profile, &cost, limits->app, &health->limited_in_apps)) &&
           (!limits->total ||
            limit_total(profile, &cost, limits->total, &health->limited_in_total));
}
