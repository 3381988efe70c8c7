# The package of fuzzer.bzl.
