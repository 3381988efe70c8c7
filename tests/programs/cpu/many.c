/*
 *     many threads N     one section on each of N threads, four at a time; prints the peak memory
 *     many sections N    N different sections, ten times each; prints the first one's calls
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <vkpulse/vkpulse.h>

static void *job(void *unused)
{
    VKP_FUNCTION();
    return unused;
}

static void run_threads(long count)
{
    for (long done = 0; done < count; done += 4) {
        pthread_t threads[4];
        for (int i = 0; i < 4; i++) {
            if (pthread_create(&threads[i], NULL, job, NULL))
                abort();
        }
        for (int i = 0; i < 4; i++)
            pthread_join(threads[i], NULL);
    }
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%ld\n", usage.ru_maxrss * 1024);
}

static void run_sections(long count)
{
    for (long i = 0; i < 10 * count; i++) {
        char name[32];
        snprintf(name, sizeof name, "section %ld", i % count);
        vkp_begin(name);
        vkp_end();
    }
    vkp_stats stats;
    vkp_lookup("section 0", &stats, NULL);
    printf("%lu\n", (unsigned long)stats.calls);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    (strcmp(argv[1], "threads") ? run_sections : run_threads)(strtol(argv[2], NULL, 10));
    return 0;
}
