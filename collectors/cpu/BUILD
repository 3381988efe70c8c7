load("//tools/bazel:rules.bzl", "vkp_library")

vkp_library(
    name = "cpu",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//collectors:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//collectors/core",
        "//profile:reports",
    ],
    alwayslink = True,
)
