exports_files([
    "exports.map",
    "install.sh",
    "system.BUILD",
])
