load("//tools/bazel:rules.bzl", "vkp_library")

vkp_library(
    name = "gpu",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//collectors:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//collectors/core",
        "@vkpulse_system//:vulkan_headers",
    ],
    alwayslink = True,
)

# For test programs, which must not link the engine.
vkp_library(
    name = "newer",
    hdrs = ["newer.h"],
    visibility = ["//tests:__subpackages__"],
    deps = ["@vkpulse_system//:vulkan_headers"],
)
