/* A coarse reading, which leaves out what the text formats of /metrics do not print. */
#include "collectors/core/process.h"
#include "exporter/formats/formats.h"
#include "tests/unit/cpu/fake_clock.h"

static vkp_buffer scrape(vkp_read_options options)
{
    vkp_profile *profile = vkp_process_read(&options);
    vkp_buffer text = {0};
    vkp_write_prometheus_text(&text, profile, &(vkp_format_options){0});
    vkp_buffer_add(&text, "", 1);
    vkp_profile_destroy(profile);
    return text;
}

static void a_coarse_reading_gives_the_same_text_as_a_full_one(void)
{
    uint64_t seed = 1;
    for (int frame = 0; frame < 300; frame++) {
        vkp_frame();
        for (int call = 0; call < 7; call++)
            spend((char[]){(char)('a' + test_random(&seed, 3)), 0},
                  (int64_t)test_random(&seed, UINT64_C(1) << test_random(&seed, 34)));
        if (frame == 100)
            vkp_reset(0);
        if (frame % 10)
            continue;
        bool since_reset = frame % 20;
        vkp_buffer full = scrape((vkp_read_options){.since_reset = since_reset});
        vkp_buffer coarse =
            scrape((vkp_read_options){.since_reset = since_reset, .is_coarse = true});
        assert_non_null(strstr(full.data, "cpu_section_duration_seconds_bucket"));
        assert_string_equal(coarse.data, full.data);
        vkp_buffer_finish(&full);
        vkp_buffer_finish(&coarse);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED_TEST(a_coarse_reading_gives_the_same_text_as_a_full_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
