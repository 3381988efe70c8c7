load("//tools/bazel:rules.bzl", "vkp_binary")

vkp_binary(
    name = "scripted",
    srcs = ["scripted.c"],
    deps = ["//:vkpulse"],
)
