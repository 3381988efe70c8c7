/*
 * A program with its own port. It counts the section `parent` 3 times, serves, and then obeys each
 * letter on standard input, answering with a line:
 *
 *   a   tries to serve again
 *   b   forks a child that exits at once, and waits for it
 *   f   forks a child that counts `child` 5 times, serves, and lasts until the input ends
 *   s   stops serving
 *   c   closes the server's descriptors and exits
 */
#include <errno.h>
#include <locale.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <vkpulse/serve.h>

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
        for (int descriptor = STDERR_FILENO + 1; descriptor < 64; descriptor++)
            close(descriptor);
        exit(0);
    }
}

int main(int count, char **arguments)
{
    setlinebuf(stdout);
    if (count != 2 || !setlocale(LC_ALL, ""))
        return 2;
    count_and_serve("parent", 3, arguments[1]);
    for (char letter; read(STDIN_FILENO, &letter, 1) == 1;)
        obey(letter);
    return 0;
}
