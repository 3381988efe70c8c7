/* `vkpulse top`: a live view on a terminal, and plain tables anywhere else. */
#include "exporter/cli/view_flags.h"
#include "exporter/saved/fetch.h"
#include "exporter/terminal/screen.h"
#include "exporter/terminal/tables.h"
#include "profile/clock.h"
#include "profile/folder.h"

#include <stdlib.h>
#include <unistd.h>

typedef struct settings {
    vkp_feed feed;
    vkp_folder_list folders;
    vkp_view_flags view;
    uint64_t interval_ns;
    uint32_t count;
} settings;

static void read_flags(int count, char **arguments, settings *chosen)
{
    static const struct option flags[] = {
        VKP_VIEW_FLAGS,
        {"app", required_argument, NULL, 'a'},
        {"dir", required_argument, NULL, 'd'},
        {"interval", required_argument, NULL, 'i'},
        {"count", required_argument, NULL, 'c'},
        {0},
    };
    const vkp_command *command = &vkp_top_command;
    bool has_source = false;
    for (int flag; (flag = vkp_next_word(command, count, arguments, flags));) {
        if (has_source && (flag == VKP_OPERAND || flag == 'd'))
            vkp_usage_error(command, "top shows one URL or --dir, and `%s` is a second", optarg);
        has_source |= flag == VKP_OPERAND || flag == 'd';
        switch (flag) {
        case VKP_OPERAND:
            if (!vkp_is_url(optarg))
                vkp_usage_error(command, "`%s` is no http:// URL; `vkpulse report` shows a file",
                                optarg);
            chosen->feed.url = optarg;
            break;
        case 'a':
            chosen->feed.app = optarg;
            break;
        case 'd':
            chosen->folders = (vkp_folder_list){.count = 1, .paths = {optarg}};
            break;
        case 'i':
            chosen->interval_ns = vkp_flag_seconds_ns(command, "--interval", 0.1);
            break;
        case 'c':
            chosen->count = vkp_flag_number(command, "--count", 1, UINT32_MAX);
            break;
        default:
            vkp_view_flag_read(command, flag, &chosen->view);
        }
    }
}

static bool update(vkp_feed *feed)
{
    bool updated = vkp_feed_update(feed);
    if (!updated)
        vkp_complain_of(&feed->problem);
    return updated;
}

/* As with vmstat, the first table has the totals and each later one an interval. */
static bool print_tables(settings *chosen)
{
    vkp_feed *feed = &chosen->feed;
    for (uint32_t printed = 1;; printed++) {
        vkp_page page = {0};
        vkp_buffer_add_text(&page.text, printed > 1 ? "\n" : "");
        vkp_print_profile(&page, feed->recent ? feed->recent : feed->totals, &chosen->view.options,
                          0);
        if (!vkp_print_and_finish(&page.text))
            return false;
        if (printed >= chosen->count)
            return true;
        struct timespec interval = vkp_timespec_of(chosen->interval_ns);
        nanosleep(&interval, NULL);
        if (!update(feed))
            return false;
    }
}

static bool show(settings *chosen)
{
    if (!vkp_is_capable_terminal(STDOUT_FILENO) || !isatty(STDIN_FILENO))
        return print_tables(chosen);
    if (vkp_screen_run(&chosen->feed, &chosen->view.options, chosen->interval_ns, chosen->count))
        return true;
    vkp_complain("the terminal type `%s` is unknown here: try TERM=xterm", getenv("TERM"));
    return false;
}

static int top_main(int count, char **arguments)
{
    settings chosen = {.interval_ns = VKP_SECOND_NS};
    vkp_folder_list_defaults(&chosen.folders);
    read_flags(count, arguments, &chosen);
    if (!chosen.feed.url && !vkp_check_folders(&chosen.folders))
        return VKP_EXIT_ERROR;

    vkp_reader_guard_against_truncation();
    chosen.feed.registry = vkp_registry_create(&(vkp_registry_options){
        .folders = chosen.folders.paths, .folder_count = chosen.folders.count});
    bool shown = chosen.feed.registry && update(&chosen.feed) && show(&chosen);
    vkp_feed_finish(&chosen.feed);
    vkp_registry_destroy(chosen.feed.registry);
    return shown ? EXIT_SUCCESS : VKP_EXIT_ERROR;
}

const vkp_command vkp_top_command = {
    .name = "top",
    .summary = "watch apps, sections, passes and pipelines live",
    .main = top_main,
    .help =
        "usage: vkpulse top [FLAGS] [URL]\n"
        "\n"
        "Shows this machine's measured programs, or an exporter's. Piped, it prints a table.\n"
        "\n" VKP_VIEW_HELP "  --app NAME            only the apps of this name\n"
        "  --dir DIR             the segment folder; default: as for `vkpulse serve`\n"
        "  --interval SECONDS    between readings; default 1\n"
        "  --count N             end after N readings; default: never, or 1 if piped\n"
        "\n"
        "keys: arrows and Page Up and Down move; Left, Right and Space fold; s sorts; f flattens;\n"
        "      / searches; c shows totals instead of the latest interval; p pauses; q quits\n"
        "\n"
        "examples:\n"
        "  vkpulse top\n"
        "  vkpulse top http://render-07:10464 --flat\n",
};
