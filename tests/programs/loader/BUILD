load("//tools/bazel:rules.bzl", "vkp_binary")

vkp_binary(
    name = "lookups",
    srcs = ["lookups.c"],
    deps = [
        "//:vkpulse",
        "@vkpulse_system//:volk",
    ],
)
