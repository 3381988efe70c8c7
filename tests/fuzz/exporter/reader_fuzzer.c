#include "tests/fuzz/exporter/reader_fuzzer.h"

#include "exporter/formats/formats.h"
#include "profile/files.h"
#include "profile/shader/shader.h"

#include <jansson.h>
#include <stdlib.h>

static void write_every_format(const vkp_profile *profile, unsigned limited)
{
    for (const vkp_format *format = vkp_formats; format->write; format++) {
        if ((format->needs & VKP_NEEDS_LIMITS) != limited)
            continue;
        vkp_buffer out = {0};
        format->write(&out, profile, &(vkp_format_options){0});
        bool is_json = !strcmp(format->content_type, "application/json");
        bool is_text = strstr(format->content_type, "utf-8");
        /* jansson takes only UTF-8 as a string. */
        json_t *parsed = is_json   ? json_loadb(out.data, out.length, JSON_REJECT_DUPLICATES, NULL)
                         : is_text ? json_stringn(out.data ? out.data : "", out.length)
                                   : json_null();
        if (out.failed || !parsed)
            abort();
        json_decref(parsed);
        vkp_buffer_finish(&out);
    }
}

static void read_and_write(vkp_file *file, uint32_t choices)
{
    vkp_read_options options = {.with_threads = choices & 1,
                                .with_trace = choices & 1,
                                .final_gauges = choices & 2,
                                .since_reset = choices & 4,
                                .is_coarse = choices >> 25 & 1};
    vkp_profile *profile = vkp_profile_create();
    vkp_view_active_unix_ns(&file->view);
    vkp_app *app = profile ? vkp_files_read_app(&file, 1, &options, profile) : NULL;
    if (!app)
        abort();
    if (app->tree) {
        profile->apps = app;
        vkp_shaders_sum_static(app->tree);
        write_every_format(profile, 0);
        vkp_series_limits limits = {choices >> 5 & 1023, choices >> 15 & 1023};
        if (!vkp_series_limit(profile, &limits, &(vkp_health){0}))
            abort();
        write_every_format(profile, VKP_NEEDS_LIMITS);
    }
    vkp_profile_destroy(profile);
}

bool fuzz_reader(const uint8_t *data, size_t bytes)
{
    /* On the heap and of the exact size, so that a sanitiser sees any reading past its end. */
    vkp_segment_header *header = malloc(bytes + !bytes);
    if (!header)
        abort();
    vkp_file file = {.view = {.header = memcpy(header, data, bytes), .mapped_bytes = bytes}};
    if (vkp_view_check(&file.view, bytes)) {
        /* The reader only passes the pid on, so its bits are free to choose how it reads. */
        file.view.running = header->pid & 8;
        file.view.is_archive = (header->pid & 24) == 16;
        file.identity = header->identity;
        read_and_write(&file, header->pid);
    }
    free(header);
    return file.view.rejection == VKP_ACCEPTED;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    fuzz_reader(data, bytes);
    return 0;
}
