/* The table of metrics and the writers, on profiles built by hand. */
#include "exporter/formats/formats.h"
#include "exporter/formats/json.h"
#include "exporter/formats/protobuf.h"
#include "exporter/registry/metrics.h"
#include "profile/identity.h"
#include "tests/unit/test.h"

#include <stdio.h>
#include <stdlib.h>

static void assert_holds(vkp_buffer *buffer, const char *expected, size_t bytes)
{
    assert_false(buffer->failed);
    assert_int_equal(buffer->length, bytes);
    assert_memory_equal(buffer->data, expected, bytes);
    vkp_buffer_finish(buffer);
}

#define ASSERT_HOLDS(buffer, literal) assert_holds((buffer), (literal), sizeof(literal) - 1)

static void protobuf_gives_the_bytes_of_its_specification(void **state)
{
    (void)state;
    vkp_buffer out = {0};
    size_t message = vkp_protobuf_begin(&out, 3);
    vkp_protobuf_unsigned(&out, 1, 150);
    vkp_protobuf_end(&out, message);
    vkp_protobuf_string(&out, 2, "testing");
    vkp_protobuf_zigzag(&out, 1, -2);
    vkp_protobuf_double(&out, 1, 1.0);
    vkp_protobuf_varint(&out, UINT64_MAX);
    ASSERT_HOLDS(&out, "\x1a\x03\x08\x96\x01\x12\x07testing\x08\x03\x09\0\0\0\0\0\0\xf0\x3f"
                       "\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01");
}

static void a_long_message_makes_room_for_its_length(void **state)
{
    (void)state;
    static const char content[1 << 14] = "start";
    vkp_buffer out = {0};
    size_t message = vkp_protobuf_begin(&out, 0);
    vkp_buffer_add(&out, content, sizeof content);
    vkp_protobuf_end(&out, message);
    assert_int_equal(out.length, 3 + sizeof content);
    assert_memory_equal(out.data, "\x80\x80\x01start", 8);
    vkp_buffer_finish(&out);
}

static void json_has_rfc_4648s_base64_and_only_finite_numbers(void **state)
{
    (void)state;
    vkp_buffer out = {0};
    vkp_json json = vkp_json_start(&out, false);
    vkp_json_begin_array(&json, NULL);
    for (size_t bytes = 0; bytes <= 4; bytes++)
        vkp_json_base64(&json, NULL, "foob", bytes);
    vkp_json_real(&json, NULL, strtod("nan", NULL));
    vkp_json_real(&json, NULL, -2.5);
    vkp_json_count(&json, NULL, UINT64_MAX);
    vkp_json_integer(&json, NULL, INT64_MIN);
    vkp_json_end_array(&json);
    vkp_json_finish(&json);
    ASSERT_HOLDS(&out, "[\"\",\"Zg==\",\"Zm8=\",\"Zm9v\",\"Zm9vYg==\",0,-2.5,9223372036854775807,"
                       "-9223372036854775808]\n");
}

static void the_table_is_sorted_and_names_end_as_prometheus_asks(void **state)
{
    (void)state;
    for (size_t i = 0; i < vkp_metric_count; i++) {
        const vkp_metric *metric = &vkp_metrics[i];
        assert_true(!i || strcmp(metric[-1].name, metric->name) < 0);
        char ending[32];
        snprintf(ending, sizeof ending, "%s%s", metric->unit ? metric->unit : "",
                 metric->type == VKP_METRIC_COUNTER ? "_total" : "");
        assert_string_equal(strchr(metric->name, '\0') - strlen(ending), ending);
        assert_null(strpbrk(metric->help, "\"\\\n"));
    }
}

static void each_fixed_boundary_is_written_as_its_native_buckets_limit(void **state)
{
    (void)state;
    for (size_t i = 0; i < vkp_metric_count; i++) {
        const vkp_boundary *at = vkp_metrics[i].boundaries;
        for (int k = 0; at && k < VKP_BOUNDARY_COUNT; k++) {
            uint32_t bucket = (uint32_t)(at[k].native_bucket - VKP_BUCKET_NATIVE_OFFSET);
            assert_true(strtod(at[k].seconds, NULL) == vkp_bucket_limit_seconds(bucket));
            /* Sections are read by octaves. */
            assert_true(!vkp_families[vkp_metrics[i].source->family].has_sections ||
                        bucket % 8 == 0);
            assert_true(!k || at[k - 1].native_bucket < at[k].native_bucket);
        }
    }
}

static void no_app_can_take_a_label_that_a_metric_uses(void **state)
{
    (void)state;
    for (size_t i = 0; i < vkp_metric_count; i++) {
        const vkp_source *source = vkp_metrics[i].source;
        for (uint32_t k = 0; !source->is_about_exporter && k < vkp_source_label_count(source);
             k++) {
            char labels[64], problem[512];
            snprintf(labels, sizeof labels, "%s=1", source->labels[k]);
            if (vkp_identity_parse(&(vkp_identity){0}, "app", labels, problem, sizeof problem))
                fail_msg("identity.c does not reserve `%s`", source->labels[k]);
        }
    }
}

