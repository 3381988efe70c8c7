load("//tools/bazel:rules.bzl", "vkp_binary", "vkp_library")
load("//tools/bazel:shaders.bzl", "embedded_shaders")

embedded_shaders(
    name = "shaders",
    srcs = [
        "screen.vert",
        "spin.comp",
        "spin.frag",
    ],
)

vkp_library(
    name = "context",
    srcs = [
        "context.c",
        ":shaders",
    ],
    hdrs = ["context.h"],
    visibility = ["//tests:__subpackages__"],
    deps = ["@vkpulse_system//:volk"],
)

vkp_binary(
    name = "scenes",
    srcs = ["scenes.c"],
    deps = [":context"],
)

vkp_binary(
    name = "explicit",
    srcs = ["explicit.c"],
    deps = [
        ":context",
        "//:vkpulse",
    ],
)

vkp_binary(
    name = "declarations",
    srcs = ["declarations.c"],
    deps = ["//collectors/layer"],
)
