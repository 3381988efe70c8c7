/* `vkpulse diff`: compares runs, and tells CI whether the new ones are slower. */
#include "exporter/cli/commands.h"
#include "exporter/saved/source.h"
#include "exporter/terminal/changes.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    EXIT_REGRESSION = 1,
    DEFAULT_LIMIT = 30
};

typedef struct settings {
    vkp_comparison_rules rules;
    uint32_t limit;
    bool markdown;
    const char **sources;
    size_t source_count;
    size_t old_count;
} settings;

static void read_flags(int count, char **arguments, settings *chosen)
{
    static const struct option flags[] = {
        {"vs", no_argument, NULL, 'v'},
        {"fail-above", required_argument, NULL, 'f'},
        {"min-share", required_argument, NULL, 's'},
        {"mean", no_argument, NULL, 'e'},
        {"app", required_argument, NULL, 'a'},
        {"limit", required_argument, NULL, 'l'},
        {"markdown", no_argument, NULL, 'm'},
        {0},
    };
    const vkp_command *command = &vkp_diff_command;
    for (int flag; (flag = vkp_next_word(command, count, arguments, flags));) {
        switch (flag) {
        case VKP_OPERAND:
            chosen->sources[chosen->source_count++] = optarg;
            break;
        case 'v':
            if (chosen->old_count || !chosen->source_count)
                vkp_usage_error(command, "--vs stands once, between the old runs and the new");
            chosen->old_count = chosen->source_count;
            break;
        case 'f':
            chosen->rules.threshold = vkp_flag_percentage(command, "--fail-above");
            break;
        case 's':
            chosen->rules.min_share = vkp_flag_percentage(command, "--min-share");
            break;
        case 'e':
            chosen->rules.by_mean = true;
            break;
        case 'a':
            chosen->rules.app = optarg;
            break;
        case 'l':
            chosen->limit = vkp_flag_number(command, "--limit", 1, UINT32_MAX);
            break;
        default:
            chosen->markdown = true;
        }
    }
    if (!chosen->old_count && chosen->source_count == 2)
        chosen->old_count = 1;
    if (!chosen->old_count || chosen->old_count == chosen->source_count)
        vkp_usage_error(command, "diff takes OLD NEW, or several runs a side: OLD... --vs NEW...");
}

typedef struct opening {
    const char *source;
    vkp_profile *profile;
    vkp_buffer problem;
} opening;

static void *open_source(void *user)
{
    opening *run = user;
    run->profile = vkp_source_open(run->source, false, &run->problem);
    return NULL;
}

/* Anything else may be standard input, or a pipe whose writer waits for the last to be read. */
static bool is_plain_file(const char *source)
{
    struct stat status;
    return strcmp(source, "-") != 0 && !stat(source, &status) && S_ISREG(status.st_mode);
}

/* Parsing takes nearly all the time, so two runs are opened at once. */
static void open_runs(opening *runs, size_t count)
{
    pthread_t thread;
    bool is_aside = count == 2 && is_plain_file(runs[1].source) &&
                    !pthread_create(&thread, NULL, open_source, &runs[1]);
    open_source(&runs[0]);
    if (is_aside)
        pthread_join(thread, NULL);
    else if (count == 2 && runs[0].profile)
        open_source(&runs[1]);
}

static bool add_runs(const settings *chosen, vkp_comparison *comparison)
{
    bool opened = true;
    for (size_t first = 0; opened && first < chosen->source_count; first += 2) {
        size_t count = MIN(chosen->source_count - first, 2);
        opening runs[] = {{.source = chosen->sources[first]},
                          {.source = chosen->sources[first + count - 1]}};
        open_runs(runs, count);
        for (size_t i = 0; i < count; i++) {
            if (opened && !runs[i].profile)
                vkp_complain_of(&runs[i].problem);
            if ((opened = opened && runs[i].profile))
                vkp_comparison_add(comparison, first + i < chosen->old_count ? VKP_OLD : VKP_NEW,
                                   runs[i].profile);
            vkp_profile_destroy(runs[i].profile);
            vkp_buffer_finish(&runs[i].problem);
        }
    }
    return opened;
}

static const char *why_incomparable(const vkp_comparison *comparison)
{
    if (!comparison->app_count)
        return comparison->rules.app ? "the profiles hold no such app" : "the profiles hold no app";
    if (!comparison->shared_app_count)
        return "no app is on both sides; `vkpulse run --app NAME` gives two programs one name";
    return "no app has frames, GPU work or a section of one name on both sides";
}

static int judge(const settings *chosen, vkp_comparison *comparison)
{
    if (!vkp_comparison_judge(comparison)) {
        vkp_complain("out of memory");
        return VKP_EXIT_ERROR;
    }
    const vkp_buffer *warnings = &comparison->warnings;
    for (size_t at = 0; at < warnings->length; at += strlen(warnings->data + at) + 1)
        vkp_complain("warning: %s", warnings->data + at);
    if (!comparison->compared_count) {
        vkp_complain("nothing is comparable: %s", why_incomparable(comparison));
        return VKP_EXIT_ERROR;
    }
    vkp_page page = {.has_colour = !chosen->markdown && vkp_wants_colour(STDOUT_FILENO)};
    vkp_print_changes(&page, comparison, chosen->limit, chosen->markdown);
    if (!vkp_print_and_finish(&page.text))
        return VKP_EXIT_ERROR;
    return comparison->regression_count ? EXIT_REGRESSION : EXIT_SUCCESS;
}

static int diff_main(int count, char **arguments)
{
    /* The operands move to the front of the arguments, over those that have been read. */
    settings chosen = {.rules = {.threshold = 0.05, .min_share = 0.01},
                       .limit = DEFAULT_LIMIT,
                       .sources = (const char **)arguments};
    read_flags(count, arguments, &chosen);
    vkp_comparison comparison = {.rules = chosen.rules};
    int status = add_runs(&chosen, &comparison) ? judge(&chosen, &comparison) : VKP_EXIT_ERROR;
    vkp_comparison_finish(&comparison);
    return status;
}

const vkp_command vkp_diff_command = {
    .name = "diff",
    .summary = "compare profiles, and fail on a regression",
    .main = diff_main,
    .help =
        "usage: vkpulse diff [FLAGS] OLD NEW\n"
        "       vkpulse diff [FLAGS] OLD... --vs NEW...\n"
        "\n"
        "Lists what got slower or faster, appeared or vanished, per frame or per call.\n"
        "Exits with 0 for no regression, 1 for one, and 2 for an error or nothing comparable.\n"
        "\n"
        "  --vs                  ends the old runs; several a side show the noise between runs\n"
        "  --fail-above PERCENT  the least change that counts; default 5%\n"
        "  --min-share PERCENT   a section with less of the time cannot fail; default 1%\n"
        "  --mean                judge means; by default the slowest fifth of calls is left out\n"
        "  --app NAME            only the apps of this name\n"
        "  --limit N             list N changes, and any further regressions; default 30\n"
        "  --markdown            print for a pull request\n"
        "\n"
        "examples:\n"
        "  vkpulse diff base.json new.json --fail-above 5%\n"
        "  vkpulse diff --markdown base-*.json --vs new-*.json >comment.md\n",
};
