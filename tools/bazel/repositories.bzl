"""The repositories that let vkpulse build offline, from the system's packages."""

# Bazel would download these. Each stand-in maps a file to the native rules that it forwards.
_STAND_INS = {
    "bazel_skylib": {},
    "remote_coverage_tools": {},
    "rules_cc": {
        "cc/defs.bzl": [
            "cc_binary",
            "cc_import",
            "cc_library",
            "cc_test",
            "cc_toolchain",
            "cc_toolchain_suite",
        ],
    },
    "rules_java": {
        "java/defs.bzl": [
            "java_binary",
            "java_import",
            "java_library",
            "java_runtime",
            "java_toolchain",
        ],
    },
    "rules_python": {},
    "rules_shell": {"shell/sh_binary.bzl": ["sh_binary"]},
}

def _stand_in(ctx):
    # Every test depends on these two of remote_coverage_tools, though only `bazel coverage` runs them.
    ctx.file("BUILD", "".join([
        'filegroup(name = "%s", srcs = ["BUILD"], visibility = ["//visibility:public"])\n' % name
        for name in ["coverage_report_generator", "lcov_merger"]
    ]), executable = True)
    for path, rules in ctx.attr.files.items():
        ctx.file(path.rpartition("/")[0] + "/BUILD")
        ctx.file(path, "".join([
            "def {0}(**kwargs):\n    native.{0}(**kwargs)\n".format(name)
            for name in rules
        ]))

_stand_in_repository = repository_rule(_stand_in, attrs = {"files": attr.string_list_dict()})

def _system_libraries(ctx):
    vulkan = ctx.os.environ.get("VKPULSE_VULKAN_HEADERS", "/usr/include")
    spirv = ctx.os.environ.get("VKPULSE_SPIRV_HEADERS", "/usr/include")
    for folder, name, package in [
        (vulkan, "vulkan", "libvulkan-dev"),
        (vulkan, "vk_video", "libvulkan-dev"),
        (spirv, "spirv", "spirv-headers"),
        ("/usr/include", "volk.h", "libvulkan-volk-dev"),
        ("/usr/include", "volk.c", "libvulkan-volk-dev"),
        ("/usr/share/javascript/chart.js", "chart.min.js", "libjs-chart.js"),
    ]:
        path = ctx.path(folder + "/" + name)
        if not path.exists:
            fail("%s is missing: install %s, or run tools/setup" % (path, package))
        ctx.symlink(path, "include/" + name)
    ctx.symlink(Label("//tools/bazel:system.BUILD"), "BUILD")

system_libraries = repository_rule(
    _system_libraries,
    environ = ["VKPULSE_SPIRV_HEADERS", "VKPULSE_VULKAN_HEADERS"],
    local = True,
    doc = "The system's libraries. The two variables name other include folders for Khronos' headers.",
)

# buildifier: disable=unnamed-macro
def vkpulse_repositories():
    """Declares what vkpulse needs, except for repositories that the workspace already has."""
    for name, files in _STAND_INS.items():
        if not native.existing_rule(name):
            _stand_in_repository(name = name, files = files)
    system_libraries(name = "vkpulse_system")
