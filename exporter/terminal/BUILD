load("//tools/bazel:rules.bzl", "vkp_library")

package(default_visibility = [
    "//exporter:__subpackages__",
    "//tests:__subpackages__",
])

# Profiles and comparisons as text for people.
vkp_library(
    name = "terminal",
    srcs = [
        "changes.c",
        "outline.c",
        "rows.c",
        "slow_frames.c",
        "style.c",
        "tables.c",
    ],
    hdrs = [
        "changes.h",
        "outline.h",
        "rows.h",
        "slow_frames.h",
        "style.h",
        "tables.h",
    ],
    deps = [
        "//exporter/compare",
        "//exporter/formats",
        "//profile/bound",
    ],
)

vkp_library(
    name = "top",
    srcs = [
        "feed.c",
        "screen.c",
    ],
    hdrs = [
        "feed.h",
        "screen.h",
    ],
    deps = [
        ":terminal",
        "//exporter/compare:subtract",
        "//exporter/saved",
        "@vkpulse_system//:ncursesw",
    ],
)
