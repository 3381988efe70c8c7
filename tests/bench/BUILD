load("//tools/bazel:rules.bzl", "vkp_binary", "vkp_library")

vkp_library(
    name = "bench",
    srcs = ["bench.c"],
    hdrs = ["bench.h"],
    visibility = ["//tests:__subpackages__"],
    deps = ["//profile:model"],
)

vkp_binary(
    name = "sections_bench",
    srcs = ["sections_bench.c"],
    deps = [
        ":bench",
        "//:vkpulse",
    ],
)
