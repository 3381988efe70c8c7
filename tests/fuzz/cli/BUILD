load("//tests/fuzz:fuzzer.bzl", "vkp_fuzzer")

vkp_fuzzer(
    name = "loader",
    hdrs = ["loader_fuzzer.h"],
    deps = [
        "//exporter/compare:subtract",
        "//exporter/saved",
        "//exporter/terminal",
    ],
)
