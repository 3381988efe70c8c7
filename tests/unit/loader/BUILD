load("//tools/bazel:rules.bzl", "vkp_test")

vkp_test(
    name = "interface_test",
    copts = ["-DVK_NO_PROTOTYPES"],
    deps = ["//tests/unit/gpu:program"],
)
