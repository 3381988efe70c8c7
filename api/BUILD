load("@rules_cc//cc:defs.bzl", "cc_library")

package(default_visibility = ["//:__subpackages__"])

exports_files(["vkpulse.pc"])

filegroup(
    name = "header_files",
    srcs = glob(["vkpulse/*.h"]),
)

cc_library(
    name = "headers",
    hdrs = [":header_files"],
    includes = ["."],
)
