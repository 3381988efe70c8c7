#include "tests/bench/gpu/subject.h"

#include "profile/clock.h"

#include <limits.h>
#include <malloc.h>

void subjects_begin(int argc, char **argv)
{
    char prefix[PATH_MAX], folders[PATH_MAX + 32];
    CHECK(!realpath(argc > 1 ? argv[1] : "build/prefix", prefix));
    snprintf(folders, sizeof folders, "%s/share:/usr/share", prefix);
    setenv("XDG_DATA_DIRS", folders, 1);
    /* Else whichever case lies at the top of the heap pays for page faults in every turn. */
    mallopt(M_TRIM_THRESHOLD, INT_MAX);
    CHECK(volkInitialize());
}

void subject_init(subject *s, bool is_measured)
{
    setenv("VKPULSE", is_measured ? "1" : "0", 1);
    s->c.with_swapchains = true;
    context_init(&s->c);
    for (int i = 0; i < 2; i++) {
        s->c.pool = make_pool(&s->c);
        s->commands[i] = begin_new(&s->c, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 0);
        CHECK(s->c.vk.vkEndCommandBuffer(s->commands[i]));
    }
}

double thread_ns(void)
{
    return (double)vkp_clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

double process_ns(void)
{
    return (double)vkp_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
}
