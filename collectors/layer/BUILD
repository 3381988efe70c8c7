load("//tools/bazel:install.bzl", "vkp_installed")
load("//tools/bazel:rules.bzl", "vkp_library")

vkp_library(
    name = "layer",
    visibility = [
        "//collectors:__subpackages__",
        "//tests:__subpackages__",
    ],
    alwayslink = True,
)

vkp_installed(
    name = "installed",
    visibility = ["//:__pkg__"],
)
