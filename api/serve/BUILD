load("//tools/bazel:version.bzl", "versioned_file")

versioned_file(
    name = "pkg_config",
    src = "vkpulse-serve.pc.in",
    visibility = ["//:__subpackages__"],
)
