#include "tests/fuzz/cli/loader_fuzzer.h"

#include "exporter/compare/subtract.h"
#include "exporter/formats/formats.h"
#include "exporter/saved/load.h"
#include "exporter/terminal/changes.h"
#include "exporter/terminal/tables.h"

#include <stdlib.h>

static void require_printable(vkp_buffer *text)
{
    for (size_t i = 0; i < text->length; i++) {
        if ((unsigned char)text->data[i] < ' ' && text->data[i] != '\n')
            abort();
    }
    vkp_buffer_finish(text);
}

static void show(const vkp_profile *profile, const vkp_profile *other)
{
    vkp_page page = {0};
    vkp_print_summary(&page, profile);
    for (int flat = 0; flat < 2; flat++)
        vkp_print_profile(&page, profile, &(vkp_outline_options){.flat = flat, .by_thread = flat},
                          9);
    vkp_comparison comparison = {0};
    vkp_comparison_add(&comparison, VKP_OLD, other);
    vkp_comparison_add(&comparison, VKP_NEW, profile);
    if (vkp_comparison_judge(&comparison))
        vkp_print_changes(&page, &comparison, 9, true);
    vkp_comparison_finish(&comparison);
    require_printable(&page.text);
}

static vkp_buffer save(const vkp_profile *profile)
{
    vkp_buffer text = {0};
    vkp_write_profile_json(&text, profile, &(vkp_format_options){0});
    return text;
}

bool try_saved_profile(const char *text, size_t bytes)
{
    vkp_buffer problem = {0};
    vkp_profile *profile = vkp_profile_load(text, bytes, true, &problem);
    if (!profile == !problem.length)
        abort();
    require_printable(&problem);
    if (!profile)
        return false;
    for (const vkp_format *format = vkp_formats; format->write; format++) {
        vkp_buffer out = {0};
        format->write(&out, profile, &(vkp_format_options){0});
        vkp_buffer_finish(&out);
    }

    vkp_buffer first = save(profile);
    vkp_profile *again = vkp_profile_load(first.data, first.length, false, &problem);
    if (!again)
        abort();
    show(profile, again);
    vkp_profile_subtract(again, profile);
    show(profile, again);
    vkp_buffer_finish(&first);
    vkp_profile_destroy(again);
    vkp_profile_destroy(profile);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    try_saved_profile((const char *)data, bytes);
    return 0;
}
