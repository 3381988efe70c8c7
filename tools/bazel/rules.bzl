"""C rules with the project's flags. They stand here because a dependent project has no .bazelrc of ours."""

load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library", "cc_test")

COPTS = [
    "-std=gnu11",
    "-D_GNU_SOURCE",
    "-fvisibility=hidden",
    "-fno-plt",
    "-Wall",
    "-Wextra",
    "-Wformat=2",
    "-Wmissing-prototypes",
    "-Wshadow",
    "-Wstrict-prototypes",
    "-Wvla",
]

def vkp_library(name, copts = [], **kwargs):
    cc_library(name = name, copts = COPTS + copts, linkstatic = True, **kwargs)

def vkp_binary(name, copts = [], **kwargs):
    cc_binary(name = name, copts = COPTS + copts, **kwargs)

def vkp_test(name, srcs = [], deps = [], copts = [], **kwargs):
    """A cmocka test, from NAME.c and any other sources."""
    cc_test(
        name = name,
        size = "medium",
        srcs = [name + ".c"] + srcs,
        copts = COPTS + copts,
        linkstatic = True,
        deps = deps + ["//tests/unit:test"],
        **kwargs
    )

def vkp_shared_library(name, linkopts = [], **kwargs):
    """A library that exports only vkp_ symbols, finds its siblings, and is never unloaded."""
    exports = str(Label("//tools/bazel:exports.map"))
    vkp_binary(
        name = name,
        additional_linker_inputs = [exports],
        linkopts = [
            "-Wl,-soname," + name,
            "-Wl,--version-script=$(location %s)" % exports,
            "-Wl,-z,nodelete",
            "-Wl,--as-needed",
            "-Wl,-rpath,$$ORIGIN",
        ] + linkopts,
        linkshared = True,
        **kwargs
    )
