/* The commands of `vkpulse`, one a file, and what they share. main.c has the table of them. */
#ifndef VKP_EXPORTER_CLI_COMMANDS_H
#define VKP_EXPORTER_CLI_COMMANDS_H

#include <getopt.h>
#include <stdbool.h>
#include <stdint.h>

#define VKP_EXIT_USAGE 2

typedef struct vkp_command {
    const char *name;
    const char *summary;
    const char *help;
    /* `arguments[0]` is the command's name. Returns the exit status. */
    int (*main)(int count, char **arguments);
} vkp_command;

extern const vkp_command vkp_run_command, vkp_serve_command, vkp_spirv_command;

/* Writes `vkpulse: ...` as a line on standard error. */
__attribute__((format(printf, 1, 2))) void vkp_complain(const char *format, ...);

/* The same, with a pointer to the command's help; then exits with VKP_EXIT_USAGE. */
__attribute__((format(printf, 2, 3), noreturn)) void vkp_usage_error(const vkp_command *command,
                                                                     const char *format, ...);

/*
 * The `val` of the next flag, with its value in `optarg`, or zero at the first word that is no
 * flag, with its place in `optind`. At --help, an unknown flag or a missing value, it exits.
 */
int vkp_next_flag(const vkp_command *command, int count, char **arguments,
                  const struct option *flags);

/* These check `optarg`, and exit with a message that names the flag if it will not do. */
uint32_t vkp_flag_number(const vkp_command *command, const char *flag, uint32_t least,
                         uint32_t most);
const char *vkp_flag_choice(const vkp_command *command, const char *flag, const char *choices);
const char *vkp_flag_address(const vkp_command *command, const char *flag);

#endif
