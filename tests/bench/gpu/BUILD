load("//tools/bazel:rules.bzl", "vkp_binary", "vkp_library")

vkp_library(
    name = "subject",
    srcs = ["subject.c"],
    hdrs = ["subject.h"],
    deps = [
        "//profile:model",
        "//tests/programs/gpu:context",
    ],
)

vkp_binary(
    name = "layer_bench",
    srcs = ["layer_bench.c"],
    deps = [
        ":subject",
        "//tests/bench",
    ],
)

vkp_binary(
    name = "hooks_bench",
    srcs = ["hooks_bench.c"],
    deps = [
        ":subject",
        "//:vkpulse",
    ],
)
