load("//tools/bazel:rules.bzl", "vkp_library")

vkp_library(
    name = "registry",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//exporter:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//api:headers",
        "//profile:reader",
        "//profile/shader",
    ],
)
