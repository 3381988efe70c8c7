load("//tools/bazel:rules.bzl", "vkp_test")

[
    vkp_test(
        name = name + "_test",
        deps = ["//tests/unit/gpu:program"],
    )
    for name in [
        "entry_points",
        "polling",
    ]
]
