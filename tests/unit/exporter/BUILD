load("//tools/bazel:rules.bzl", "vkp_test")

[
    vkp_test(
        name = subject + "_test",
        deps = ["//exporter/http"],
    )
    for subject in [
        "formats",
        "http",
        "registry",
    ]
]

vkp_test(
    name = "corruption_test",
    tags = ["no-tsan"],
    deps = [
        "//tests/fuzz/exporter:reader",
        "//tests/unit/cpu:fake_clock",
    ],
)

vkp_test(
    name = "coarse_test",
    deps = [
        "//exporter/formats",
        "//tests/unit/cpu:fake_clock",
    ],
)
