load("@rules_cc//cc:defs.bzl", "cc_library")
load("//tools/bazel:rules.bzl", "vkp_shared_library")

vkp_shared_library(
    name = "libvkpulse-serve.so.0",
    srcs = ["serve.c"],
    visibility = ["//exporter:__pkg__"],
    deps = [
        "//:vkpulse",
        "//exporter/http",
    ],
)

# What a program depends on to use <vkpulse/serve.h>.
cc_library(
    name = "vkpulse_serve",
    srcs = [":libvkpulse-serve.so.0"],
    visibility = ["//visibility:public"],
    deps = ["//:vkpulse"],
)