static vkp_node *add(vkp_tree *tree, vkp_family family, const char *device, const char *name,
                     const uint64_t *values, uint32_t count)
{
    vkp_node *node = vkp_tree_child(tree, &tree->roots[family], device, strlen(device), 1);
    node = vkp_tree_child(tree, node, name, strlen(name), 1);
    vkp_tree_add_values(tree, node, values, count);
    return node;
}

static void gpu_series_follow_from_timed_and_untimed_work(void **state)
{
    (void)state;
    vkp_app app = {.name = "a", .tree = vkp_tree_create()};
    vkp_profile profile = {.taken_ns = 10000000000, .apps = &app};
    vkp_tree *tree = app.tree;
    vkp_node *mixed =
        add(tree, VKP_FAMILY_GPU_SECTION, "0", "mixed", (uint64_t[]){7, 1050000000}, 2);
    vkp_tree_add_timing(tree, mixed,
                        &(vkp_timing){.calls = 3,
                                      .total_ns = 2000000000,
                                      .self_ns = 1,
                                      .window = {.calls = 3, .total_ns = 1}});
    add(tree, VKP_FAMILY_GPU_SECTION, "0", "never timed", (uint64_t[]){5, 0}, 2);
    add(tree, VKP_FAMILY_GPU_PENDING, "0", "idle", (uint64_t[]){0}, 1);
    add(tree, VKP_FAMILY_GPU_PENDING, "0", "hung", (uint64_t[]){2500000000}, 1);
    add(tree, VKP_FAMILY_GPU_PENDING, "0", "busy", (uint64_t[]){9000000000}, 1);
    add(tree, VKP_FAMILY_GPU_PENDING, "1", "submitted while reading", (uint64_t[]){11000000000}, 1);
    add(tree, VKP_FAMILY_GPU_PENDING, "2", "of an ended process", NULL, 0);
    add(tree, VKP_FAMILY_GPU_BUSY, "0", "q", (uint64_t[]){UINT64_MAX}, 1);

    vkp_buffer out = {0}, kept = {0};
    vkp_write_prometheus_text(&out, &profile, &(vkp_format_options){.groups = 1 << VKP_GROUP_GPU});
    vkp_buffer_add(&out, "", 1);
    for (char *rest = out.data, *line; (line = strsep(&rest, "\n"));) {
        if (*line == 'v' && !strstr(line, "_bucket"))
            vkp_buffer_print(&kept, "%s\n", line + strlen("vkpulse_gpu_"));
    }
    ASSERT_HOLDS(
        &kept,
        "busy_seconds_total{app=\"a\",device=\"0\",queue=\"q\"} 18446744073.709551615\n"
        "oldest_pending_seconds{app=\"a\",device=\"0\"} 7.5\n"
        "oldest_pending_seconds{app=\"a\",device=\"1\"} 0\n"
        "section_average_seconds{app=\"a\",device=\"0\",section=\"mixed\"} 0.000000000333\n"
        "section_duration_seconds_sum{app=\"a\",device=\"0\",section=\"mixed\"} 2\n"
        "section_duration_seconds_count{app=\"a\",device=\"0\",section=\"mixed\"} 3\n"
        "section_estimated_seconds_total{app=\"a\",device=\"0\",section=\"mixed\"} 3.05\n"
        "section_executions_total{app=\"a\",device=\"0\",section=\"mixed\"} 10\n"
        "section_executions_total{app=\"a\",device=\"0\",section=\"never timed\"} 5\n"
        "section_self_seconds_total{app=\"a\",device=\"0\",section=\"mixed\"} 0.000000001\n");
    vkp_buffer_finish(&out);
    vkp_tree_destroy(tree);
}

static void a_native_histogram_without_calls_has_an_empty_span(void **state)
{
    (void)state;
    vkp_app app = {.name = "a", .tree = vkp_tree_create()};
    vkp_tree_add_timing(app.tree, &app.tree->roots[VKP_FAMILY_FRAME], &(vkp_timing){0});
    vkp_buffer out = {0};
    vkp_write_prometheus_protobuf(&out, &(vkp_profile){.apps = &app},
                                  &(vkp_format_options){.groups = 1 << VKP_GROUP_FRAME});
    /* Field 12, of four bytes: an offset and a length of zero. */
    assert_memory_equal(out.data + out.length - 6, "\x62\x04\x08\0\x10\0", 6);
    vkp_buffer_finish(&out);
    vkp_tree_destroy(app.tree);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(protobuf_gives_the_bytes_of_its_specification),
        cmocka_unit_test(a_long_message_makes_room_for_its_length),
        cmocka_unit_test(json_has_rfc_4648s_base64_and_only_finite_numbers),
        cmocka_unit_test(the_table_is_sorted_and_names_end_as_prometheus_asks),
        cmocka_unit_test(each_fixed_boundary_is_written_as_its_native_buckets_limit),
        cmocka_unit_test(no_app_can_take_a_label_that_a_metric_uses),
        cmocka_unit_test(gpu_series_follow_from_timed_and_untimed_work),
        cmocka_unit_test(a_native_histogram_without_calls_has_an_empty_span),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
