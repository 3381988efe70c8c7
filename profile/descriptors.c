#include "profile/descriptors.h"

#include <unistd.h>

/* ThreadSanitizer would take two threads' descriptors of one number for a race. */
extern void thread_sanitizer(void) __asm__("__tsan_init")
    __attribute__((weak, visibility("default")));

bool vkp_descriptors_set_apart(int kept)
{
    if (thread_sanitizer || close_range((unsigned)kept + 1, ~0U, CLOSE_RANGE_UNSHARE))
        return false;
    if (kept > 0)
        close_range(0, (unsigned)kept - 1, 0);
    return true;
}
