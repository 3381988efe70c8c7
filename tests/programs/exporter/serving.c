/*
 * A program with its own port. It counts the section `parent` 3 times unless SERVE_FIRST is set,
 * serves, and then obeys each letter on standard input, answering with a line:
 *
 *   a   tries to serve again
 *   b   forks a child that exits at once, and waits for it
 *   f   forks a child that counts `child` 5 times, serves, and lasts until the input ends
 *   s   stops serving
 *   c   closes every descriptor but standard input and output, and fills their places with sockets
 *       of its own, each with a byte to read
 *   i   says how many of those are intact
 *   m   counts 500 more sections
 *
 * With OLD_KERNEL set, close_range fails as it does before Linux 5.9. With INTERRUPT set, a
 * signal arrives while the server starts, and its handler exits with status 7.
 */
#include <errno.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
#include <vkpulse/serve.h>

enum {
    OWN_SOCKETS = 32
};

static void leave(int signal_number)
{
    (void)signal_number;
    exit(7); /* NOLINT(bugprone-signal-handler): programs do */
}

/* The server's first thread calls this, while the program's waits for it. */
int close_range(unsigned first, unsigned last, int flags)
{
    if (getenv("INTERRUPT") && signal(SIGTERM, leave) != SIG_ERR)
        kill(getpid(), SIGTERM);
    errno = ENOSYS;
    return getenv("OLD_KERNEL") ? -1 : (int)syscall(SYS_close_range, first, last, flags);
}

static void replace_descriptors(void)
{
    for (int i = 0; i < OWN_SOCKETS; i++)
        close(STDERR_FILENO + i);
    for (int i = 0, pair[2]; i < OWN_SOCKETS; i += 2) {
        if (socketpair(AF_UNIX, SOCK_STREAM, 0, pair) || write(pair[0], "x", 1) != 1 ||
            write(pair[1], "x", 1) != 1)
            abort();
    }
}

static int intact_sockets(void)
{
    int count = 0;
    char text[16];
    for (int i = 0; i < OWN_SOCKETS; i++)
        count += recv(STDERR_FILENO + i, text, sizeof text, MSG_PEEK | MSG_DONTWAIT) == 1;
    return count;
}

static void count_more_sections(void)
{
    char name[16];
    for (int i = 0; i < 500; i++) {
        snprintf(name, sizeof name, "%c%c", 'a' + i % 26, 'a' + i / 26);
        vkp_begin(name);
        vkp_end();
    }
}

static void count_and_serve(const char *section, int calls, const char *address)
{
    while (calls--) {
        vkp_frame();
        vkp_begin(section);
        vkp_end();
    }
    printf("%d\n", vkp_serve(address));
}

static void obey(char letter)
{
    if (letter == 'a') {
        puts(vkp_serve("127.0.0.1:0") < 0 && errno == EALREADY ? "already" : "again");
    } else if (letter == 'b') {
        if (!fork())
            exit(0);
        int status = -1;
        wait(&status);
        printf("%d\n", status);
    } else if (letter == 'f' && !fork()) {
        count_and_serve("child", 5, "127.0.0.1:0");
        poll(&(struct pollfd){.fd = STDIN_FILENO}, 1, -1);
        exit(0);
    } else if (letter == 's') {
        vkp_serve_stop();
        puts("stopped");
    } else if (letter == 'c') {
        replace_descriptors();
        puts("replaced");
    } else if (letter == 'i') {
        printf("%d\n", intact_sockets());
    } else if (letter == 'm') {
        count_more_sections();
        puts("counted");
    }
}

int main(int count, char **arguments)
{
    setlinebuf(stdout);
    if (count != 2 || !setlocale(LC_ALL, ""))
        return 2;
    count_and_serve("parent", getenv("SERVE_FIRST") ? 0 : 3, arguments[1]);
    for (char letter; read(STDIN_FILENO, &letter, 1) == 1;)
        obey(letter);
    return 0;
}
