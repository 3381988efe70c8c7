#include "exporter/registry/series_limit.h"

#include "exporter/registry/metrics.h"
#include "exporter/registry/total_limit.h"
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

static bool limit_apps(vkp_profile *profile, const vkp_series_costs *cost, uint64_t limit,
                       uint64_t *refused)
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
        if (has_room)
            continue;
        vkp_tree *limited = vkp_tree_limit(app->tree, names, refused);
        if (!limited)
            return false;
        vkp_tree_destroy(app->tree);
        app->tree = limited;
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
    health->limited_in_apps = health->limited_in_total = 0;
    return (!limits->app || limit_apps(profile, &cost, limits->app, &health->limited_in_apps)) &&
           (!limits->total ||
            vkp_total_limit(profile, &cost, limits->total, &health->limited_in_total));
}
