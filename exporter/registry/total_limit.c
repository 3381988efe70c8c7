#include "exporter/registry/total_limit.h"

#include "profile/limit.h"
#include "profile/names.h"

#include <stdlib.h>
#include <sys/param.h>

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

static size_t list_arrivals(const vkp_profile *profile, const vkp_series_costs *cost,
                            arrival *arrivals)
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

/* No less than all arrivals take. The app `(other)` always has room. */
static uint64_t series_at_most(const vkp_profile *profile, const vkp_series_costs *cost)
{
    uint64_t series = cost->exporter + cost->app;
    for (const vkp_app *app = profile->apps; app; app = app->next) {
        series += cost->app;
        for (int family = 0; family < VKP_FAMILY_COUNT; family++)
            series += (uint64_t)app->tree->family_sizes[family] * cost->name[family];
    }
    return series;
}

/* Finds the last moment at which all that had been seen still fitted. False when out of memory. */
static bool find_closing_time(const vkp_profile *profile, const vkp_series_costs *cost,
                              uint64_t limit, uint64_t *closing_unix_ns)
{
    uint64_t used = cost->exporter + cost->app;
    size_t count = 0;
    for (const vkp_app *app = profile->apps; app; app = app->next)
        count += app->tree->node_count;
    *closing_unix_ns = UINT64_MAX;
    if (!count)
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

static bool move_excess_to_other(vkp_profile *profile, const vkp_series_costs *cost, uint64_t limit,
                                 uint64_t *refused)
{
    uint64_t closing_unix_ns;
    if (!find_closing_time(profile, cost, limit, &closing_unix_ns))
        return false;
    if (closing_unix_ns == UINT64_MAX)
        return true;
    if (!merge_late_apps(profile, closing_unix_ns, refused))
        return false;
    for (vkp_app *app = profile->apps; app; app = app->next) {
        if (!vkp_app_replace_tree(app, vkp_tree_limit_until(app->tree, closing_unix_ns, refused)))
            return false;
    }
    return true;
}

bool vkp_total_limit(vkp_profile *profile, const vkp_series_costs *cost, uint64_t limit,
                     uint64_t *refused)
{
    uint64_t series = series_at_most(profile, cost);
    if (series > limit && !move_excess_to_other(profile, cost, limit, refused))
        return false;
    /* Without the names of a missing process the room closes late, which lowers every `(other)`. */
    uint64_t missing = profile->rejected[VKP_REJECTED_CHANGING];
    bool is_partial = missing && series + missing * cost->full_app > limit;
    for (vkp_app *app = profile->apps; app; app = app->next)
        app->lacks_a_process |= is_partial;
    return true;
}
