/*
 * Running a program as if we were not there: it has our streams, terminal, signal mask and ignored
 * signals, it gets the signals that are sent to us, and we end as it ended.
 */
#ifndef VKP_EXPORTER_CLI_CHILD_H
#define VKP_EXPORTER_CLI_CHILD_H

#include <signal.h>
#include <stdbool.h>

typedef struct vkp_child {
    sigset_t awaited;
    sigset_t first_mask;
    struct sigaction first_child_action, first_bus_action;
    bool started;
    int status; /* as from waitpid */
} vkp_child;

/* Holds back the signals that would end us. Call it before any thread or handler is set up. */
void vkp_child_prepare(vkp_child *child);

/*
 * Runs a program to its end. `set_environment` is called in the child. If the program cannot be
 * started, this says why, and the status is a shell's 126 or 127.
 */
void vkp_child_run(vkp_child *child, char **arguments, void (*set_environment)(void *user),
                   void *user);

/* The exit status for a child's. If a signal ended the child, it ends us too. */
int vkp_child_pass_on_status(const vkp_child *child);

#endif
