#include "profile/clock.h"

#include "profile/names.h"

#include <fcntl.h>
#include <unistd.h>

uint64_t vkp_boot_id(void)
{
    static _Atomic uint64_t known;
    int file = known ? -1 : open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);
    if (file >= 0) {
        char text[64];
        ssize_t bytes = read(file, text, sizeof text);
        close(file);
        if (bytes > 0)
            known = vkp_hash(text, (size_t)bytes, 0);
    }
    return known;
}
