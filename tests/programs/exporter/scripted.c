/*
 * A measured program that does what its arguments say, in order:
 *
 *   count NAME N      N empty sections
 *   spin NAME N US    N sections that each spin for so many microseconds
 *   names PREFIX N    one section each of PREFIX0, PREFIX1, ...
 *   rounds PREFIX N   for each number on standard input, that many frames of those; prints a line
 *   begin NAME, end   a section around what stands between them
 *   frames N          N frames
 *   device NAME       a section for each number on a line of standard input, with that many
 *                     nanoseconds as its device time
 *   say TEXT          prints a line
 *   wait              waits for a line on standard input, or its end
 *   forever NAME      empty sections, until it is killed
 *   library           prints where its libvkpulse is
 *   kill              dies of SIGKILL
 */
#include <dlfcn.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <vkpulse/vkpulse.h>

static double now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static void spin(const char *name, long count, long microseconds)
{
    while (count--) {
        vkp_begin(name);
        for (double end = microseconds ? now_us() + (double)microseconds : 0;
             end && now_us() < end;)
            continue;
        vkp_end();
    }
}

static void breed(const char *prefix, long count)
{
    for (long i = 0; i < count; i++) {
        char name[512];
        snprintf(name, sizeof name, "%s%ld", prefix, i);
        spin(name, 1, 0);
    }
}

static void run_rounds(const char *prefix, long count)
{
    for (char line[32]; fgets(line, sizeof line, stdin); puts("done")) {
        for (long frames = strtol(line, NULL, 10); frames; frames--) {
            vkp_frame();
            breed(prefix, count);
        }
    }
}

static vkp_poll_result token_is_duration(void *user, uint64_t token, uint64_t *duration_ns)
{
    (void)user;
    *duration_ns = token;
    return VKP_POLL_READY;
}

static void attach_durations(const char *name)
{
    vkp_provider *provider = vkp_provider_create("scripted", token_is_duration, NULL);
    for (char line[32]; fgets(line, sizeof line, stdin) && *line != '\n';) {
        vkp_begin(name);
        vkp_provider_attach(provider, strtoull(line, NULL, 10));
        vkp_end();
        vkp_providers_poll();
    }
}

static void print_library(void)
{
    Dl_info library;
    char *path = dladdr((void *)vkp_begin, &library) ? realpath(library.dli_fname, NULL) : NULL;
    puts(path ? path : "unknown");
    free(path);
}

static long number(const char *text)
{
    return strtol(text, NULL, 10);
}

/* Returns how many words it used. */
static int obey(char **words)
{
    const char *verb = words[0];
    if (!strcmp(verb, "count"))
        return spin(words[1], number(words[2]), 0), 3;
    if (!strcmp(verb, "spin"))
        return spin(words[1], number(words[2]), number(words[3])), 4;
    if (!strcmp(verb, "names"))
        return breed(words[1], number(words[2])), 3;
    if (!strcmp(verb, "rounds"))
        return run_rounds(words[1], number(words[2])), 3;
    if (!strcmp(verb, "begin"))
        return vkp_begin(words[1]), 2;
    if (!strcmp(verb, "end"))
        return vkp_end(), 1;
    if (!strcmp(verb, "device"))
        return attach_durations(words[1]), 2;
    if (!strcmp(verb, "say"))
        return puts(words[1]), 2;
    if (!strcmp(verb, "wait"))
        return getchar(), 1;
    if (!strcmp(verb, "forever"))
        return spin(words[1], LONG_MAX, 0), 2;
    if (!strcmp(verb, "library"))
        return print_library(), 1;
    if (!strcmp(verb, "kill"))
        return raise(SIGKILL), 1;
    if (strcmp(verb, "frames") != 0)
        abort();
    for (long left = number(words[1]); left; left--) {
        vkp_frame_begin();
        spin("work", 1, 0);
        vkp_frame_end();
    }
    return 2;
}

int main(int count, char **arguments)
{
    setlinebuf(stdout);
    for (int at = 1; at < count;)
        at += obey(arguments + at);
    return 0;
}
