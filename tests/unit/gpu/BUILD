load("//tools/bazel:rules.bzl", "vkp_library", "vkp_test")

vkp_library(
    name = "program",
    testonly = True,
    srcs = [
        "fake_device.c",
        "fake_objects.h",
        "fake_queue.c",
        "program.c",
    ],
    hdrs = [
        "fake.h",
        "program.h",
    ],
    visibility = ["//tests/unit:__subpackages__"],
    deps = [
        "//collectors/layer",
        "//tests/unit:test",
    ],
)

[
    vkp_test(
        name = name + "_test",
        deps = [":program"],
    )
    for name in [
        "background",
        "budget",
        "objects",
        "own_results",
        "queues",
        "samples",
        "sections",
        "statistics",
    ]
]

vkp_test(
    name = "random_test",
    srcs = [
        "model.c",
        "model.h",
    ],
    deps = [":program"],
)

[
    vkp_test(
        name = name + "_test",
        srcs = [
            "interrupt.c",
            "interrupt.h",
        ],
        deps = ["//collectors/gpu"],
    )
    for name in [
        "handles",
        "stock",
    ]
]

vkp_test(
    name = "exit_test",
    linkopts = ["-Wl,--wrap=pthread_mutex_unlock"],
    deps = [":program"],
)

vkp_test(
    name = "threads_test",
    linkopts = ["-Wl,--wrap=pthread_mutex_lock,--wrap=vkp_handles_get"],
    deps = [":program"],
)

vkp_test(
    name = "bound_test",
    deps = ["//profile/bound"],
)

vkp_test(
    name = "memory_test",
    tags = [
        "no-asan",
        "no-tsan",
    ],
    deps = [":program"],
)
