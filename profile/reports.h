/* The text and CSV reports, which the C API and the exporter share. No locale affects them. */
#ifndef VKP_PROFILE_REPORTS_H
#define VKP_PROFILE_REPORTS_H

#include "profile/listing.h"

#include <stdio.h>

/* One report on several apps, for the caller to free. NULL with errno set. */
char *vkp_reports_format(const vkp_snapshot *const *snapshots, size_t count,
                         vkp_report_format format, size_t *bytes);

typedef struct vkp_figure {
    char text[32];
} vkp_figure;

/* Three significant digits, in the unit that suits, and in the calling thread's locale. */
vkp_figure vkp_duration_figure(double ns);

/* The parts of a report. They print in the calling thread's locale. */
void vkp_report_print_text(FILE *out, const vkp_snapshot *snapshot);
void vkp_report_print_csv_heading(FILE *out);
void vkp_report_print_csv(FILE *out, const vkp_snapshot *snapshot);

#endif
