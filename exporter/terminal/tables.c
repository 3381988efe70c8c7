#include "exporter/terminal/tables.h"

#include "exporter/formats/causes.h"
#include "exporter/terminal/rows.h"
#include "exporter/terminal/slow_frames.h"

#include <limits.h>

enum {
    SUMMARY_APPS = 3,
    SUMMARY_ROWS = 3,
    SUMMARY_CAUSES = 2,
    SUMMARY_WIDTH = 45,
    STUTTER_FACTOR = 3 /* the summary mentions a frame that took so many medians */
};

static void print_row(vkp_page *page, const vkp_row *row, const vkp_layout *layout)
{
    static const vkp_style styles[] = {
        [VKP_ROW_APP] = VKP_BOLD, [VKP_ROW_GROUP] = VKP_CYAN, [VKP_ROW_MORE] = VKP_DIM};
    if (styles[row->kind])
        vkp_page_style(page, styles[row->kind]);
    vkp_row_print(&page->text, row, layout);
    if (styles[row->kind])
        vkp_page_style(page, VKP_PLAIN);
    vkp_buffer_add_text(&page->text, "\n");
}

static void print_app(vkp_page *page, const vkp_app *app, const vkp_outline_options *options,
                      unsigned width)
{
    vkp_outline outline = {0};
    vkp_outline_add(&outline, app, options);
    vkp_layout layout = vkp_layout_choose(&outline, options, width);
    for (size_t i = 0; i < vkp_outline_count(&outline); i++) {
        if (i == 1) {
            vkp_page_style(page, VKP_DIM);
            vkp_row_print_heading(&page->text, &layout);
            vkp_page_add(page, VKP_PLAIN, "\n");
        }
        print_row(page, vkp_outline_row(&outline, i), &layout);
    }
    if (vkp_outline_count(&outline) == 1 && options->filter)
        vkp_buffer_add_text(&page->text, "  no name matches the filter\n");
    page->text.failed |= outline.rows.failed;
    vkp_outline_finish(&outline);
}

void vkp_print_profile(vkp_page *page, const vkp_profile *profile,
                       const vkp_outline_options *options, uint32_t slow_frame_count)
{
    if (!profile->apps)
        vkp_buffer_add_text(&page->text, VKP_NOTHING_MEASURED "\n");
    for (const vkp_app *app = profile->apps; app; app = app->next) {
        print_app(page, app, options, UINT_MAX);
        vkp_print_slow_frames(page, app, slow_frame_count, VKP_CAUSES_MAX);
        vkp_buffer_add_text(&page->text, app->next ? "\n" : "");
    }
}

static bool is_among_longest(const vkp_profile *profile, const vkp_app *app)
{
    unsigned ahead = 0;
    bool is_earlier = true;
    for (const vkp_app *other = profile->apps; other; other = other->next) {
        is_earlier &= other != app;
        ahead += other->elapsed_ns + is_earlier > app->elapsed_ns;
    }
    return ahead < SUMMARY_APPS;
}

void vkp_print_summary(vkp_page *page, const vkp_profile *profile)
{
    static const vkp_outline_options options = {
        .by_path = true, .order = VKP_BY_SELF, .limit = SUMMARY_ROWS};
    unsigned left_out = 0;
    for (const vkp_app *app = profile->apps; app; app = app->next) {
        if (!is_among_longest(profile, app)) {
            left_out++;
            continue;
        }
        vkp_buffer_add_text(&page->text, "vkpulse: ");
        print_app(page, app, &options, SUMMARY_WIDTH);
        const vkp_timing *frames = app->tree->roots[VKP_FAMILY_FRAME].timing;
        if (frames && (double)frames->max_ns > STUTTER_FACTOR * vkp_timing_quantile_ns(frames, 0.5))
            vkp_print_slow_frames(page, app, 1, SUMMARY_CAUSES);
    }
    if (left_out)
        vkp_buffer_print(&page->text, "vkpulse: and %u more app%s, which a --report would hold\n",
                         left_out, vkp_plural(left_out));
}
