filegroup(
    name = "descriptions",
    srcs = glob([
        "*.json",
        "*.yaml",
    ]),
    visibility = ["//:__subpackages__"],
)
