#include "exporter/cli/commands.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vkpulse/version.h>

static const vkp_command *const commands[] = {
    &vkp_run_command,  &vkp_serve_command, &vkp_top_command,    &vkp_report_command,
    &vkp_diff_command, &vkp_spirv_command, &vkp_doctor_command, NULL,
};

static void print_help(FILE *out)
{
    fputs("vkpulse profiles Vulkan programs, and serves their numbers to Prometheus.\n\n"
          "usage: vkpulse COMMAND [FLAGS]\n\n",
          out);
    for (const vkp_command *const *command = commands; *command; command++)
        fprintf(out, "  %-8s %s\n", (*command)->name, (*command)->summary);
    fputs("\nexamples:\n"
          "  vkpulse run -- vkcube\n"
          "  vkpulse run --report new.json -- ./bench && vkpulse diff old.json new.json\n"
          "\n`vkpulse COMMAND --help` says more, and `vkpulse --version` gives the version.\n",
          out);
}

int main(int count, char **arguments)
{
    if (count < 2) {
        print_help(stderr);
        return VKP_EXIT_USAGE;
    }
    if (count > 2 && !strcmp(arguments[1], "help")) {
        static char flag[] = "--help";
        arguments[1] = arguments[2];
        arguments[2] = flag;
    }
    const char *word = arguments[1];
    if (!strcmp(word, "--help") || !strcmp(word, "-h") || !strcmp(word, "help")) {
        print_help(stdout);
        return EXIT_SUCCESS;
    }
    if (!strcmp(word, "--version")) {
        puts("vkpulse " VKP_VERSION);
        return EXIT_SUCCESS;
    }
    for (const vkp_command *const *command = commands; *command; command++) {
        if (!strcmp(word, (*command)->name))
            return (*command)->main(count - 1, arguments + 1);
    }
    vkp_complain("unknown %s `%s`\nTry `vkpulse --help`.", *word == '-' ? "flag" : "command", word);
    return VKP_EXIT_USAGE;
}
