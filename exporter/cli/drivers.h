/* Whether this machine can run Vulkan programs at all. */
#ifndef VKP_EXPORTER_CLI_DRIVERS_H
#define VKP_EXPORTER_CLI_DRIVERS_H

/*
 * A sentence that says why not, or NULL. A child process does the trying, so that a bad driver can
 * neither crash nor hang us.
 */
const char *vkp_drivers_problem(void);

#endif
