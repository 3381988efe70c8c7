load("//tools/bazel:rules.bzl", "vkp_library")

vkp_library(
    name = "gpu",
    visibility = [
        "//collectors:__subpackages__",
        "//tests:__subpackages__",
    ],
    alwayslink = True,
)
