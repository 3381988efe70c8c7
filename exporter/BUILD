load("//tools/bazel:install.bzl", "vkp_installed")

vkp_installed(
    name = "installed",
    visibility = ["//:__pkg__"],
)
