#include "exporter/cli/report_file.h"

#include "profile/replace_file.h"

#include <errno.h>

void vkp_report_file_check(const vkp_command *command, const char *path)
{
    if (vkp_format_for_file(path))
        return;
    vkp_buffer endings = {0};
    for (const vkp_format *format = vkp_formats; format->write; format++) {
        if (format->ending)
            vkp_buffer_print(&endings, " %s", format->ending);
    }
    vkp_usage_error(command, "the name of the report `%s` must end in one of:%s", path,
                    endings.failed ? "" : endings.data);
}

bool vkp_report_file_try(const char *path, const vkp_profile *profile)
{
    vkp_buffer report = {0};
    vkp_format_for_file(path)->write(&report, profile, &(vkp_format_options){0});
    errno = ENOMEM;
    bool written = !report.failed && vkp_replace_file(path, report.data, report.length);
    vkp_buffer_finish(&report);
    return written;
}

bool vkp_report_file_write(const char *path, const vkp_profile *profile)
{
    bool written = vkp_report_file_try(path, profile);
    if (!written)
        vkp_complain("cannot write the report %s: %m", path);
    return written;
}
