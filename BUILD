load("@rules_cc//cc:defs.bzl", "cc_library")
load("//tools/bazel:install.bzl", "vkp_install")

# What a program depends on to use <vkpulse/vkpulse.h>.
cc_library(
    name = "vkpulse",
    srcs = ["//collectors:libvkpulse.so.0"],
    visibility = ["//visibility:public"],
    deps = ["//api:headers"],
)

# bazel run -c opt //:install -- PREFIX
vkp_install(
    name = "install",
    files = {
        "//api:header_files": "include/vkpulse",
        "//api:vkpulse.pc": "lib/pkgconfig",
        "//collectors:libvkpulse.so.0": "lib",
        "LICENSE": "share/doc/vkpulse",
    },
    deps = [
        "//collectors/layer:installed",
        "//exporter:installed",
    ],
)
