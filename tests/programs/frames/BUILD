load("//tools/bazel:rules.bzl", "vkp_binary")

vkp_binary(
    name = "windows",
    srcs = ["windows.c"],
    linkopts = ["-lxcb"],
    deps = [
        "//profile:model",
        "@vkpulse_system//:volk",
    ],
)
