load("//tools/bazel:rules.bzl", "vkp_library")

vkp_library(
    name = "http",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//exporter:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//exporter/compare:subtract",
        "//exporter/formats",
        "//exporter/web",
        "@vkpulse_system//:crypt",
        "@vkpulse_system//:gnutls",
        "@vkpulse_system//:microhttpd",
    ],
)
