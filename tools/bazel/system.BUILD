load("@rules_cc//cc:defs.bzl", "cc_library")

package(default_visibility = ["//visibility:public"])

alias(
    name = "chart.min.js",
    actual = "include/chart.min.js",
)

exports_files(["include/vulkan/vulkan_core.h"])

cc_library(
    name = "vulkan_headers",
    hdrs = glob([
        "include/vk_video/*.h",
        "include/vulkan/*.h",
    ]),
    includes = ["include"],
)

cc_library(
    name = "volk",
    srcs = ["include/volk.c"],
    hdrs = ["include/volk.h"],
    copts = ["-fvisibility=hidden"],
    linkopts = ["-ldl"],
    linkstatic = True,
    deps = [":vulkan_headers"],
)

cc_library(
    name = "spirv_headers",
    hdrs = glob(["include/spirv/unified1/*.h"]),
    includes = ["include"],
)

filegroup(
    name = "spirv_grammars",
    srcs = glob(["include/spirv/unified1/*.grammar.json"]),
)

# Compiled into its users, so that libvkpulse needs libc alone.
cc_library(
    name = "xxhash",
    defines = ["XXH_INLINE_ALL"],
)

[
    cc_library(
        name = library,
        linkopts = ["-l" + library],
    )
    for library in [
        "cmocka",
        "crypt",
        "deflate",
        "gnutls",
        "jansson",
        "m",
        "microhttpd",
        "ncursesw",
        "yajl",
    ]
]
