load("//tools/bazel:rules.bzl", "vkp_binary", "vkp_library")

vkp_library(
    name = "commands",
    srcs = glob(
        ["*.c"],
        exclude = ["main.c"],
    ),
    hdrs = glob(["*.h"]),
    visibility = [
        "//tests:__subpackages__",
    ],
    deps = [
        "//collectors/spirv:describe",
        "//exporter/compare",
        "//exporter/compare:subtract",
        "//exporter/http",
        "//exporter/saved",
        "//exporter/terminal",
        "//exporter/terminal:top",
        "@vkpulse_system//:volk",
    ],
)

vkp_binary(
    name = "vkpulse",
    srcs = ["main.c"],
    visibility = [
        "//exporter:__pkg__",
        "//tests:__subpackages__",
        "//tools/package:__pkg__",
    ],
    deps = [":commands"],
)
