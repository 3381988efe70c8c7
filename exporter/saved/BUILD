load("//tools/bazel:rules.bzl", "vkp_library")

vkp_library(
    name = "saved",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    linkopts = ["-ldl"],
    visibility = [
        "//exporter:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//exporter/formats",
        "@vkpulse_system//:yajl",
    ],
)
