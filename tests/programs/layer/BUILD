load("//tools/bazel:rules.bzl", "vkp_binary")

vkp_binary(
    name = "habits",
    srcs = ["habits.c"],
    deps = [
        "//profile:model",
        "//tests/programs/gpu:context",
    ],
)
