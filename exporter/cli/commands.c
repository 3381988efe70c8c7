#include "exporter/cli/commands.h"

#include "exporter/http/address.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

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
