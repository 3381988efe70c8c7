load("//tools/bazel:rules.bzl", "vkp_binary")

[
    vkp_binary(
        name = name,
        srcs = [name + ".c"],
        deps = [
            "//profile:model",
            "//tests/programs/gpu:context",
        ],
    )
    for name in [
        "kinds",
        "waits",
        "work",
    ]
]
