/* `vkpulse report`: prints a saved or live profile, or converts it. */
#include "exporter/cli/report_file.h"
#include "exporter/cli/view_flags.h"
#include "exporter/saved/source.h"
#include "exporter/terminal/tables.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    DEFAULT_SLOW_FRAMES = 3
};

typedef struct settings {
    const char *source, *app, *output;
    const vkp_format *format; /* NULL for the table */
    vkp_view_flags view;
    uint32_t slow_frame_count;
    bool shapes_table;
} settings;

static const vkp_format *format_named(const char *name)
{
    vkp_buffer names = {0};
    for (const vkp_format *format = vkp_formats; format->write; format++) {
        if (format->ending && !strcmp(format->ending + 1, name + (*name == '.'))) {
            vkp_buffer_finish(&names);
            return format;
        }
        if (format->ending && !(format->needs & VKP_NEEDS_TRACE))
            vkp_buffer_print(&names, " %s", format->ending + 1);
    }
    vkp_usage_error(&vkp_report_command, "--format takes one of:%s, not `%s`",
                    names.failed ? "" : names.data, name);
}

static void check_conversion(settings *chosen)
{
    const vkp_command *command = &vkp_report_command;
    if (chosen->output && chosen->format)
        vkp_usage_error(command, "--output takes its format from the file's ending: drop --format");
    if (chosen->output) {
        vkp_report_file_check(command, chosen->output);
        chosen->format = vkp_format_for_file(chosen->output);
    }
    if (chosen->format && chosen->shapes_table)
        vkp_usage_error(command, "a conversion holds the whole profile: only --app narrows it");
    if (chosen->format && chosen->format->needs & VKP_NEEDS_TRACE)
        vkp_usage_error(command, "a profile holds no single events: get a trace from /trace.json, "
                                 "or with `vkpulse run --report NAME.trace.json`");
}

static void read_flags(int count, char **arguments, settings *chosen)
{
    static const struct option flags[] = {
        VKP_VIEW_FLAGS,
        {"threads", no_argument, NULL, 't'},
        {"slow-frames", required_argument, NULL, 's'},
        {"app", required_argument, NULL, 'a'},
        {"format", required_argument, NULL, 'f'},
        {"output", required_argument, NULL, 'o'},
        {0},
    };
    const vkp_command *command = &vkp_report_command;
    for (int flag; (flag = vkp_next_word(command, count, arguments, flags));) {
        chosen->shapes_table |= flag != VKP_OPERAND && !strchr("afo", flag);
        switch (flag) {
        case VKP_OPERAND:
            if (chosen->source)
                vkp_usage_error(command, "report takes one profile, and `%s` is a second", optarg);
            chosen->source = optarg;
            break;
        case 't':
            chosen->view.options.by_thread = true;
            break;
        case 's':
            chosen->slow_frame_count = vkp_flag_number(command, "--slow-frames", 0, UINT32_MAX);
            break;
        case 'a':
            chosen->app = optarg;
            break;
        case 'f':
            chosen->format = format_named(optarg);
            break;
        case 'o':
            chosen->output = optarg;
            break;
        default:
            vkp_view_flag_read(command, flag, &chosen->view);
        }
    }
    if (!chosen->source)
        vkp_usage_error(command, "no profile was given: vkpulse report [FLAGS] FILE|URL");
    check_conversion(chosen);
}

static bool present(const settings *chosen, const vkp_profile *profile)
{
    if (chosen->app && !profile->apps) {
        vkp_complain("the profile has no app named `%s`", chosen->app);
        return false;
    }
    if (chosen->output)
        return vkp_report_file_write(chosen->output, profile);
    if (chosen->format && chosen->format->write == vkp_write_pprof && isatty(STDOUT_FILENO)) {
        vkp_complain("that format is not text: redirect it, or use --output");
        return false;
    }
    vkp_page page = {.has_colour = vkp_wants_colour(STDOUT_FILENO)};
    if (chosen->format)
        chosen->format->write(&page.text, profile, &(vkp_format_options){0});
    else
        vkp_print_profile(&page, profile, &chosen->view.options, chosen->slow_frame_count);
    return vkp_print_and_finish(&page.text);
}

static int report_main(int count, char **arguments)
{
    settings chosen = {.slow_frame_count = DEFAULT_SLOW_FRAMES};
    read_flags(count, arguments, &chosen);
    bool with_threads =
        chosen.format ? chosen.format->needs & VKP_NEEDS_THREADS : chosen.view.options.by_thread;
    vkp_buffer problem = {0};
    vkp_profile *profile = vkp_source_open(chosen.source, with_threads, &problem);
    if (!profile)
        vkp_complain_of(&problem);
    vkp_buffer_finish(&problem);
    if (!profile)
        return VKP_EXIT_ERROR;
    vkp_profile_keep_app(profile, chosen.app);
    bool presented = present(&chosen, profile);
    vkp_profile_destroy(profile);
    return presented ? EXIT_SUCCESS : VKP_EXIT_ERROR;
}

const vkp_command vkp_report_command = {
    .name = "report",
    .summary = "print a saved or live profile, or convert it",
    .main = report_main,
    .help = "usage: vkpulse report [FLAGS] FILE|URL\n"
            "\n"
            "Prints a saved .json profile, standard input (-) or an exporter's, or converts it.\n"
            "\n" VKP_VIEW_HELP "  --threads             CPU sections for each thread\n"
            "  --slow-frames N       explain each app's N slowest frames; default 3\n"
            "  --app NAME            only the apps of this name\n"
            "  --format FORMAT       print json, prom, txt, csv, folded or pb.gz instead\n"
            "  --output FILE         write a file instead, in the format of its ending\n"
            "\n"
            "examples:\n"
            "  vkpulse report cube.json --flat --limit 10\n"
            "  vkpulse report http://localhost:10464 --filter shadow\n"
            "  vkpulse report cube.json --output cube.pb.gz\n",
};
