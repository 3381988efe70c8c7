load("//tools/bazel:rules.bzl", "vkp_library", "vkp_test")

vkp_library(
    name = "made_up",
    testonly = True,
    srcs = ["made_up.c"],
    hdrs = ["made_up.h"],
    deps = [
        "//profile:model",
        "//tests/unit:test",
    ],
)

[
    vkp_test(
        name = subject + "_test",
        deps = [
            ":made_up",
            "//tests/fuzz/cli:loader",
        ],
    )
    for subject in [
        "compare",
        "saved",
    ]
]
