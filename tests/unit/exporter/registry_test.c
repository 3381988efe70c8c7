/* The registry over a source of our own, and the limits on series over random histories. */
#include "exporter/formats/formats.h"
#include "profile/names.h"
#include "tests/unit/test.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    APPS = 12,
    THREADS = 4,
    READINGS = 200
};

static uint64_t readings; /* only the registry's mutex guards it */

static vkp_profile *read_counting(const vkp_read_options *options)
{
    (void)options;
    vkp_profile *profile = vkp_profile_create();
    profile->rejected[VKP_REJECTED_CHANGING] = ++readings % 2;
    return profile;
}

static void *scrape_often(void *registry)
{
    uintptr_t partial = 0;
    for (int i = 0; i < READINGS; i++) {
        vkp_profile *profile = vkp_registry_read(registry, VKP_NEEDS_LIMITS, &(vkp_health){0});
        partial += profile->rejected[VKP_REJECTED_CHANGING];
        vkp_profile_destroy(profile);
        vkp_registry_note_scrape(registry, 1, 1);
    }
    return (void *)partial;
}

static void readings_take_turns_and_one_that_missed_a_busy_segment_is_repeated(void **state)
{
    (void)state;
    vkp_registry *registry = vkp_registry_create(&(vkp_registry_options){.read = read_counting});
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, scrape_often, registry);
    for (int i = 0; i < THREADS; i++) {
        void *partial;
        pthread_join(threads[i], &partial);
        assert_null(partial);
    }
    assert_int_equal(readings, 2 * THREADS * READINGS);
    vkp_health health;
    vkp_profile_destroy(vkp_registry_read(registry, 0, &health));
    assert_int_equal(health.values[VKP_OWN_SCRAPES], THREADS * READINGS);
    vkp_registry_destroy(registry);
}

/* One call of a random section, one to three levels down, with a nanosecond of self time. */
static void call_something(vkp_tree *tree, uint64_t *seed, uint64_t now_ns)
{
    bool on_gpu = test_random(seed, 2);
    vkp_node *node = &tree->roots[on_gpu ? VKP_FAMILY_GPU_SECTION : VKP_FAMILY_CPU_SECTION];
    if (on_gpu)
        node = vkp_tree_child(tree, node, "gpu", 3, now_ns);
    for (uint64_t depth = 1 + test_random(seed, 3); depth--;) {
        char name[] = {(char)((test_random(seed, 2) ? '0' : 'a') + test_random(seed, 6)), '\0'};
        node = vkp_tree_child(tree, node, name, 1, now_ns);
        vkp_tree_add_timing(tree, node,
                            &(vkp_timing){.calls = 1, .total_ns = 1, .self_ns = !depth});
    }
}

/* The first so many calls of a seeded history; every other app is read before the last `unseen`. */
static vkp_profile *replay_unevenly(uint64_t seed, uint64_t calls, uint64_t unseen)
{
    vkp_profile *profile = vkp_profile_create();
    vkp_tree *missed = vkp_tree_create();
    profile->taken_unix_ns = calls - unseen;
    vkp_app *apps = vkp_arena_allocate(&profile->arena, APPS * sizeof *apps);
    for (uint64_t now_ns = 1; now_ns <= calls; now_ns++) {
        uint64_t index = test_random(&seed, APPS) * now_ns / (now_ns + 300);
        if (index % 2 && now_ns > calls - unseen) {
            call_something(missed, &seed, now_ns);
            continue;
        }
        if (!apps[index].tree) {
            apps[index] = (vkp_app){.next = profile->apps,
                                    .name = &"abcdefghijklmnop"[index],
                                    .first_seen_unix_ns = now_ns,
                                    .tree = vkp_tree_create()};
            profile->apps = &apps[index];
        }
        call_something(apps[index].tree, &seed, now_ns);
    }
    vkp_tree_destroy(missed);
    return profile;
}

static vkp_profile *replay(uint64_t seed, uint64_t calls)
{
    return replay_unevenly(seed, calls, 0);
}

/* Notes each node's counts, by app and path, and returns the self time of all. */
static uint64_t note_counts(const vkp_profile *profile, vkp_map *counts)
{
    uint64_t self_ns = 0;
    for (const vkp_app *app = profile->apps; app; app = app->next) {
        for (int family = 0; family < VKP_FAMILY_COUNT; family++) {
            VKP_FOR_EACH_NODE (node, &app->tree->roots[family]) {
                if (!node->timing)
                    continue;
                self_ns += node->timing->self_ns;
                vkp_map_put(counts, vkp_hash(app->name, strlen(app->name), node->key),
                            node->timing->calls + node->timing->self_ns);
            }
        }
    }
    return self_ns;
}

static uint64_t count_series(const vkp_profile *profile)
{
    uint64_t series = 0;
    vkp_buffer out = {0};
    vkp_write_prometheus_text(&out, profile, &(vkp_format_options){.series = &series});
    vkp_buffer_finish(&out);
    return series;
}

/* Every series of `before` is still there, and no lower. */
static void assert_none_fell(const vkp_map *before, const vkp_map *now)
{
    for (uint32_t i = 0; before->entries && i <= before->mask; i++)
        assert_true(!before->entries[i].key ||
                    vkp_map_get(now, before->entries[i].key) >= before->entries[i].value);
}

