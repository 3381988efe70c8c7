/* An outline's rows as lines of text. Names come last, so that no name can upset a column. */
#ifndef VKP_EXPORTER_TERMINAL_ROWS_H
#define VKP_EXPORTER_TERMINAL_ROWS_H

#include "exporter/terminal/outline.h"

typedef enum vkp_column {
    VKP_COLUMN_SHARE, /* of the app's time: the total's, or in a flat view the self time's */
    VKP_COLUMN_CALLS,
    VKP_COLUMN_TOTAL,
    VKP_COLUMN_ESTIMATE,
    VKP_COLUMN_SELF,
    VKP_COLUMN_MEAN,
    VKP_COLUMN_PER_FRAME,
    VKP_COLUMN_P99,
    VKP_COLUMN_MAX,
    VKP_COLUMNS
} vkp_column;

typedef struct vkp_layout {
    unsigned columns; /* a bit for each */
    bool flat, with_paths;
    bool marks_folds; /* with + and - */
} vkp_layout;

/* The columns that say something about an outline, less those that do not fit in `width`. */
vkp_layout vkp_layout_choose(const vkp_outline *outline, const vkp_outline_options *options,
                             unsigned width);

/* These add one line, without its end. */
void vkp_row_print_heading(vkp_buffer *out, const vkp_layout *layout);
void vkp_row_print(vkp_buffer *out, const vkp_row *row, const vkp_layout *layout);

#endif
