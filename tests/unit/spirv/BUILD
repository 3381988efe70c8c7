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

vkp_test(
    name = "copies_test",
    copts = ["-Wno-unused-parameter"],
    linkopts = ["-Wl,--wrap=vkp_commands_submit"],
    deps = [
        ":synthetic",
        "//collectors/layer",
    ],
)