static void check_history(uint64_t seed, vkp_series_limits limits)
{
    vkp_map before = {0};
    vkp_health health;
    for (uint64_t calls = 1; calls < 3000; calls += 1 + calls / 3) {
        vkp_profile *profile = replay(seed, calls);
        assert_true(vkp_series_limit(profile, &limits, &health));
        vkp_map now = {0};
        assert_int_equal(note_counts(profile, &now), calls);
        assert_none_fell(&before, &now);
        vkp_map_finish(&before);
        before = now;

        assert_true(!limits.total || count_series(profile) <= limits.total);
        for (const vkp_app *app = profile->apps; app && limits.app; app = app->next) {
            vkp_app alone = {.name = app->name, .tree = app->tree};
            assert_true(count_series(&(vkp_profile){.apps = &alone}) <= limits.app);
        }
        vkp_profile_destroy(profile);
    }
    assert_true(health.limited_in_apps + health.limited_in_total > 0);
    vkp_map_finish(&before);
}

static void limits_hold_and_keep_totals_and_no_counter_falls(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= 4; seed++) {
        check_history(seed, (vkp_series_limits){.app = 1000 * (uint32_t)seed});
        check_history(seed, (vkp_series_limits){.total = 3000 * (uint32_t)seed});
        check_history(seed, (vkp_series_limits){2000, 2000 * (uint32_t)seed});
    }
}

static uint64_t calls_made, calls_unseen;

static vkp_profile *read_unevenly(const vkp_read_options *options)
{
    (void)options;
    return replay_unevenly(1, calls_made, calls_unseen);
}

static void names_that_appear_during_a_scrape_get_no_series_that_the_next_takes_away(void **state)
{
    (void)state;
    vkp_registry *registry =
        vkp_registry_create(&(vkp_registry_options){.read = read_unevenly, .limits = {2000, 4000}});
    for (calls_made = 20; calls_made < 400; calls_made += 20) {
        vkp_map counts[2] = {0};
        for (int i = 0; i < 2; i++) {
            calls_unseen = i ? 0 : calls_made / 2;
            vkp_profile *profile = vkp_registry_read(registry, VKP_NEEDS_LIMITS, NULL);
            assert_true(note_counts(profile, &counts[i]) >= calls_made - calls_unseen);
            vkp_profile_destroy(profile);
        }
        assert_none_fell(&counts[0], &counts[1]);
        vkp_map_finish(&counts[0]);
        vkp_map_finish(&counts[1]);
    }
    vkp_registry_destroy(registry);
}

static vkp_profile *read_one_app_in_part(const vkp_read_options *options)
{
    (void)options;
    vkp_profile *profile = replay(1, 1000);
    profile->apps->name = "busy";
    profile->apps->lacks_a_process = true;
    profile->rejected[VKP_REJECTED_CHANGING] = 1;
    return profile;
}

static void an_app_that_lacks_a_busy_process_is_left_out_of_the_metrics_only(void **state)
{
    (void)state;
    vkp_registry *registry =
        vkp_registry_create(&(vkp_registry_options){.read = read_one_app_in_part});
    vkp_profile *whole = vkp_registry_read(registry, 0, NULL);
    vkp_profile *scraped = vkp_registry_read(registry, VKP_NEEDS_LIMITS, NULL);
    assert_string_equal(whole->apps->name, "busy");
    assert_string_equal(scraped->apps->name, whole->apps->next->name);
    vkp_profile_destroy(whole);
    vkp_profile_destroy(scraped);
    vkp_registry_destroy(registry);
}

static void past_the_limit_on_all_a_busy_process_leaves_a_gap_in_every_app(void **state)
{
    (void)state;
    vkp_registry *registry = vkp_registry_create(
        &(vkp_registry_options){.read = read_one_app_in_part, .limits.total = 5000});
    vkp_health health;
    vkp_profile *scraped = vkp_registry_read(registry, VKP_NEEDS_LIMITS, &health);
    assert_true(health.limited_in_total > 0);
    assert_null(scraped->apps);
    vkp_profile_destroy(scraped);
    vkp_registry_destroy(registry);
}

/* An app is not listed at all if its only process was too busy to read. */
static vkp_profile *read_all_but_one_app(const vkp_read_options *options)
{
    (void)options;
    vkp_profile *profile = replay(1, 1000);
    profile->rejected[VKP_REJECTED_CHANGING] = 1;
    return profile;
}

static void
a_missing_process_leaves_a_gap_in_every_app_if_its_names_could_fill_the_room(void **state)
{
    (void)state;
    /* The apps that were read take more than 5,000 series, and less than 100,000. */
    const struct {
        vkp_series_limits limits;
        bool has_gap;
    } cases[] = {
        {{50000, 5000}, true},
        {{100000, 100000}, true},
        {{0, 100000}, true},
        {{50000, 0}, false},
        {vkp_series_limits_with_defaults((vkp_series_limits){0}), false},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        vkp_registry *registry = vkp_registry_create(
            &(vkp_registry_options){.read = read_all_but_one_app, .limits = cases[i].limits});
        vkp_profile *scraped = vkp_registry_read(registry, VKP_NEEDS_LIMITS, NULL);
        assert_int_equal(!scraped->apps, cases[i].has_gap);
        vkp_profile_destroy(scraped);
        vkp_registry_destroy(registry);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(readings_take_turns_and_one_that_missed_a_busy_segment_is_repeated),
        cmocka_unit_test(limits_hold_and_keep_totals_and_no_counter_falls),
        cmocka_unit_test(names_that_appear_during_a_scrape_get_no_series_that_the_next_takes_away),
        cmocka_unit_test(an_app_that_lacks_a_busy_process_is_left_out_of_the_metrics_only),
        cmocka_unit_test(past_the_limit_on_all_a_busy_process_leaves_a_gap_in_every_app),
        cmocka_unit_test(
            a_missing_process_leaves_a_gap_in_every_app_if_its_names_could_fill_the_room),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
