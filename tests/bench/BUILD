load("//tools/bazel:rules.bzl", "vkp_library")

vkp_library(
    name = "bench",
    srcs = ["bench.c"],
    hdrs = ["bench.h"],
    visibility = ["//tests:__subpackages__"],
    deps = ["//profile:model"],
)
