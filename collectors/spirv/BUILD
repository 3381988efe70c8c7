load("//tools/bazel:rules.bzl", "vkp_library")

package(default_visibility = [
    "//collectors:__subpackages__",
    "//exporter:__subpackages__",
    "//tests:__subpackages__",
])

# Reading a module. It keeps no state.
vkp_library(
    name = "describe",
    srcs = [
        "buffer.c",
        "describe.c",
        "module.c",
    ],
    hdrs = [
        "buffer.h",
        "describe.h",
        "module.h",
    ],
    deps = ["//profile/shader"],
)

vkp_library(
    name = "spirv",
    srcs = ["shaders.c"],
    hdrs = ["shaders.h"],
    deps = [
        ":describe",
        "//collectors/core",
    ],
    alwayslink = True,
)
