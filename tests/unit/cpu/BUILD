load("//tools/bazel:rules.bzl", "vkp_library", "vkp_test")

vkp_library(
    name = "fake_clock",
    testonly = True,
    srcs = ["fake_clock.c"],
    hdrs = ["fake_clock.h"],
    linkopts = ["-Wl,--wrap=clock_gettime,--wrap=vkp_tsc_calibrate"],
    visibility = ["//tests:__subpackages__"],
    deps = [
        "//collectors/cpu",
        "//tests/unit:test",
    ],
    alwayslink = True,
)

[
    vkp_test(
        name = subject + "_test",
        deps = [":fake_clock"],
    )
    for subject in [
        "control",
        "frames",
        "misuse",
        "model",
        "providers",
        "reports",
        "sections",
        "stutter",
        "threads",
    ]
]

vkp_test(
    name = "secondary_frames_test",
    deps = [
        ":fake_clock",
        "//exporter/formats",
    ],
)

vkp_test(
    name = "descriptors_test",
    linkopts = ["-Wl,--wrap=fchmod,--wrap=fclose"],
    tags = ["no-tsan"],  # under which our threads share the program's descriptors
    deps = ["//collectors/cpu"],
)

vkp_test(
    name = "concurrency_test",
    deps = ["//collectors/cpu"],
)
