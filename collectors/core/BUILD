load("//tools/bazel:rules.bzl", "vkp_library")

vkp_library(
    name = "core",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//collectors:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//api:headers",
        "//profile:writer",
    ],
    alwayslink = True,
)
