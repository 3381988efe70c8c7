load("//tools/bazel:install.bzl", "vkp_installed")

vkp_installed(
    name = "installed",
    files = {
        "//api/serve:pkg_config": "lib/pkgconfig",
        "//exporter/cli:vkpulse": "bin",
        "//exporter/library:libvkpulse-serve.so.0": "lib",
        "//api/http:descriptions": "share/vkpulse/api",
    },
    visibility = ["//:__pkg__"],
)
