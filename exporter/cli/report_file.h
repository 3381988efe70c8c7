/* Reports as files, in the format that a file's ending stands for. */
#ifndef VKP_EXPORTER_CLI_REPORT_FILE_H
#define VKP_EXPORTER_CLI_REPORT_FILE_H

#include "exporter/cli/commands.h"
#include "exporter/formats/formats.h"

/* Exits with a usage error, which lists the endings, unless the path has one of them. */
void vkp_report_file_check(const vkp_command *command, const char *path);

/* If it fails it sets errno, and an old report is left whole. */
bool vkp_report_file_try(const char *path, const vkp_profile *profile);

/* The same, and it says why. */
bool vkp_report_file_write(const char *path, const vkp_profile *profile);

#endif
