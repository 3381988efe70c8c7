load("//tools/bazel:rules.bzl", "vkp_binary")

vkp_binary(
    name = "scripted",
    srcs = ["scripted.c"],
    deps = ["//:vkpulse"],
)

# The tests build it again, against the installed files.
vkp_binary(
    name = "serving",
    srcs = ["serving.c"],
    deps = ["//exporter/library:vkpulse_serve"],
)

vkp_binary(
    name = "metrics_table",
    srcs = ["metrics_table.c"],
    deps = ["//exporter/registry"],
)
