load("//tools/bazel:rules.bzl", "vkp_binary", "vkp_library")

# Every build compiles the fuzzers. Linking one takes clang, as docs/shaders.md shows.
[
    [
        vkp_library(
            name = subject,
            srcs = [subject + "_fuzzer.c"],
            deps = ["//collectors/spirv:rewrite"],
            alwayslink = True,
        ),
        vkp_binary(
            name = subject + "_fuzzer",
            linkopts = ["-fsanitize=fuzzer"],
            tags = ["manual"],
            deps = [subject],
        ),
    ]
    for subject in [
        "parser",
        "rewriter",
    ]
]
