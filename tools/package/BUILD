load("//tools/bazel:install.bzl", "vkp_installed")
load("//tools/bazel:version.bzl", "versioned_file")

exports_files([
    "control",
    "lintian-overrides",
    "maintainer_script.sh",
    "package.sh",
])

versioned_file(
    name = "cmake_version",
    src = "vkpulse-config-version.cmake.in",
)

versioned_file(
    name = "man_template",
    src = "vkpulse.1.in",
    out = "vkpulse.1.versioned",
)

genrule(
    name = "man_page",
    srcs = [
        "man_commands.sh",
        ":man_template",
        "//exporter/cli:vkpulse",
    ],
    outs = ["vkpulse.1"],
    cmd = """
        $(location man_commands.sh) $(location //exporter/cli:vkpulse) >$@.commands
        sed -e '/@COMMANDS@/{r $@.commands' -e 'd}' $(location :man_template) >$@
    """,
)

vkp_installed(
    name = "installed",
    files = {
        "bash/vkpulse": "share/bash-completion/completions",
        "sysusers/vkpulse.conf": "lib/sysusers.d",
        "tmpfiles/vkpulse.conf": "lib/tmpfiles.d",
        "vkpulse-config.cmake": "lib/cmake/vkpulse",
        "vkpulse.service": "lib/systemd/system",
        "zsh/_vkpulse": "share/zsh/site-functions",
        ":cmake_version": "lib/cmake/vkpulse",
        ":man_page": "share/man/man1",
    },
    visibility = ["//:__pkg__"],
)
