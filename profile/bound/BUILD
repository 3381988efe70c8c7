load("//tools/bazel:rules.bzl", "vkp_library")

vkp_library(
    name = "bound",
    srcs = ["bound.c"],
    hdrs = ["bound.h"],
    visibility = [
        "//exporter:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = ["//profile:model"],
)
