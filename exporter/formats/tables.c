/* The text and CSV reports of a whole profile. */
#include "exporter/formats/formats.h"
#include "exporter/formats/titles.h"
#include "profile/reports.h"

#include <stdlib.h>

static vkp_snapshot *list_app(const vkp_app *app)
{
    vkp_snapshot *snapshot = vkp_snapshot_create(app->tree, vkp_app_title_of(app).text);
    if (snapshot)
        snapshot->summary.profiled_ns = app->elapsed_ns;
    return snapshot;
}

static void write_table(vkp_buffer *out, const vkp_profile *profile,
                        const vkp_format_options *options, vkp_report_format format)
{
    vkp_buffer list = {0};
    for (const vkp_app *app = profile->apps; app && !list.failed; app = app->next) {
        if (!vkp_format_wants_app(options, app))
            continue;
        vkp_snapshot *snapshot = vkp_buffer_reserve(&list, sizeof snapshot) ? list_app(app) : NULL;
        if (snapshot)
            vkp_buffer_add(&list, &snapshot, sizeof snapshot);
        else
            list.failed = true;
    }

    vkp_snapshot **snapshots = (vkp_snapshot **)list.data;
    size_t count = list.length / sizeof *snapshots, bytes;
    char *text = vkp_reports_format((const vkp_snapshot *const *)snapshots, count, format, &bytes);
    out->failed |= list.failed || !text;
    if (text)
        vkp_buffer_add(out, text, bytes);
    free(text);
    for (size_t i = 0; snapshots && i < count; i++)
        vkp_snapshot_destroy(snapshots[i]);
    vkp_buffer_finish(&list);
}

void vkp_write_profile_text(vkp_buffer *out, const vkp_profile *profile,
                            const vkp_format_options *options)
{
    write_table(out, profile, options, VKP_REPORT_TEXT);
}

void vkp_write_profile_csv(vkp_buffer *out, const vkp_profile *profile,
                           const vkp_format_options *options)
{
    write_table(out, profile, options, VKP_REPORT_CSV);
}
