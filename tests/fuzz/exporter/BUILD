load("//tests/fuzz:fuzzer.bzl", "vkp_fuzzer")

vkp_fuzzer(
    name = "reader",
    hdrs = ["reader_fuzzer.h"],
    deps = ["//exporter/formats"],
)
