/* Preloaded, it gives every file system FREE_KILOBYTES of room: a real one would take root. */
#include <stdlib.h>
#include <sys/statvfs.h>

__attribute__((visibility("default"))) int fstatvfs(int descriptor, struct statvfs *space)
{
    (void)descriptor;
    const char *kilobytes = getenv("FREE_KILOBYTES");
    *space = (struct statvfs){.f_frsize = 1024,
                              .f_blocks = 1 << 20,
                              .f_bavail = kilobytes ? strtoul(kilobytes, NULL, 10) : 0};
    return 0;
}
