workspace(name = "vkpulse")

load("//tools/bazel:repositories.bzl", "vkpulse_repositories")

vkpulse_repositories()
