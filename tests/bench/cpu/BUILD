load("@rules_cc//cc:defs.bzl", "cc_binary")
load("//tools/bazel:rules.bzl", "vkp_binary")

[
    vkp_binary(
        name = name,
        srcs = [name + ".c"],
        deps = [
            "//:vkpulse",
            "//tests/bench",
        ],
    )
    for name in [
        "calls_bench",
        "sections_bench",
    ]
]

# tools/bench builds this, which needs prometheus-cpp-dev.
cc_binary(
    name = "peers_bench",
    srcs = ["peers_bench.cc"],
    linkopts = [
        "-lprometheus-cpp-core",
        "-lstdc++",
        "-lm",
    ],
    tags = ["manual"],
    deps = [
        "//:vkpulse",
        "//tests/bench",
    ],
)
