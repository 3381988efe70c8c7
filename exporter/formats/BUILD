load("//tools/bazel:rules.bzl", "vkp_library")

vkp_library(
    name = "formats",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//exporter:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//exporter/registry",
        "//profile:reports",
        "//profile/bound",
        "//profile/shader",
        "@vkpulse_system//:deflate",
        "@vkpulse_system//:jansson",
    ],
)
