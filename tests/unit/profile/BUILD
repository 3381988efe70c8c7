load("//tools/bazel:rules.bzl", "vkp_test")

vkp_test(
    name = "model_test",
    linkopts = ["-lm"],
    deps = ["//profile:model"],
)

vkp_test(
    name = "lifetime_test",
    deps = ["//tests/unit/cpu:fake_clock"],
)

# A sanitiser multiplies the instructions to step through, and sees nothing across processes.
vkp_test(
    name = "interruption_test",
    tags = [
        "no-asan",
        "no-tsan",
    ],
    deps = ["//tests/unit/cpu:fake_clock"],
)
