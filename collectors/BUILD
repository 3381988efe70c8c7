load("//tools/bazel:rules.bzl", "vkp_shared_library")

# Every collector, so that a process has one copy of their state.
vkp_shared_library(
    name = "libvkpulse.so.0",
    visibility = [
        "//:__pkg__",
        "//collectors:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//collectors/cpu",
        "//collectors/gpu",
        "//collectors/layer",
        "//collectors/spirv",
    ],
)
