#include "profile/reports.h"

#include <errno.h>
#include <locale.h>
#include <stdlib.h>

static void print(FILE *out, const vkp_snapshot *const *snapshots, size_t count,
                  vkp_report_format format)
{
    if (format == VKP_REPORT_CSV)
        vkp_report_print_csv_heading(out);
    for (size_t i = 0; i < count; i++) {
        if (format == VKP_REPORT_CSV) {
            vkp_report_print_csv(out, snapshots[i]);
        } else {
            fputs(i ? "\n" : "", out);
            vkp_report_print_text(out, snapshots[i]);
        }
    }
}

char *vkp_reports_format(const vkp_snapshot *const *snapshots, size_t count,
                         vkp_report_format format, size_t *bytes)
{
    if (format != VKP_REPORT_TEXT && format != VKP_REPORT_CSV) {
        errno = EINVAL;
        return NULL;
    }
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return NULL;
    char *text = NULL;
    FILE *out = open_memstream(&text, bytes);
    if (out) {
        locale_t programs = uselocale(plain);
        print(out, snapshots, count, format);
        uselocale(programs);
        if (ferror(out) | fclose(out)) {
            free(text);
            text = NULL;
            errno = ENOMEM;
        }
    }
    freelocale(plain);
    return text;
}
