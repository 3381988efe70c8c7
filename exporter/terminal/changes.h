/* A comparison's verdict as a table, for a terminal or a pull request. */
#ifndef VKP_EXPORTER_TERMINAL_CHANGES_H
#define VKP_EXPORTER_TERMINAL_CHANGES_H

#include "exporter/compare/comparison.h"
#include "exporter/terminal/style.h"

/* Beyond `limit` rows, only regressions are listed. Markdown wants a page without colour. */
void vkp_print_changes(vkp_page *page, const vkp_comparison *comparison, uint32_t limit,
                       bool markdown);

#endif
