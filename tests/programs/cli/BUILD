load("//tools/bazel:rules.bzl", "vkp_binary")

vkp_binary(
    name = "game",
    srcs = ["game.c"],
    deps = ["//:vkpulse"],
)
