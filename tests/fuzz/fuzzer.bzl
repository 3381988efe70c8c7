"""The targets of a fuzzer."""

load("//tools/bazel:rules.bzl", "vkp_binary", "vkp_library")

def vkp_fuzzer(name, deps, hdrs = []):
    """NAME_fuzzer.c as a library, which every build compiles, and as the program of tools/fuzz."""
    vkp_library(
        name = name,
        srcs = [name + "_fuzzer.c"],
        hdrs = hdrs,
        visibility = ["//tests:__subpackages__"],
        deps = deps,
        alwayslink = True,
    )
    vkp_binary(
        name = name + "_fuzzer",
        linkopts = [
            "-fsanitize=fuzzer",
            "-lstdc++",
        ],
        tags = ["manual"],
        deps = [name],
    )
