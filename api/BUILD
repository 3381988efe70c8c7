load("@rules_cc//cc:defs.bzl", "cc_library")
load("//tools/bazel:version.bzl", "versioned_file")

package(default_visibility = ["//:__subpackages__"])

exports_files(["vkpulse/version.h"])

versioned_file(
    name = "pkg_config",
    src = "vkpulse.pc.in",
)

filegroup(
    name = "header_files",
    srcs = glob(["vkpulse/*.h"]),
)

cc_library(
    name = "headers",
    hdrs = [":header_files"],
    includes = ["."],
)
