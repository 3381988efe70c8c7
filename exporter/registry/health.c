#include "exporter/registry/health.h"

#include "profile/clock.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* Fields of /proc/self/stat, numbered as in proc(5). */
enum {
    FIRST_FIELD_AFTER_NAME = 3,
    STARTED_TICKS = 22,
    VIRTUAL_BYTES = 23,
    RESIDENT_PAGES = 24
};

static bool read_status(uint64_t fields[RESIDENT_PAGES + 1])
{
    char text[1024];
    /* Not a stream: see descriptors.h. */
    int file = open("/proc/self/stat", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    ssize_t length = read(file, text, sizeof text - 1);
    text[length > 0 ? length : 0] = '\0';
    close(file);

    /* The program's name, in brackets, may hold anything. */
    const char *at = strrchr(text, ')');
    for (int field = FIRST_FIELD_AFTER_NAME; at && field <= RESIDENT_PAGES; field++) {
        if ((at = strchr(at, ' ')))
            fields[field] = strtoull(++at, NULL, 10);
    }
    return at;
}

/* In a program the server's table is not the one that is listed, so the number alone is no sign. */
static bool is_the_listings_own(DIR *entries, const char *name)
{
    struct stat own, named;
    int folder = dirfd(entries);
    return strtol(name, NULL, 10) == folder && !fstat(folder, &own) &&
           !fstatat(folder, name, &named, 0) && named.st_dev == own.st_dev &&
           named.st_ino == own.st_ino;
}

static bool count_descriptors(uint64_t *count)
{
    DIR *entries = opendir("/proc/self/fd");
    if (!entries)
        return false;
    *count = 0;
    for (const struct dirent *entry; (entry = readdir(entries));)
        *count += entry->d_name[0] != '.' && !is_the_listings_own(entries, entry->d_name);
    closedir(entries);
    return true;
}

void vkp_health_read_process(vkp_health *health)
{
    uint64_t fields[RESIDENT_PAGES + 1], *values = health->values;
    struct rlimit descriptors;
    health->value_count = VKP_OWN_CPU_NS;
    if (!read_status(fields) || !count_descriptors(&values[VKP_OWN_OPEN_DESCRIPTORS]) ||
        getrlimit(RLIMIT_NOFILE, &descriptors))
        return;
    health->value_count = VKP_OWN_VALUES;
    values[VKP_OWN_CPU_NS] = vkp_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    values[VKP_OWN_MAX_DESCRIPTORS] = descriptors.rlim_cur;
    values[VKP_OWN_RESIDENT_BYTES] = fields[RESIDENT_PAGES] * (uint64_t)sysconf(_SC_PAGESIZE);
    values[VKP_OWN_VIRTUAL_BYTES] = fields[VIRTUAL_BYTES];

    /* Worked out once: alerts take any change in it for a restart. */
    if (!values[VKP_OWN_STARTED_UNIX_NS]) {
        uint64_t tick_ns = VKP_SECOND_NS / (uint64_t)sysconf(_SC_CLK_TCK);
        uint64_t boot_unix_ns = vkp_unix_ns() - vkp_clock_ns(CLOCK_BOOTTIME);
        values[VKP_OWN_STARTED_UNIX_NS] =
            (boot_unix_ns / tick_ns + fields[STARTED_TICKS]) * tick_ns;
    }
}
