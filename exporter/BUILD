load("//tools/bazel:install.bzl", "vkp_installed")

vkp_installed(
    name = "installed",
    files = {"//exporter/cli:vkpulse": "bin"},
    visibility = ["//:__pkg__"],
)
