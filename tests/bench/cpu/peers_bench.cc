/*
 * A CPU section beside its peers: prometheus-cpp's histogram, and Tracy's zone without a viewer.
 *
 *     unshare -rn peers_bench PATH/TO/libTracyClient.so
 */
extern "C" {
#include "tests/bench/bench.h"
}

#include <atomic>
#include <chrono>
#include <cstdio>
#include <dlfcn.h>
#include <net/if.h>
#include <prometheus/histogram.h>
#include <thread>
#include <vkpulse/vkpulse.h>
#include <x86intrin.h>

namespace
{

template <typename Body> double each_ns(Body body)
{
    const int sections = 50000;
    double start_ns = bench_now_ns();
    for (int i = 0; i < sections; i++)
        body();
    return (bench_now_ns() - start_ns) / sections;
}

double two_rdtsc()
{
    return each_ns([] { __rdtsc(), __rdtsc(); });
}

double ours()
{
    return each_ns([] { VKP_SCOPE("section"); });
}

/* As many boundaries as the text formats give a section. */
prometheus::Histogram histogram({1e-6, 3e-6, 1e-5, 3e-5, 1e-4, 3e-4, 1e-3, 3e-3, 1e-2, 3e-2, 0.1,
                                 0.3, 1, 3, 10, 30});

double prometheus_cpp()
{
    return each_ns([] {
        auto start = std::chrono::steady_clock::now();
        histogram.Observe(
            std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    });
}

template <double (*run)()> double on_two_threads()
{
    std::atomic<int> state{0};
    std::thread rival([&] {
        for (state = 1; state == 1;)
            run();
    });
    while (!state)
        continue;
    double ns = run();
    state = 2;
    rival.join();
    return ns;
}

struct tracy_site {
    const char *name, *function, *file;
    uint32_t line, colour;
};
uint64_t (*tracy_begin)(const tracy_site *, int32_t active);
void (*tracy_end)(uint64_t zone);

double tracy()
{
    static const tracy_site site = {"section", __func__, __FILE__, __LINE__, 0};
    return each_ns([] { tracy_end(tracy_begin(&site, 1)); });
}

/* Tracy broadcasts as soon as it is loaded, and cannot be told not to. */
bool has_only_loopback()
{
    struct if_nameindex *interfaces = if_nameindex();
    bool only = interfaces && interfaces[0].if_index && !interfaces[1].if_index;
    if (interfaces)
        if_freenameindex(interfaces);
    return only;
}

} // namespace

int main(int argc, char **argv)
{
    if (argc != 2 || !has_only_loopback()) {
        fputs("usage: unshare -rn peers_bench PATH/TO/libTracyClient.so\n", stderr);
        return 2;
    }
    void *library = dlopen(argv[1], RTLD_NOW);
    if (!library ||
        !(tracy_begin = (decltype(tracy_begin))dlsym(library, "___tracy_emit_zone_begin")) ||
        !(tracy_end = (decltype(tracy_end))dlsym(library, "___tracy_emit_zone_end"))) {
        fprintf(stderr, "%s\n", dlerror());
        return 1;
    }
    const bench_case cases[] = {
        {"prometheus-cpp", prometheus_cpp, 0},
        {"Tracy, with no viewer", tracy, 0},
        {"vkpulse", ours, 1.0 / 3},
        {"two rdtsc", two_rdtsc, 0},
    };
    bench_compare("a CPU section beside its peers", cases, sizeof cases / sizeof *cases, 40);
    const bench_case shared[] = {
        {"prometheus-cpp", on_two_threads<prometheus_cpp>, 0},
        {"vkpulse", on_two_threads<ours>, 1.0 / 3},
    };
    bench_compare("the same section on two threads", shared, sizeof shared / sizeof *shared, 40);
}
