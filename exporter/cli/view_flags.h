/* The flags with which `report` and `top` choose their rows. */
#ifndef VKP_EXPORTER_CLI_VIEW_FLAGS_H
#define VKP_EXPORTER_CLI_VIEW_FLAGS_H

#include "exporter/cli/commands.h"
#include "exporter/terminal/outline.h"

/* clang-format off */
#define VKP_VIEW_FLAGS                            \
    {"flat", no_argument, NULL, 'F'},             \
    {"sort", required_argument, NULL, 'S'},       \
    {"filter", required_argument, NULL, 'M'},     \
    {"depth", required_argument, NULL, 'D'},      \
    {"limit", required_argument, NULL, 'L'}

#define VKP_VIEW_HELP                                                                         \
    "  --flat                sections by name, whatever their path\n"                         \
    "  --sort KEY            " VKP_ORDER_CHOICES "; default total, or self if flat\n"         \
    "  --filter TEXT         only names that hold TEXT, with those above and below them\n"    \
    "  --depth N             only N levels of sections\n"                                     \
    "  --limit N             only the first N rows below each parent\n"
/* clang-format on */

/* Zeroed, it has the defaults. */
typedef struct vkp_view_flags {
    vkp_outline_options options;
    bool has_order;
} vkp_view_flags;

/* Reads one of those flags. */
void vkp_view_flag_read(const vkp_command *command, int flag, vkp_view_flags *view);

#endif
