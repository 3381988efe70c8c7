#include "exporter/registry/total_limit.h"

#include "profile/limit.h"
#include "profile/names.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    ADMITTED = 1,
    REFUSED,
    /* So many that are gone stay apart, so that one which comes back is not counted twice. */
    GONE_APPS_MAX = 256
};

typedef struct vkp_late_app {
    struct vkp_late_app *next;
    uint64_t key;   /* zero for a sum of several */
    vkp_tree *tree; /* with no name of its own left, so it is small */
} late_app;

/* An app that expired and has started again is another one. */
static uint64_t key_of_app(const vkp_app *app)
{
    uint64_t key = vkp_hash(app->name, strlen(app->name), app->first_seen_unix_ns);
    for (const vkp_label *at = app->labels; at && at < app->labels + app->label_count; at++)
        key = vkp_hash(at->value, strlen(at->value), vkp_hash(at->name, strlen(at->name), key));
    return key;
}

/* A root stands for its app. */
static uint64_t key_of_name(uint64_t app_key, const vkp_node *node)
{
    return node->parent ? vkp_hash(&node->key, sizeof node->key, app_key) : app_key;
}

typedef struct arrival {
    uint64_t unix_ns;
    uint64_t key, parent_key; /* an app has no parent */
    uint32_t depth;
    uint32_t series;
} arrival;

/* Those that have no verdict yet are listed; the others keep theirs. */
typedef struct judging {
    const vkp_map *earlier;
    vkp_map verdicts;
    arrival *arrivals;
    size_t arrival_count;
    uint64_t used;
    bool has_refused, failed;
} judging;

static void give_verdict(judging *state, const arrival *what, uint64_t verdict)
{
    state->failed |= !vkp_map_put(&state->verdicts, what->key, verdict);
    state->used += verdict == ADMITTED ? what->series : 0;
    state->has_refused |= verdict == REFUSED;
}

static void arrive(judging *state, arrival what)
{
    uint64_t verdict = vkp_map_get(state->earlier, what.key);
    if (verdict)
        give_verdict(state, &what, verdict);
    else
        state->arrivals[state->arrival_count++] = what;
}

static void list_names(judging *state, uint64_t app_key, const vkp_node *parent, arrival above,
                       uint32_t series)
{
    VKP_FOR_EACH_CHILD (node, parent) {
        arrival own = {MAX(node->first_seen_ns, above.unix_ns), key_of_name(app_key, node),
                       above.key, node->depth, series};
        bool is_other = !strcmp(node->name, VKP_NAME_OTHER);
        if (!is_other)
            arrive(state, own);
        list_names(state, app_key, node, is_other ? above : own, series);
    }
}

static int by_time(const void *left, const void *right)
{
    const arrival *a = left, *b = right;
    if (a->unix_ns != b->unix_ns)
        return a->unix_ns < b->unix_ns ? -1 : 1;
    if (a->depth != b->depth)
        return a->depth < b->depth ? -1 : 1;
    return (a->key > b->key) - (a->key < b->key);
}

static void judge(judging *state, const vkp_profile *profile, const vkp_series_costs *cost,
                  uint64_t limit)
{
    for (const vkp_app *app = profile->apps; app; app = app->next) {
        arrival own = {app->first_seen_unix_ns, key_of_app(app), .series = cost->app};
        arrive(state, own);
        for (int family = 0; family < VKP_FAMILY_COUNT; family++) {
            if (cost->name[family])
                list_names(state, own.key, &app->tree->roots[family], own, cost->name[family]);
        }
    }
    qsort(state->arrivals, state->arrival_count, sizeof *state->arrivals, by_time);
    /* The room closes to all at once, or a verdict would depend on when there were readings. */
    for (const arrival *at = state->arrivals; at < state->arrivals + state->arrival_count; at++) {
        bool has_parent =
            !at->parent_key || vkp_map_get(&state->verdicts, at->parent_key) == ADMITTED;
        give_verdict(state, at,
                     has_parent && state->used + cost->app <= limit ? ADMITTED : REFUSED);
    }
}

typedef struct app_verdicts {
    const vkp_map *verdicts;
    uint64_t key;
} app_verdicts;

/* A name that gives no series has no verdict, and goes with its app. */
static bool is_admitted(const vkp_node *node, const void *user)
{
    const app_verdicts *app = user;
    return vkp_map_get(app->verdicts, app->key) == ADMITTED &&
           vkp_map_get(app->verdicts, key_of_name(app->key, node)) != REFUSED;
}

static void destroy_late_apps(late_app *apps)
{
    for (late_app *app; (app = apps); free(app)) {
        apps = app->next;
        vkp_tree_destroy(app->tree);
    }
}

/* Takes over the tree, in place of any that the app had given before. False when out of memory. */
static bool remember_late_app(late_app **apps, uint64_t key, vkp_tree *tree)
{
    late_app **link = apps;
    while (*link && (*link)->key != key)
        link = &(*link)->next;
    late_app *app = *link ? *link : calloc(1, sizeof *app);
    if (!app) {
        vkp_tree_destroy(tree);
        return false;
    }
    *link = app->next;
    vkp_tree_destroy(app->tree);
    *app = (late_app){*apps, key, tree};
    *apps = app;
    return true;
}

