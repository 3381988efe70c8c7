#include "exporter/registry/series_limit.h"

#include "exporter/registry/metrics.h"
#include "exporter/registry/total_limit.h"
#include "profile/clock.h"
#include "profile/limit.h"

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

static vkp_series_costs work_out_costs(void)
{
    vkp_series_costs result = {0};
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

/* Divides an app's limit into names for each family. Returns the most series that they lead to. */
static uint64_t share_out(uint64_t limit, const vkp_series_costs *cost,
                          uint32_t names[VKP_FAMILY_COUNT])
{
    uint64_t series = cost->app;
    for (int family = 0; family < VKP_FAMILY_COUNT; family++) {
        uint32_t storable = vkp_families[family].node_limit;
        if (!cost->name[family])
            names[family] = UINT32_MAX;
        else if (shares[family]) /* a name that an archive has no room for would lose its series */
            names[family] =
                (uint32_t)MIN(limit * shares[family] / 100 / cost->name[family], storable);
        else /* these are ours or a driver's, and get as many as one segment can hold */
            names[family] = 2 * storable;
        series += (uint64_t)names[family] * cost->name[family];
    }
    return series;
}

/*
 * Processes are read one after another, so of the names that appear meanwhile a reading has some
 * and lacks earlier ones. They all wait for the next. One that is dated later still is from before
 * a step of the clock, and stays.
 */
static bool defer_newcomers(vkp_profile *profile)
{
    uint64_t begun_ns = profile->taken_unix_ns, now_ns = vkp_unix_ns();
    for (vkp_app *app = profile->apps; app; app = app->next) {
        app->lacks_a_process |=
            app->first_seen_unix_ns > begun_ns && app->first_seen_unix_ns <= now_ns;
        if (app->tree->latest_name_ns > begun_ns &&
            !vkp_app_replace_tree(app, vkp_tree_omit_between(app->tree, begun_ns, now_ns)))
            return false;
    }
    return true;
}

static bool limit_apps(vkp_profile *profile, const uint32_t names[VKP_FAMILY_COUNT],
                       uint64_t *refused)
{
    for (vkp_app *app = profile->apps; app; app = app->next) {
        /* The first half of a limit is open to any name. */
        bool has_room = true;
        for (int family = 0; family < VKP_FAMILY_COUNT; family++)
            has_room &= app->tree->family_sizes[family] <= names[family] / 2;
        if (!has_room && !vkp_app_replace_tree(app, vkp_tree_limit(app->tree, names, refused)))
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
    vkp_series_costs cost = work_out_costs();
    uint32_t names[VKP_FAMILY_COUNT];
    cost.full_app = limits->app ? share_out(limits->app, &cost, names) : UINT32_MAX;
    health->limited_in_apps = health->limited_in_total = 0;
    return defer_newcomers(profile) &&
           (!limits->app || limit_apps(profile, names, &health->limited_in_apps)) &&
           (!limits->total ||
            vkp_total_limit(profile, &cost, limits->total, &health->limited_in_total));
}
