load("//tools/bazel:install.bzl", "vkp_installed")

vkp_installed(
    name = "installed",
    files = {
        file: "share/vkpulse/" + file.rpartition("/")[0]
        for file in glob([
            "grafana/*.json",
            "prometheus/*.yml",
            "provisioning/*/*.yml",
        ])
    },
    visibility = ["//:__pkg__"],
)
