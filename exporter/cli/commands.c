#include "exporter/cli/commands.h"

#include "exporter/http/address.h"

#include <errno.h>
#include <libgen.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* In one write, so that it does not mingle with a measured program's output. */
__attribute__((format(printf, 1, 0))) static void complain(const char *format, va_list arguments)
{
    char line[8192];
    vsnprintf(line, sizeof line, format, arguments);
    fprintf(stderr, "vkpulse: %s\n", line);
}

void vkp_complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    complain(format, arguments);
    va_end(arguments);
}

void vkp_complain_of(const vkp_buffer *problem)
{
    vkp_complain("%s", problem->failed ? "out of memory" : problem->data);
}

void vkp_usage_error(const vkp_command *command, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    complain(format, arguments);
    va_end(arguments);
    fprintf(stderr, "Try `vkpulse %s --help`.\n", command->name);
    exit(VKP_EXIT_USAGE);
}

int vkp_next_flag(const vkp_command *command, int count, char **arguments,
                  const struct option *flags)
{
    const char *word = optind < count ? arguments[optind] : "";
    if (!strcmp(word, "--help") || !strcmp(word, "-h")) {
        fputs(command->help, stdout);
        exit(EXIT_SUCCESS);
    }
    int flag = getopt_long(count, arguments, "+:", flags, NULL);
    if (flag == '?')
        vkp_usage_error(command, "unknown flag `%s`", word);
    if (flag == ':' || (flag > 0 && optarg && !*optarg))
        vkp_usage_error(command, "the flag `%s` needs a value", word);
    return flag < 0 ? 0 : flag;
}

int vkp_next_word(const vkp_command *command, int count, char **arguments,
                  const struct option *flags)
{
    static bool flags_have_ended;
    if (!flags_have_ended && optind < count && !strcmp(arguments[optind], "--")) {
        flags_have_ended = true;
        optind++;
    }
    if (optind == count)
        return 0;
    if (!flags_have_ended && arguments[optind][0] == '-' && arguments[optind][1])
        return vkp_next_flag(command, count, arguments, flags);
    optarg = arguments[optind++];
    return VKP_OPERAND;
}

uint32_t vkp_flag_number(const vkp_command *command, const char *flag, uint32_t least,
                         uint32_t most)
{
    unsigned long long number = strtoull(optarg, NULL, 10);
    if (optarg[strspn(optarg, "0123456789")] || number < least || number > most)
        vkp_usage_error(command, "%s takes a whole number from %u to %u, not `%s`", flag, least,
                        most, optarg);
    return (uint32_t)number;
}

/* `choices` has a `|` between each two. */
const char *vkp_flag_choice(const vkp_command *command, const char *flag, const char *choices)
{
    for (const char *at = choices; *at; at += *at == '|') {
        size_t length = strcspn(at, "|");
        if (length == strlen(optarg) && !strncmp(at, optarg, length))
            return optarg;
        at += length;
    }
    vkp_usage_error(command, "%s takes %s, not `%s`", flag, choices, optarg);
}

const char *vkp_flag_address(const vkp_command *command, const char *flag)
{
    if (!vkp_address_parse(&(vkp_address){0}, optarg))
        vkp_usage_error(command,
                        "%s takes HOST:PORT or [IPv6]:PORT, with a port up to 65535, not `%s`",
                        flag, optarg);
    return optarg;
}

/* The plain decimal number in `optarg`, which may end in `unit`; otherwise -1. */
static double decimal(const char *unit)
{
    char *end;
    double number = strtod(optarg, &end);
    bool is_plain = end > optarg && end == optarg + strspn(optarg, "0123456789.");
    return is_plain && (!*end || !strcmp(end, unit)) ? number : -1;
}

uint64_t vkp_flag_seconds_ns(const vkp_command *command, const char *flag, double least)
{
    double seconds = decimal("s");
    if (seconds < least || seconds > 86400)
        vkp_usage_error(command, "%s takes seconds from %g to 86400, such as 2.5, not `%s`", flag,
                        least, optarg);
    return (uint64_t)(seconds * 1e9);
}

double vkp_flag_percentage(const vkp_command *command, const char *flag)
{
    double percent = decimal("%");
    if (percent < 0 || percent > 1e6)
        vkp_usage_error(command, "%s takes a percentage, such as 5%% or 2.5%%, not `%s`", flag,
                        optarg);
    if (percent > 0 && percent < 1 && !strchr(optarg, '%'))
        vkp_usage_error(command, "%s %s is ambiguous: write %g%% or %g%%", flag, optarg, percent,
                        percent * 100);
    return percent / 100;
}

bool vkp_check_folders(const vkp_folder_list *folders)
{
    if (folders->count > 1)
        return true;
    const char *path = folders->paths[0];
    int folder = open(path, VKP_OPEN_FOLDER);
    if (folder >= 0)
        return !close(folder);
    /* A folder that the first program will make is fine. */
    if (errno == ENOENT && !access(dirname(strdupa(path)), X_OK))
        return true;
    vkp_complain("cannot use the segment folder %s: %m", path);
    return false;
}

bool vkp_print_and_finish(vkp_buffer *text)
{
    errno = ENOMEM;
    bool printed = !text->failed &&
                   (!text->length || fwrite(text->data, text->length, 1, stdout)) &&
                   !fflush(stdout);
    if (!printed)
        vkp_complain("cannot write to standard output: %m");
    vkp_buffer_finish(text);
    return printed;
}
