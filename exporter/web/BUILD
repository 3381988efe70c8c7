load("//tools/bazel:rules.bzl", "vkp_library")

genrule(
    name = "embed",
    srcs = glob(["page/*"]) + ["@vkpulse_system//:chart.min.js"],
    outs = ["files.c"],
    cmd = "bash $(location embed.sh) $(SRCS) >$@",
    tools = ["embed.sh"],
)

vkp_library(
    name = "web",
    srcs = ["files.c"],
    hdrs = ["files.h"],
    visibility = ["//exporter:__subpackages__"],
)
