load("//tools/bazel:rules.bzl", "vkp_binary")

vkp_binary(
    name = "game",
    srcs = ["game.c"],
    deps = ["//:vkpulse"],
)

[vkp_binary(
    name = name + ".so",
    srcs = [name + ".c"],
    linkshared = True,
) for name in [
    "crashing_driver",
    "little_room",
]]
