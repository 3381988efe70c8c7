load("//tools/bazel:rules.bzl", "vkp_binary")

vkp_binary(
    name = "static_bench",
    srcs = ["static_bench.c"],
    linkopts = [
        "-lSPIRV-Tools",
        "-lstdc++",
        "-lm",
    ],
    deps = [
        "//tests/bench",
        "//tests/unit/spirv:synthetic",
    ],
)

vkp_binary(
    name = "executed_bench",
    srcs = ["executed_bench.c"],
    deps = [
        "//profile:model",
        "//tests/bench",
        "//tests/programs/spirv:rig",
    ],
)
