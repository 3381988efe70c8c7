/* A Vulkan driver that takes its process down as soon as it is loaded. */
#include <signal.h>

__attribute__((constructor)) static void crash(void)
{
    raise(SIGKILL); /* which leaves no core file */
}
