#include "exporter/registry/health.h"

#include "profile/clock.h"

#include <dirent.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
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
    FILE *file = fopen("/proc/self/stat", "re");
    if (!file)
        return false;
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);

    /* The program's name, in brackets, may hold anything. */
    const char *at = strrchr(text, ')');
    for (int field = FIRST_FIELD_AFTER_NAME; at && field <= RESIDENT_PAGES; field++) {
        if ((at = strchr(at, ' ')))
            fields[field] = strtoull(++at, NULL, 10);
    }
    return at;
}

static bool count_descriptors(uint64_t *count)
{
    DIR *entries = opendir("/proc/self/fd");
    if (!entries)
        return false;
    *count = 0;
    for (const struct dirent *entry; (entry = readdir(entries));)
        *count += entry->d_name[0] != '.' && strtol(entry->d_name, NULL, 10) != dirfd(entries);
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
