load("//tools/bazel:rules.bzl", "vkp_library")

package(default_visibility = [
    "//collectors:__subpackages__",
    "//exporter:__subpackages__",
    "//profile:__subpackages__",
    "//tests:__subpackages__",
])

# The tree of measurements in private memory.
vkp_library(
    name = "model",
    srcs = [
        "arena.c",
        "clock.c",
        "descriptors.c",
        "families.c",
        "identity.c",
        "limit.c",
        "lock.c",
        "map.c",
        "names.c",
        "profile.c",
        "say.c",
        "scaling.c",
        "timing.c",
        "tree.c",
        "vector.c",
    ],
    hdrs = [
        "arena.h",
        "clock.h",
        "descriptors.h",
        "families.h",
        "identity.h",
        "limit.h",
        "lock.h",
        "map.h",
        "names.h",
        "profile.h",
        "say.h",
        "scaling.h",
        "shader_families.h",
        "timing.h",
        "tree.h",
        "vector.h",
    ],
    deps = ["@vkpulse_system//:xxhash"],
)

vkp_library(
    name = "reader",
    srcs = [
        "cell_reader.c",
        "files.c",
        "folder.c",
        "reader.c",
        "recent_reader.c",
        "segment_reader.c",
        "view.c",
    ],
    hdrs = [
        "files.h",
        "folder.h",
        "layout.h",
        "reader.h",
        "view.h",
    ],
    deps = [":model"],
)

vkp_library(
    name = "writer",
    srcs = [
        "archive.c",
        "publish.c",
        "ring.c",
        "segment.c",
        "tidy.c",
    ],
    hdrs = [
        "archive.h",
        "publish.h",
        "ring.h",
        "segment.h",
        "tidy.h",
    ],
    visibility = [
        "//collectors:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [":reader"],
)

vkp_library(
    name = "reports",
    srcs = [
        "listing.c",
        "replace_file.c",
        "report_csv.c",
        "report_text.c",
        "reports.c",
    ],
    hdrs = [
        "listing.h",
        "replace_file.h",
        "reports.h",
    ],
    deps = [
        ":reader",
        "//api:headers",
        "//profile/shader",
    ],
)
