load("//tools/bazel:rules.bzl", "vkp_binary", "vkp_library")

vkp_library(
    name = "loader",
    srcs = ["loader_fuzzer.c"],
    hdrs = ["loader_fuzzer.h"],
    visibility = ["//tests:__subpackages__"],
    deps = [
        "//exporter/compare:subtract",
        "//exporter/saved",
        "//exporter/terminal",
    ],
    alwayslink = True,
)

# fuzz.sh builds this, with clang.
vkp_binary(
    name = "loader_fuzzer",
    linkopts = [
        "-fsanitize=fuzzer",
        "-lstdc++",
    ],
    tags = ["manual"],
    deps = [":loader"],
)
