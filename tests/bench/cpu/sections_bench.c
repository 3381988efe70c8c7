/* What a CPU section costs a program that links libvkpulse, folding included. */
#include "tests/bench/bench.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <vkpulse/vkpulse.h>
#include <x86intrin.h>

enum {
    SECTIONS = 100000
};

/* Defines a case whose body runs `sections` sections. */
#define CASE(name, sections, body)                        \
    static double name(void)                              \
    {                                                     \
        double start_ns = bench_now_ns();                 \
        for (int i = 0; i < SECTIONS / (sections); i++) { \
            body;                                         \
            __asm__ volatile("" ::: "memory");            \
        }                                                 \
        return (bench_now_ns() - start_ns) / SECTIONS;    \
    }

#define PAIR(name)                     \
    VKP_BEGIN(name);                   \
    __asm__ volatile("" ::: "memory"); \
    VKP_END()
#define TEN(x, p) \
    x(p "0");     \
    x(p "1");     \
    x(p "2");     \
    x(p "3");     \
    x(p "4");     \
    x(p "5");     \
    x(p "6");     \
    x(p "7");     \
    x(p "8");     \
    x(p "9")
#define TEN_PAIRS(prefix) TEN(PAIR, prefix)

static char names[100][32];

static void hundred_sections(void)
{
    TEN_PAIRS("pass 0");
    TEN_PAIRS("pass 1");
    TEN_PAIRS("pass 2");
    TEN_PAIRS("pass 3");
    TEN_PAIRS("pass 4");
    TEN_PAIRS("pass 5");
    TEN_PAIRS("pass 6");
    TEN_PAIRS("pass 7");
    TEN_PAIRS("pass 8");
    TEN_PAIRS("pass 9");
}

static void nest(int depth)
{
    VKP_FUNCTION();
    if (depth > 1)
        nest(depth - 1);
}

CASE(two_rdtsc, 1, (void)__rdtsc(); (void)__rdtsc())
CASE(begin_and_end, 1, PAIR("one"))
CASE(scope, 1, VKP_SCOPE("scope"))
CASE(hundred, 100, hundred_sections())
CASE(siblings, 10, TEN(VKP_NEXT, "step "))
CASE(run_time_name, 1, vkp_begin(names[i % 100]); vkp_end())
CASE(ten_thousand, 100, vkp_begin(names[i % 100]); hundred_sections(); vkp_end())
CASE(depth_fifty, 50, nest(50))
CASE(once_a_frame, 100, vkp_frame_begin(); hundred_sections(); vkp_frame_end())

static double next(void)
{
    VKP_BEGIN("step 9");
    double ns = siblings();
    VKP_END();
    return ns;
}

static double stopped(void)
{
    vkp_stop();
    double ns = begin_and_end();
    vkp_start();
    return ns;
}

static atomic_int rival_state;

static void *rival(void *unused)
{
    for (atomic_store(&rival_state, 1); atomic_load(&rival_state) == 1;)
        begin_and_end();
    return unused;
}

static double beside_a_second_thread(void)
{
    pthread_t thread;
    atomic_store(&rival_state, 0);
    pthread_create(&thread, NULL, rival, NULL);
    while (!atomic_load(&rival_state))
        continue;
    double ns = begin_and_end();
    atomic_store(&rival_state, 2);
    pthread_join(thread, NULL);
    return ns;
}

int main(void)
{
    for (int i = 0; i < 100; i++)
        snprintf(names[i], sizeof names[i], "material %d", i);
    static const bench_case cases[] = {
        {"two rdtsc", two_rdtsc, 0},
        {"two rdtsc again (the control)", two_rdtsc, 0},
        {"VKP_BEGIN and VKP_END", begin_and_end, 1.2},
        {"VKP_SCOPE", scope, 1.2},
        {"VKP_NEXT", next, 0.7},
        {"stopped", stopped, 0.1},
        {"a run-time name", run_time_name, 2},
        {"beside a second thread", beside_a_second_thread, 1.2},
        {"100 sections in turn", hundred, 0},
        {"100 sections, each once a frame", once_a_frame, 0},
        {"10,000 sections in turn", ten_thousand, 0},
        {"depth 50", depth_fifty, 0},
    };
    bench_compare("a CPU section", cases, sizeof cases / sizeof *cases, 100);
    return 0;
}
