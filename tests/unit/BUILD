load("//tools/bazel:rules.bzl", "vkp_library")

vkp_library(
    name = "test",
    testonly = True,
    srcs = ["test.c"],
    hdrs = ["test.h"],
    visibility = ["//tests:__subpackages__"],
    deps = ["@vkpulse_system//:cmocka"],
    alwayslink = True,
)
