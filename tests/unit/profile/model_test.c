#include "profile/identity.h"
#include "profile/limit.h"
#include "profile/names.h"
#include "tests/unit/test.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Prometheus: native bucket I of schema 3 is (2^((I - 1) / 8), 2^(I / 8)]. */
static void assert_native_bucket(uint64_t ns)
{
    int native = (int)ceill(8 * log2l((long double)ns / 1e9L));
    assert_int_equal(vkp_bucket_of(ns), native - VKP_BUCKET_NATIVE_OFFSET);
}

static void buckets_are_those_of_native_schema_3(void **state)
{
    (void)state;
    assert_int_equal(vkp_bucket_of(0), 0);
    assert_in_range(vkp_bucket_of(INT64_MAX), 1, VKP_BUCKET_COUNT - 1);
    for (uint32_t bucket = 1; bucket < 360; bucket++) {
        long double limit = exp2l((long double)((int)bucket + VKP_BUCKET_NATIVE_OFFSET) / 8);
        assert_near(vkp_bucket_limit_seconds(bucket), limit, (double)limit * 2e-16);
        assert_native_bucket((uint64_t)(limit * 1e9L));
        assert_native_bucket((uint64_t)(limit * 1e9L) + 1);
    }
    uint64_t seed = 1;
    for (int i = 0; i < 100000; i++)
        assert_native_bucket(1 + test_random(&seed, UINT64_C(2) << test_random(&seed, 45)));
}

static void a_map_agrees_with_an_array(void **state)
{
    (void)state;
    uint64_t seed = 2, plain[700] = {0};
    vkp_map map = {0};
    for (uint64_t i = 1; i < 200000; i++) {
        uint64_t key = test_random(&seed, 699) + 1;
        assert_int_equal(vkp_map_get(&map, key << 12), plain[key]);
        bool puts = test_random(&seed, 2);
        if (puts)
            assert_true(vkp_map_put(&map, key << 12, i));
        else
            assert_int_equal(vkp_map_remove(&map, key << 12), plain[key]);
        plain[key] = puts ? i : 0;
    }
    vkp_map_finish(&map);
}

/* Undoes names.h's spelling, which shows that it loses nothing. */
static void unspell(const char *text, char *raw)
{
    while (*text) {
        bool hexadecimal = text[0] == '\\' && text[1] == 'x';
        text += *text == '\\';
        *raw++ = (char)(hexadecimal ? strtol((char[]){text[1], text[2], 0}, NULL, 16) : *text);
        text += hexadecimal ? 3 : 1;
    }
    *raw = '\0';
}

static void any_bytes_are_spelled_as_utf8_without_loss(void **state)
{
    (void)state;
    static const char pool[] = "a/\\x(\"\n\x7f\x80\x9f\xa0\xbf\xc0\xc2\xe0\xe2\xed\xf0\xf4\x90\xff";
    assert_non_null(setlocale(LC_CTYPE, "C.UTF-8"));
    uint64_t seed = 3;
    for (int i = 0; i < 100000; i++) {
        char raw[9] = "", back[9];
        for (uint64_t length = 1 + test_random(&seed, 8); length--;)
            raw[length] = pool[test_random(&seed, sizeof pool - 1)];
        vkp_name name;
        bool unchanged = vkp_name_spell(&name, raw, true);
        assert_int_equal(unchanged, !strcmp(raw, name.text));
        assert_true(vkp_name_is_valid(name.text, name.length, true));
        assert_int_not_equal(mbstowcs(NULL, name.text, 0), (size_t)-1);
        unspell(name.text, back);
        assert_string_equal(back, raw);
    }
}

static void unspelled_text_is_not_a_valid_name(void **state)
{
    (void)state;
    static const char *const bad[] = {"",     "a/b",      "a\\\\/b",      "a\\",
                                      "\x1b", "\xc2\x9b", "\xed\xa0\x80", "\xc3"};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        assert_false(vkp_name_is_valid(bad[i], strlen(bad[i]), true));
    assert_true(vkp_name_is_valid("GTX 1080/PCIe", 13, false));
}

