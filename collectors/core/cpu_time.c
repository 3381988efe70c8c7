#include "collectors/core/cpu_time.h"

#include "collectors/core/nodes.h"

#include <sys/resource.h>

static struct {
    struct rusage start;
    vkp_ref user, system;
} cpu;

void vkp_cpu_time_begin(void)
{
    cpu.user = cpu.system = 0;
    getrusage(RUSAGE_SELF, &cpu.start);
}

static void publish(vkp_ref *node, const char *mode, struct timeval from, struct timeval to)
{
    if (!*node)
        *node = vkp_ref_child(vkp_ref_root(VKP_FAMILY_CPU_TIME), mode);
    int64_t used_us = (to.tv_sec - from.tv_sec) * 1000000 + to.tv_usec - from.tv_usec;
    vkp_ref_set(*node, 0, (uint64_t)used_us * 1000);
}

/* Linux never lets either mode's time fall. */
void vkp_cpu_time_publish(void)
{
    struct rusage now;
    if (getrusage(RUSAGE_SELF, &now))
        return;
    vkp_process_show_life();
    publish(&cpu.user, "user", cpu.start.ru_utime, now.ru_utime);
    publish(&cpu.system, "system", cpu.start.ru_stime, now.ru_stime);
}
