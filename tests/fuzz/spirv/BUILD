load("//tests/fuzz:fuzzer.bzl", "vkp_fuzzer")

vkp_fuzzer(
    name = "parser",
    deps = ["//collectors/spirv:describe"],
)

vkp_fuzzer(
    name = "rewriter",
    deps = ["//collectors/spirv:rewrite"],
)
