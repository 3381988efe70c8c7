/*
 * report_every PATH SECONDS
 *
 * Asks for periodic reports, leaves its folder, and runs a section named by each line of its input.
 * The line `stop` ends the reports. It answers each line when that is done.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <vkpulse/vkpulse.h>

int main(int count, char **arguments)
{
    if (count != 3 || !vkp_report_every(arguments[1], strtod(arguments[2], NULL)) || chdir("/")) {
        perror("report_every");
        return EXIT_FAILURE;
    }
    for (char line[64]; fgets(line, sizeof line, stdin);) {
        line[strcspn(line, "\n")] = 0;
        if (!strcmp(line, "stop"))
            vkp_report_every(NULL, 0);
        vkp_begin(line);
        vkp_end();
        puts(line);
        fflush(stdout);
    }
    return EXIT_SUCCESS;
}
