load("//tools/bazel:rules.bzl", "vkp_binary", "vkp_library")

vkp_binary(
    name = "generate_grammar",
    srcs = ["generate_grammar.c"],
    deps = ["@vkpulse_system//:jansson"],
)

genrule(
    name = "grammar_tables",
    srcs = ["@vkpulse_system//:spirv_grammars"],
    outs = ["grammar_tables.h"],
    cmd = "$(location :generate_grammar) $(SRCS) > $@",
    tools = [":generate_grammar"],
)

# What a profile says of shaders.
vkp_library(
    name = "shader",
    srcs = glob(
        ["*.c"],
        exclude = ["generate_grammar.c"],
    ) + [":grammar_tables"],
    hdrs = glob(["*.h"]),
    visibility = [
        "//collectors:__subpackages__",
        "//exporter:__subpackages__",
        "//profile:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//profile:model",
        "@vkpulse_system//:spirv_headers",
    ],
)
