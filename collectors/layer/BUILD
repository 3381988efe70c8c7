load("//tools/bazel:install.bzl", "vkp_installed")
load("//tools/bazel:rules.bzl", "vkp_binary", "vkp_library")

package(default_visibility = [
    "//collectors:__subpackages__",
    "//tests:__subpackages__",
])

genrule(
    name = "structure_sizes",
    srcs = [
        "structure_sizes.awk",
        "@vkpulse_system//:include/vulkan/vulkan_core.h",
    ],
    outs = ["structure_sizes.h"],
    cmd = "awk -f $(SRCS) > $@",
)

vkp_library(
    name = "layer",
    srcs = glob(
        ["**/*.c"],
        exclude = ["shim.c"],
    ),
    hdrs = glob(["**/*.h"]) + [":structure_sizes"],
    deps = [
        "//collectors/cpu",
        "//collectors/gpu",
        "//collectors/spirv",
        "@vkpulse_system//:volk",
    ],
    alwayslink = True,
)

vkp_binary(
    name = "libVkLayer_vkpulse.so",
    srcs = [
        "negotiate.h",
        "shim.c",
        "//collectors:libvkpulse.so.0",
    ],
    linkopts = [
        "-Wl,-soname,libVkLayer_vkpulse.so",
        "-Wl,--as-needed",
        # Its only use of libc is weak, in the start-up code, so the linker would leave that out.
        "-Wl,--push-state,--no-as-needed,-lc,--pop-state",
        "-Wl,-rpath,$$ORIGIN",
    ],
    linkshared = True,
    deps = ["@vkpulse_system//:vulkan_headers"],
)

vkp_installed(
    name = "installed",
    files = {
        ":libVkLayer_vkpulse.so": "lib",
        "VkLayer_vkpulse.json": "share/vulkan/implicit_layer.d",
    },
    visibility = ["//:__pkg__"],
)
