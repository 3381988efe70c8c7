#include "exporter/registry/series_limit.h"

#include "exporter/registry/metrics.h"
#include "profile/limit.h"

/*
 * The families whose names programs choose, each with its share of an app's limit in percent. The
 * shares are fixed, so that one family's growth takes nothing back from another.
 */
static const uint32_t shares[VKP_FAMILY_COUNT] = {
    [VKP_FAMILY_CPU_SECTION] = 40,    [VKP_FAMILY_GPU_SECTION] = 42,
    [VKP_FAMILY_GPU_PIPELINE] = 4,    [VKP_FAMILY_EXECUTED_CLASS] = 6,
    [VKP_FAMILY_ESTIMATED_CLASS] = 6, [VKP_FAMILY_SHADER_SAMPLING] = 2,
};

/* The most series that admitting one name can lead to: its own, and those of its `(other)`. */
static uint32_t series_for_name(vkp_family family)
{
    uint32_t series = 0;
    for (size_t i = 0; i < vkp_metric_count; i++) {
        const vkp_source *source = vkp_metrics[i].source;
        if (!source->derive && source->family == family)
            series += vkp_metric_series(&vkp_metrics[i]);
    }
    return vkp_families[family].has_sections ? 2 * series : series;
}

static bool limit_app(vkp_app *app, const uint32_t names[VKP_FAMILY_COUNT], uint64_t *refused)
{
    /* The first half of a limit is open to any name. */
    bool has_room = true;
    for (int family = 0; family < VKP_FAMILY_COUNT; family++)
        has_room &= app->tree->family_sizes[family] <= names[family] / 2;
    if (has_room)
        return true;
    vkp_tree *limited = vkp_tree_limit(app->tree, names, refused);
    if (limited) {
        vkp_tree_destroy(app->tree);
        app->tree = limited;
    }
    return limited;
}

bool vkp_series_limit(vkp_profile *profile, const vkp_series_limits *limits, vkp_health *health)
{
    uint32_t names[VKP_FAMILY_COUNT];
    for (int family = 0; family < VKP_FAMILY_COUNT; family++) {
        uint32_t series = series_for_name(family);
        names[family] = limits->app && series && shares[family]
                            ? (uint32_t)((uint64_t)limits->app * shares[family] / 100 / series)
                            : UINT32_MAX;
    }
    health->limited_in_apps = health->limited_in_total = 0;
    for (vkp_app *app = profile->apps; app; app = app->next) {
        if (!limit_app(app, names, &health->limited_in_apps))
            return false;
    }
    return true;
}
