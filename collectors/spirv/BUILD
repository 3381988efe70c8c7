load("//tools/bazel:rules.bzl", "vkp_library")

package(default_visibility = [
    "//collectors:__subpackages__",
    "//exporter/cli:__pkg__",
    "//tests:__subpackages__",
])

# Static counts. It keeps no state.
vkp_library(
    name = "describe",
    srcs = [
        "blob.c",
        "describe.c",
        "module.c",
    ],
    hdrs = [
        "blob.h",
        "describe.h",
        "module.h",
    ],
    deps = ["//profile/shader"],
)

# Making a module count, and reading its counters. It keeps no state.
vkp_library(
    name = "rewrite",
    srcs = [
        "counters.c",
        "counters.h",
        "emitter.c",
        "flow.c",
        "list_blocks.c",
        "outline.c",
        "plan.c",
        "rewrite.c",
    ],
    hdrs = [
        "emitter.h",
        "flow.h",
        "list_blocks.h",
        "outline.h",
        "plan.h",
        "rewrite.h",
    ],
    deps = [":describe"],
)

vkp_library(
    name = "spirv",
    srcs = [
        "api.c",
        "counted.c",
        "shaders.c",
    ],
    hdrs = [
        "counted.h",
        "shaders.h",
    ],
    deps = [
        ":rewrite",
        "//collectors/core",
    ],
    alwayslink = True,
)
