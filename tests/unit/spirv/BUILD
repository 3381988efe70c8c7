load("//tools/bazel:rules.bzl", "vkp_library", "vkp_test")

vkp_library(
    name = "synthetic",
    srcs = ["synthetic.c"],
    hdrs = ["synthetic.h"],
    visibility = ["//tests:__subpackages__"],
    deps = ["//collectors/spirv:rewrite"],
)

vkp_test(
    name = "rewrite_test",
    deps = [":synthetic"],
)

vkp_test(
    name = "shaders_test",
    deps = [
        ":synthetic",
        "//collectors/cpu",
        "//collectors/spirv",
    ],
)
