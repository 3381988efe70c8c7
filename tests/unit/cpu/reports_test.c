#include "collectors/core/nodes.h"
#include "tests/unit/cpu/fake_clock.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static char *report(vkp_report_format format)
{
    vkp_snapshot *snapshot = vkp_snapshot_take(VKP_ALL_THREADS);
    char *text = vkp_report_string(snapshot, format);
    vkp_snapshot_free(snapshot);
    assert_non_null(text);
    return text;
}

static void two_frames(void)
{
    setenv("VKPULSE_APP", "game", 1);
    for (int i = 0; i < 2; i++) {
        vkp_frame_begin();
        vkp_begin("update");
        pass_ns(3 * MS);
        spend("cull", 1 * MS);
        vkp_end();
        pass_ns(12 * MS);
        vkp_frame_end();
    }
    vkp_end();
}

static void the_text_report_is_an_indented_tree(void)
{
    two_frames();
    char *text = report(VKP_REPORT_TEXT);
    /* clang-format off */
    assert_string_equal(text,
"game: profiled 0.032 s, in sections 0.008 s, timing errors 1\n"
"         calls     total      self   average per frame       min       p99       max      last  section\n"
"             2   32.0 ms   32.0 ms   16.0 ms   16.0 ms   16.0 ms   16.0 ms   16.0 ms   16.0 ms  (frames)\n"
"CPU          2   8.00 ms   6.00 ms   4.00 ms   4.00 ms   4.00 ms   4.00 ms   4.00 ms   4.00 ms  update\n"
"CPU          2   2.00 ms   2.00 ms   1.00 ms   1.00 ms   1.00 ms   1.00 ms   1.00 ms   1.00 ms    cull\n");
    /* clang-format on */
    free(text);
}

static void the_csv_report_has_shares_times_and_the_summary(void)
{
    two_frames();
    char *text = report(VKP_REPORT_CSV);
    assert_memory_equal(text, "app,name,calls,total_share,self_share,total_ns,", 47);
    assert_string_equal(strchr(text, '\n') + 1,
                        "\"game\",\"update\",2,1.000000,0.750000,"
                        "8000000,0.008000000,4000000.0,0.0040000000,"
                        "6000000,0.006000000,3000000.0,0.0030000000,"
                        "0,0,0,0.032000000,0.008000000,0.250000,1,0,0,0\r\n"
                        "\"game\",\"cull\",2,0.250000,0.250000,"
                        "2000000,0.002000000,1000000.0,0.0010000000,"
                        "2000000,0.002000000,1000000.0,0.0010000000,"
                        "0,0,0,0.032000000,0.008000000,0.250000,1,0,0,0\r\n");
    free(text);
}

static vkp_poll_result read_token(void *user, uint64_t token, uint64_t *duration_ns)
{
    (void)user;
    *duration_ns = token;
    return VKP_POLL_READY;
}

/* In each of two frames `blur` runs five times for 3 ms and is timed once; `eyes` never is. */
static void partly_timed_frames(void)
{
    static vkp_provider *gpu;
    gpu = gpu ? gpu : vkp_provider_create("gpu", read_token, NULL);
    vkp_ref device = vkp_ref_child(vkp_ref_root(VKP_FAMILY_GPU_SECTION), "gpu");
    for (int i = 0; i < 2; i++) {
        vkp_frame_begin();
        vkp_begin("blur");
        vkp_provider_attach(gpu, 3 * MS);
        vkp_end();
        vkp_providers_poll();
        vkp_ref_add(vkp_ref_child(device, "blur"), VKP_GPU_SECTION_UNTIMED, 4);
        vkp_ref_add(vkp_ref_child(device, "blur"), VKP_GPU_SECTION_UNTIMED_NS, 12 * MS);
        vkp_ref_add(vkp_ref_child(device, "eyes"), VKP_GPU_SECTION_UNTIMED, 1);
        vkp_frame_end();
    }
}

