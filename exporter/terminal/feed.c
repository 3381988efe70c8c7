#include "exporter/terminal/feed.h"

#include "exporter/compare/subtract.h"
#include "exporter/saved/source.h"

/* Without what no table shows. NULL when out of memory. */
static vkp_tree *copy_tree(const vkp_tree *tree)
{
    vkp_tree *copy = vkp_tree_create();
    for (int family = 0; copy && family < VKP_FAMILY_COUNT; family++) {
        const vkp_node *root = &tree->roots[family];
        for (const vkp_node *node = root; node; node = vkp_node_next(node, root)) {
            vkp_node *same = vkp_tree_counterpart(copy, node);
            if (same && node->timing)
                vkp_tree_add_timing(copy, same, node->timing);
            if (same)
                vkp_tree_add_values(copy, same, node->values, node->value_count);
        }
    }
    return copy;
}

/* It borrows the later reading's names. NULL when out of memory. */
static vkp_profile *difference(const vkp_profile *later, const vkp_profile *earlier)
{
    vkp_profile *result = vkp_profile_create();
    vkp_app **link = result ? &result->apps : NULL;
    for (const vkp_app *app = later->apps; link && app; app = app->next) {
        vkp_app *copy = *link = vkp_arena_copy(&result->arena, app, sizeof *app);
        if (copy) {
            copy->next = NULL;
            copy->processes = NULL;
            copy->tree = copy_tree(app->tree);
        }
        link = copy && copy->tree && !copy->tree->arena.failed ? &copy->next : NULL;
    }
    if (!link) {
        vkp_profile_destroy(result);
        return NULL;
    }
    vkp_profile_subtract(result, earlier);
    return result;
}

bool vkp_feed_update(vkp_feed *feed)
{
    feed->problem.length = 0;
    vkp_profile *reading = feed->url ? vkp_source_open(feed->url, false, &feed->problem)
                                     : vkp_registry_read(feed->registry, 0, NULL);
    if (!reading) {
        if (!feed->url)
            vkp_buffer_print(&feed->problem, "cannot read the segments: %m");
        return false;
    }
    vkp_profile_keep_app(reading, feed->app);
    vkp_profile_destroy(feed->recent);
    feed->recent = feed->totals ? difference(reading, feed->totals) : NULL;
    vkp_profile_destroy(feed->totals);
    feed->totals = reading;
    return true;
}

void vkp_feed_finish(vkp_feed *feed)
{
    vkp_profile_destroy(feed->recent);
    vkp_profile_destroy(feed->totals);
    vkp_buffer_finish(&feed->problem);
}
