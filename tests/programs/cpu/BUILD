load("//tools/bazel:rules.bzl", "vkp_binary")

[
    vkp_binary(
        name = name,
        srcs = [name + ".c"],
        deps = ["//:vkpulse"],
    )
    for name in [
        "every_call",
        "many",
    ]
]

[
    vkp_binary(
        name = "lib%s.so" % name,
        srcs = ["plugin.c"],
        copts = ["-DNAME='\"%s\"'" % name],
        linkshared = True,
        deps = ["//:vkpulse"],
    )
    for name in [
        "audio",
        "video",
    ]
]

vkp_binary(
    name = "plugin_host",
    srcs = ["plugin_host.c"],
)
