/* The commands of `vkpulse`, one a file, and what they share. main.c has the table of them. */
#ifndef VKP_EXPORTER_CLI_COMMANDS_H
#define VKP_EXPORTER_CLI_COMMANDS_H

#include "exporter/formats/buffer.h"
#include "profile/folder.h"

#include <getopt.h>
#include <stdbool.h>
#include <stdint.h>

#define VKP_EXIT_USAGE 2
#define VKP_EXIT_ERROR 2 /* of the commands that read profiles, since diff's 1 is a regression */

typedef struct vkp_command {
    const char *name;
    const char *summary;
    const char *help;
    /* `arguments[0]` is the command's name. Returns the exit status. */
    int (*main)(int count, char **arguments);
} vkp_command;

extern const vkp_command vkp_run_command, vkp_serve_command, vkp_spirv_command, vkp_top_command,
    vkp_report_command, vkp_diff_command, vkp_doctor_command;

/* Writes `vkpulse: ...` as a line on standard error. */
__attribute__((format(printf, 1, 2))) void vkp_complain(const char *format, ...);
void vkp_complain_of(const vkp_buffer *problem);

/* The same, with a pointer to the command's help; then exits with VKP_EXIT_USAGE. */
__attribute__((format(printf, 2, 3), noreturn)) void vkp_usage_error(const vkp_command *command,
                                                                     const char *format, ...);

/*
 * The `val` of the next flag, with its value in `optarg`, or zero at the first word that is no
 * flag, with its place in `optind`. At --help, an unknown flag or a missing value, it exits.
 */
int vkp_next_flag(const vkp_command *command, int count, char **arguments,
                  const struct option *flags);

/* The same for a command whose flags may follow its operands, each of which gives VKP_OPERAND. */
#define VKP_OPERAND 1
int vkp_next_word(const vkp_command *command, int count, char **arguments,
                  const struct option *flags);

/* These check `optarg`, and exit with a message that names the flag if it will not do. */
uint32_t vkp_flag_number(const vkp_command *command, const char *flag, uint32_t least,
                         uint32_t most);
const char *vkp_flag_choice(const vkp_command *command, const char *flag, const char *choices);
const char *vkp_flag_address(const vkp_command *command, const char *flag);
uint64_t vkp_flag_seconds_ns(const vkp_command *command, const char *flag, double least);
double vkp_flag_percentage(const vkp_command *command, const char *flag); /* `5%` is 0.05 */

/* Says so if the one folder that the user chose cannot be read. */
bool vkp_check_folders(const vkp_folder_list *folders);

/* Writes text to standard output, and finishes it. If that fails it says why. */
bool vkp_print_and_finish(vkp_buffer *text);

#endif