static void drop_gauges(vkp_tree *tree)
{
    for (int family = 0; family < VKP_FAMILY_COUNT; family++) {
        const vkp_node *root = &tree->roots[family];
        for (vkp_node *node = &tree->roots[family]; node; node = vkp_node_next(node, root)) {
            if (node->timing)
                node->timing->window = (vkp_window){0};
            if (vkp_families[family].rule != VKP_COUNTER)
                node->value_count = 0;
        }
    }
}

/* The first `present` of the late apps are in this reading. False when out of memory. */
static bool sum_late_apps(vkp_tree *sum, late_app *apps, size_t present)
{
    size_t index = 0;
    for (late_app *app = apps; app; app = app->next, index++) {
        while (index == present + GONE_APPS_MAX && app->next) {
            late_app *older = app->next;
            vkp_tree_add_tree(app->tree, older->tree);
            app->key = 0;
            app->next = older->next;
            older->next = NULL;
            destroy_late_apps(older);
        }
        if (index >= present)
            drop_gauges(app->tree);
        vkp_tree_add_tree(sum, app->tree);
    }
    return !sum->arena.failed;
}

static void insert_sorted(vkp_profile *profile, vkp_app *app)
{
    vkp_app **link = &profile->apps;
    while (*link && strcmp((*link)->name, app->name) < 0)
        link = &(*link)->next;
    app->next = *link;
    *link = app;
}

/* Moves the late apps' trees to the admissions, and puts one app with their sum in their place. */
static bool merge_late_apps(vkp_profile *profile, vkp_admissions *admissions, uint64_t *refused)
{
    size_t count = 0;
    vkp_app sum = {.name = VKP_NAME_OTHER};
    for (vkp_app **link = &profile->apps, *app; (app = *link);) {
        uint64_t key = key_of_app(app);
        if (vkp_map_get(&admissions->verdicts, key) == ADMITTED) {
            link = &app->next;
            continue;
        }
        vkp_tree *tree = app->tree;
        app->tree = NULL;
        vkp_app_destroy_trees(app);
        *link = app->next;
        sum.running_count += app->running_count;
        sum.lacks_a_process |= app->lacks_a_process;
        count++;
        if (!remember_late_app(&admissions->late, key, tree))
            return false;
    }
    *refused += count;
    admissions->has_late_apps = count;
    if (!count)
        return true;
    vkp_app *other = vkp_arena_copy(&profile->arena, &sum, sizeof sum);
    if (!other || !(other->tree = vkp_tree_create()))
        return false;
    insert_sorted(profile, other);
    return sum_late_apps(other->tree, admissions->late, count);
}

static bool apply_verdicts(vkp_profile *profile, vkp_admissions *admissions, uint64_t *refused)
{
    for (vkp_app *app = profile->apps; app; app = app->next) {
        app_verdicts verdicts = {&admissions->verdicts, key_of_app(app)};
        vkp_tree *limited = vkp_tree_limit_by(app->tree, is_admitted, &verdicts, refused);
        if (!limited)
            return false;
        vkp_tree_destroy(app->tree);
        app->tree = limited;
    }
    return merge_late_apps(profile, admissions, refused);
}

void vkp_admissions_finish(vkp_admissions *admissions)
{
    vkp_map_finish(&admissions->verdicts);
    destroy_late_apps(admissions->late);
    *admissions = (vkp_admissions){0};
}

bool vkp_total_limit(vkp_profile *profile, const vkp_series_costs *cost, uint64_t limit,
                     vkp_admissions *admissions, uint64_t *refused)
{
    /* The app `(other)` always has room. */
    judging state = {.earlier = &admissions->verdicts, .used = cost->exporter + cost->app};
    uint64_t at_most = state.used;
    size_t count = 1;
    for (const vkp_app *app = profile->apps; app; app = app->next) {
        count += app->tree->node_count;
        at_most += cost->app;
        for (int family = 0; family < VKP_FAMILY_COUNT; family++)
            at_most += (uint64_t)app->tree->family_sizes[family] * cost->name[family];
    }
    if (at_most + cost->app <= limit && !admissions->verdicts.count)
        return true;

    if (!(state.arrivals = calloc(count, sizeof *state.arrivals)))
        return false;
    judge(&state, profile, cost, limit);
    free(state.arrivals);
    if (state.failed || !state.has_refused) {
        vkp_map_finish(&state.verdicts);
        if (!state.failed)
            vkp_admissions_finish(admissions);
        return !state.failed;
    }
    vkp_map_finish(&admissions->verdicts);
    admissions->verdicts = state.verdicts;
    bool complete = apply_verdicts(profile, admissions, refused);
    /* With the last app in it, `(other)` expires as any app does. */
    if (profile->is_coarse || !admissions->has_late_apps) {
        destroy_late_apps(admissions->late);
        admissions->late = NULL;
    }
    return complete;
}
