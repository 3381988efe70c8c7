/*
 * prometheus-cpp, serving the series that vkpulse serves for `scripted rounds PREFIX N`, and driven
 * in the same way. It prints its port first.
 */
#include <iostream>
#include <prometheus/counter.h>
#include <prometheus/exposer.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

struct Section {
    prometheus::Histogram &duration;
    prometheus::Counter &self;
    prometheus::Gauge &average;
};

int main(int count, char **arguments)
{
    if (count != 4)
        return 2;
    const prometheus::Histogram::BucketBoundaries boundaries = {
        0x1p-20, 0x1p-18, 0x1p-16, 0x1p-14, 0x1p-12, 0x1p-11, 0x1p-10, 0x1p-9,
        0x1p-8,  0x1p-7,  0x1p-6,  0x1p-5,  0x1p-3,  0x1p-1,  0x1p2};
    auto registry = std::make_shared<prometheus::Registry>();
    auto &durations = prometheus::BuildHistogram()
                          .Name("vkpulse_cpu_section_duration_seconds")
                          .Register(*registry);
    auto &selves = prometheus::BuildCounter()
                       .Name("vkpulse_cpu_section_self_seconds_total")
                       .Register(*registry);
    auto &averages =
        prometheus::BuildGauge().Name("vkpulse_cpu_section_average_seconds").Register(*registry);
    std::vector<Section> sections;
    for (int i = 0; i < std::stoi(arguments[3]); i++) {
        prometheus::Labels labels = {{"app", "scripted"},
                                     {"section", arguments[2] + std::to_string(i)}};
        sections.push_back(
            {durations.Add(labels, boundaries), selves.Add(labels), averages.Add(labels)});
    }

    prometheus::Exposer exposer("127.0.0.1:0");
    exposer.RegisterCollectable(registry);
    std::cout << exposer.GetListeningPorts().front() << std::endl;
    for (int frames; std::cin >> frames; std::cout << "done" << std::endl) {
        while (frames--) {
            for (Section &section : sections) {
                double seconds = (20 + random() % 40) * 1e-9;
                section.duration.Observe(seconds);
                section.self.Increment(seconds);
                section.average.Set(seconds);
            }
        }
    }
}
