load("@rules_cc//cc:defs.bzl", "cc_library")
load("//tools/bazel:install.bzl", "vkp_install", "vkp_installed", "vkp_packages")

# What a program depends on to use <vkpulse/vkpulse.h>.
cc_library(
    name = "vkpulse",
    srcs = ["//collectors:libvkpulse.so.0"],
    visibility = ["//visibility:public"],
    deps = ["//api:headers"],
)

vkp_installed(
    name = "installed",
    files = {
        "//api:header_files": "include/vkpulse",
        "//api:pkg_config": "lib/pkgconfig",
        "//collectors:libvkpulse.so.0": "lib",
        ":images": "share/doc/vkpulse/docs/images",
        ":manual": "share/doc/vkpulse/docs",
        ":top_documents": "share/doc/vkpulse",
    },
    deps = [
        "//collectors/layer:installed",
        "//dashboards:installed",
        "//exporter:installed",
        "//tools/package:installed",
    ],
)

filegroup(
    name = "images",
    srcs = glob(["docs/images/*"]),
)

filegroup(
    name = "manual",
    srcs = glob(["docs/*.md"]),
)

filegroup(
    name = "top_documents",
    srcs = glob(["*.md"]) + ["LICENSE"],
)

# bazel run -c opt //:install -- PREFIX
vkp_install(
    name = "install",
    deps = [":installed"],
)

# bazel build -c opt //:packages, which makes bazel-bin/vkpulse.deb and bazel-bin/vkpulse.tar.gz
vkp_packages(
    name = "packages",
    deps = [":installed"],
)
