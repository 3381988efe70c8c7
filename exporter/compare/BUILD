load("//tools/bazel:rules.bzl", "vkp_library")

package(default_visibility = [
    "//exporter:__subpackages__",
    "//tests:__subpackages__",
])

vkp_library(
    name = "subtract",
    srcs = ["subtract.c"],
    hdrs = ["subtract.h"],
    deps = ["//profile:model"],
)

vkp_library(
    name = "compare",
    srcs = [
        "collect.c",
        "estimate.c",
        "judge.c",
    ],
    hdrs = [
        "comparison.h",
        "estimate.h",
    ],
    deps = [
        "//exporter/formats",
        "@vkpulse_system//:m",
    ],
)
