load("//tools/bazel:rules.bzl", "vkp_binary", "vkp_library")

vkp_library(
    name = "reader",
    srcs = ["reader_fuzzer.c"],
    hdrs = ["reader_fuzzer.h"],
    visibility = ["//tests:__subpackages__"],
    deps = ["//exporter/formats"],
    alwayslink = True,
)

# fuzz.sh builds this, with clang.
vkp_binary(
    name = "reader_fuzzer",
    linkopts = [
        "-fsanitize=fuzzer",
        "-lstdc++",
    ],
    tags = ["manual"],
    deps = [":reader"],
)