static void assert_report_has(vkp_report_format format, const char *part)
{
    char *text = report(format);
    if (!strstr(text, part))
        fail_msg("no `%s` in\n%s", part, text);
    free(text);
}

static void assert_reports_have_two_partly_timed_frames(void)
{
    assert_report_has(VKP_REPORT_TEXT, "GPU         10  ~30.0 ms  ~30.0 ms   3.00 ms  ~15.0 ms");
    assert_report_has(VKP_REPORT_TEXT, "GPU          2      -         -         -         -   ");
    assert_report_has(VKP_REPORT_TEXT, "\n~ is an estimate");
    assert_report_has(VKP_REPORT_CSV, ",10,,,0.000000000,0.000000000,0.000000,0,"
                                      "2,30000000,30000000\r\n");
    assert_report_has(VKP_REPORT_CSV, ",2,,,0.000000000,0.000000000,0.000000,0,0,,\r\n");
}

static void gpu_work_that_is_timed_in_part_has_all_its_calls_and_a_marked_estimate(void)
{
    partly_timed_frames();
    assert_reports_have_two_partly_timed_frames();
}

static void untimed_executions_start_afresh_at_a_reset_and_belong_to_no_thread(void)
{
    partly_timed_frames();
    vkp_reset(2);
    vkp_snapshot *warming = vkp_snapshot_take(VKP_ALL_THREADS);
    assert_null(vkp_snapshot_find(warming, VKP_TREE, "eyes"));
    vkp_snapshot_free(warming);
    partly_timed_frames();
    partly_timed_frames();
    assert_reports_have_two_partly_timed_frames();

    vkp_snapshot *own = vkp_snapshot_take(VKP_THIS_THREAD);
    assert_int_equal(vkp_snapshot_find(own, VKP_TREE, "blur")->gpu_executions, 0);
    vkp_snapshot_free(own);
}

static void csv_names_are_quoted_and_never_formulas(void)
{
    spend("map<a, \"b\">", 1);
    spend("=1+1", 1);
    spend("'=1+1", 1);
    char *text = report(VKP_REPORT_CSV);
    assert_non_null(strstr(text, ",\"map<a, \"\"b\"\">\",1,"));
    assert_non_null(strstr(text, ",\"'=1+1\",1,"));
    assert_non_null(strstr(text, ",\"''=1+1\",1,"));
    free(text);
}

static void assert_file_holds(const char *path, const char *expected)
{
    char text[4096] = "";
    FILE *file = fopen(path, "r");
    assert_true(fread(text, 1, sizeof text - 1, file));
    fclose(file);
    assert_string_equal(text, expected);
}

static void a_failed_write_leaves_the_old_report_whole(void)
{
    two_frames();
    vkp_snapshot *snapshot = vkp_snapshot_take(VKP_ALL_THREADS);
    char *text = vkp_report_string(snapshot, VKP_REPORT_TEXT);
    assert_true(vkp_report_file(snapshot, VKP_REPORT_TEXT, test_path("report")));
    assert_false(vkp_report_file(snapshot, VKP_REPORT_TEXT, test_path("missing/report")));
    assert_int_equal(errno, ENOENT);

    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, limit.rlim_max});
    bool written = vkp_report_file(snapshot, VKP_REPORT_CSV, test_path("report"));
    int error = errno;
    setrlimit(RLIMIT_FSIZE, &limit);
    assert_false(written);
    assert_int_equal(error, EFBIG);
    assert_file_holds(test_path("report"), text);
    free(text);
    vkp_snapshot_free(snapshot);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED_TEST(the_text_report_is_an_indented_tree),
        ISOLATED_TEST(the_csv_report_has_shares_times_and_the_summary),
        ISOLATED_TEST(gpu_work_that_is_timed_in_part_has_all_its_calls_and_a_marked_estimate),
        ISOLATED_TEST(untimed_executions_start_afresh_at_a_reset_and_belong_to_no_thread),
        ISOLATED_TEST(csv_names_are_quoted_and_never_formulas),
        ISOLATED_TEST(a_failed_write_leaves_the_old_report_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
