#include "tests/unit/gpu/interrupt.h"

#include <signal.h>
#include <stddef.h>
#include <sys/time.h>

static void (*cut_in)(void);
static volatile sig_atomic_t remaining;

static void on_alarm(int signal_number)
{
    (void)signal_number;
    if (remaining) {
        cut_in();
        remaining--;
    }
}

void interrupt_often(void (*step)(void), void (*interruption)(void))
{
    cut_in = interruption;
    remaining = 5000;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
    while (remaining)
        step();
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
}
