load("//tools/bazel:rules.bzl", "vkp_binary", "vkp_library")

package(default_visibility = ["//tests:__subpackages__"])

exports_files(glob(["shaders/*"]))

vkp_library(
    name = "rig",
    srcs = glob(["rig*.c"]),
    hdrs = ["rig.h"],
    deps = [
        "//collectors/gpu:newer",
        "@vkpulse_system//:volk",
    ],
)

vkp_binary(
    name = "run_shaders",
    srcs = ["run_shaders.c"],
    deps = [
        ":rig",
        "//:vkpulse",
        "//profile:model",
    ],
)

vkp_binary(
    name = "rewrite_files",
    srcs = ["rewrite_files.c"],
    deps = ["//:vkpulse"],
)

vkp_binary(
    name = "report_every",
    srcs = ["report_every.c"],
    deps = ["//:vkpulse"],
)

vkp_binary(
    name = "every_call",
    srcs = ["every_call.c"],
    deps = ["//:vkpulse"],
)
