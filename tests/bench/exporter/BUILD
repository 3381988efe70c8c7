load("@rules_cc//cc:defs.bzl", "cc_binary")
load("//tools/bazel:rules.bzl", "vkp_binary")

vkp_binary(
    name = "json_bench",
    srcs = ["json_bench.c"],
    deps = [
        "//exporter/formats",
        "//tests/bench",
    ],
)

# scrape_bench.py builds this, which needs prometheus-cpp-dev.
cc_binary(
    name = "prometheus_cpp_peer",
    srcs = ["prometheus_cpp_peer.cc"],
    copts = ["-std=c++17"],
    linkopts = [
        "-lprometheus-cpp-pull",
        "-lprometheus-cpp-core",
        "-lstdc++",
        "-lm",
    ],
    tags = ["manual"],
)
