load("//tools/bazel:rules.bzl", "vkp_binary")

vkp_binary(
    name = "layer_bench",
    srcs = ["layer_bench.c"],
    deps = [
        "//profile:model",
        "//tests/programs/gpu:context",
    ],
)
