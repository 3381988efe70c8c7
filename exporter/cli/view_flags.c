#include "exporter/cli/view_flags.h"

void vkp_view_flag_read(const vkp_command *command, int flag, vkp_view_flags *view)
{
    vkp_outline_options *options = &view->options;
    switch (flag) {
    case 'F':
        options->flat = true;
        options->order = view->has_order ? options->order : VKP_BY_SELF;
        break;
    case 'S':
        view->has_order = vkp_flag_choice(command, "--sort", VKP_ORDER_CHOICES);
        for (options->order = 0; strcmp(optarg, vkp_order_name(options->order)) != 0;)
            options->order++;
        break;
    case 'M':
        options->filter = optarg;
        break;
    case 'D':
        options->depth = vkp_flag_number(command, "--depth", 1, VKP_DEPTH_MAX);
        break;
    default:
        options->limit = vkp_flag_number(command, "--limit", 1, UINT32_MAX);
    }
}
