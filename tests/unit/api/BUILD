load("//tools/bazel:rules.bzl", "vkp_test")

vkp_test(
    name = "together_test",
    deps = [
        "//tests/unit/gpu:program",
        "//tests/unit/spirv:synthetic",
    ],
)
