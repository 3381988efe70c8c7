load("//tools/bazel:rules.bzl", "vkp_binary")
load("//tools/bazel:shaders.bzl", "embedded_shaders")

embedded_shaders(
    name = "shaders",
    srcs = [
        "glow.frag",
        "light.comp",
        "screen.vert",
        "simulate.comp",
    ],
    flags = "-g",
)

vkp_binary(
    name = "particles",
    srcs = glob([
        "*.c",
        "*.h",
    ]) + [":shaders"],
    deps = [
        "//:vkpulse",
        "@vkpulse_system//:volk",
    ],
)
