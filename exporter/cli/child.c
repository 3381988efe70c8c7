#include "exporter/cli/child.h"

#include "exporter/cli/commands.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    CANNOT_EXECUTE = 126,
    NOT_FOUND = 127,
    SIGNALLED = 128
};

void vkp_child_prepare(vkp_child *child)
{
    static const int awaited[] = {SIGCHLD, SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                  SIGUSR1, SIGUSR2, SIGALRM, SIGPIPE, SIGWINCH};
    *child = (vkp_child){0};
    sigemptyset(&child->awaited);
    for (size_t i = 0; i < sizeof awaited / sizeof *awaited; i++)
        sigaddset(&child->awaited, awaited[i]);
    sigprocmask(SIG_BLOCK, &child->awaited, &child->first_mask);
    /* If it is ignored, the kernel keeps no status for us. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &child->first_child_action);
    sigaction(SIGBUS, NULL, &child->first_bus_action);
}

/* A terminal signals the whole job, except that it tells only a session's leader of a hang-up. */
static bool is_for_child(const siginfo_t *info, pid_t child)
{
    if (info->si_code == SI_KERNEL)
        return info->si_signo == SIGALRM || (info->si_signo == SIGHUP && getsid(0) == getpid());
    return info->si_signo != SIGCHLD && info->si_pid != child && info->si_pid != getpid();
}

static void await(vkp_child *child, pid_t id)
{
    while (!waitpid(id, &child->status, WNOHANG)) {
        siginfo_t info;
        if (sigwaitinfo(&child->awaited, &info) > 0 && is_for_child(&info, id))
            kill(id, info.si_signo);
    }
}

/* Returns zero or an errno. */
static int start(const vkp_child *child, char **arguments, void (*set_environment)(void *user),
                 void *user, pid_t *id)
{
    int failure[2];
    if (pipe2(failure, O_CLOEXEC))
        return errno;
    *id = fork();
    if (!*id) {
        set_environment(user);
        sigaction(SIGCHLD, &child->first_child_action, NULL);
        sigaction(SIGBUS, &child->first_bus_action, NULL);
        sigprocmask(SIG_SETMASK, &child->first_mask, NULL);
        execvp(arguments[0], arguments);
        _exit(write(failure[1], &errno, sizeof errno) < 0 ? CANNOT_EXECUTE : NOT_FOUND);
    }
    int error = errno;
    close(failure[1]);
    if (*id > 0 && TEMP_FAILURE_RETRY(read(failure[0], &error, sizeof error)) <= 0)
        error = 0;
    close(failure[0]);
    return error;
}

void vkp_child_run(vkp_child *child, char **arguments, void (*set_environment)(void *user),
                   void *user)
{
    pid_t id = -1;
    int error = start(child, arguments, set_environment, user, &id);
    if (id > 0)
        await(child, id);
    child->started = !error;
    if (error) {
        vkp_complain("cannot run %s: %s", arguments[0], strerror(error));
        child->status = W_EXITCODE(error == ENOENT ? NOT_FOUND : CANNOT_EXECUTE, 0);
    }
}

int vkp_child_pass_on_status(const vkp_child *child)
{
    if (WIFEXITED(child->status))
        return WEXITSTATUS(child->status);

    /* A core dump of ours would replace the program's. */
    int number = WTERMSIG(child->status);
    prctl(PR_SET_DUMPABLE, 0);
    signal(number, SIG_DFL);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
    return SIGNALLED + number; /* a container's first process survives that */
}