static void labels_mean_the_same_however_they_are_typed(void **state)
{
    (void)state;
    vkp_identity clean, typed;
    char problem[256];
    assert_true(vkp_identity_parse(&clean, "app", "build=412,model=a=b", problem, sizeof problem));
    assert_true(vkp_identity_parse(&typed, "app", " model = a=b, ,empty=,build=412,\r", problem,
                                   sizeof problem));
    assert_memory_equal(&clean, &typed, sizeof clean);

    vkp_arena arena = {0};
    vkp_app app;
    assert_true(vkp_identity_unpack(&clean, &app, &arena));
    assert_int_equal(app.label_count, 2);
    assert_string_equal(app.labels[1].name, "model");
    assert_string_equal(app.labels[1].value, "a=b");
    vkp_arena_finish(&arena);
}

static void a_refused_label_is_named_and_the_others_stay(void **state)
{
    (void)state;
    static const char *const bad[] = {"le=1",       "_x=1",    "job=x",     "instance=x",
                                      "__name__=x", "app=x",   "section=x", "1st=x",
                                      "a-b=x",      "novalue", "=x",        "good=twice"};
    vkp_identity good, identity;
    char problem[256], labels[64], name[64];
    vkp_identity_parse(&good, "app", "good=1", problem, sizeof problem);
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        snprintf(labels, sizeof labels, "good=1,%s", bad[i]);
        snprintf(name, sizeof name, "`%.*s", (int)strcspn(bad[i], "="), bad[i]);
        assert_false(vkp_identity_parse(&identity, "app", labels, problem, sizeof problem));
        assert_non_null(strstr(problem, name));
        assert_memory_equal(&identity, &good, sizeof good);
    }
}

static uint64_t self_time(const vkp_tree *tree)
{
    uint64_t sum_ns = 0;
    VKP_FOR_EACH_NODE (node, &tree->roots[VKP_FAMILY_CPU_SECTION])
        sum_ns += node->timing ? node->timing->self_ns : 0;
    return sum_ns;
}

static void limiting_keeps_totals_and_never_takes_a_name_back(void **state)
{
    (void)state;
    const uint32_t limits[VKP_FAMILY_COUNT] = {[VKP_FAMILY_CPU_SECTION] = 40};
    vkp_tree *tree = vkp_tree_create(), *before = vkp_tree_create();
    uint64_t seed = 4, refused = 0;
    for (uint64_t time = 1; time <= 600; time++) {
        vkp_node *node = &tree->roots[VKP_FAMILY_CPU_SECTION];
        for (uint64_t depth = 1 + test_random(&seed, 4); depth--;)
            node = vkp_tree_child(tree, node, &"abcdef123"[test_random(&seed, 9)], 1, time);
        vkp_tree_add_timing(tree, node, &(vkp_timing){.calls = 1, .total_ns = 7, .self_ns = 7});

        vkp_tree *now = vkp_tree_limit(tree, limits, &refused);
        assert_int_equal(self_time(now), 7 * time);
        assert_in_range(now->family_sizes[VKP_FAMILY_CPU_SECTION], 1, 2 * 40 + 1);
        VKP_FOR_EACH_NODE (old, &before->roots[VKP_FAMILY_CPU_SECTION]) {
            const vkp_node *same = vkp_tree_find(now, old->parent, old->name, old->name_length);
            assert_non_null(same);
            assert_true(!old->timing || same->timing->self_ns >= old->timing->self_ns);
        }
        vkp_tree_destroy(before);
        before = now;
    }
    assert_true(refused > 0);
    vkp_tree_destroy(before);
    vkp_tree_destroy(tree);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(buckets_are_those_of_native_schema_3),
        cmocka_unit_test(a_map_agrees_with_an_array),
        cmocka_unit_test(any_bytes_are_spelled_as_utf8_without_loss),
        cmocka_unit_test(unspelled_text_is_not_a_valid_name),
        cmocka_unit_test(labels_mean_the_same_however_they_are_typed),
        cmocka_unit_test(a_refused_label_is_named_and_the_others_stay),
        cmocka_unit_test(limiting_keeps_totals_and_never_takes_a_name_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
