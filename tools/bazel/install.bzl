"""What each package installs, and a runnable target that copies it all into a prefix."""

InstalledInfo = provider("Files to install.", fields = {"entries": "A list of (file, folder)."})

def _entries(ctx):
    own = [(file, folder) for target, folder in ctx.attr.files.items() for file in target.files.to_list()]
    return own + [entry for dep in ctx.attr.deps for entry in dep[InstalledInfo].entries]

_CONTENTS = {
    "deps": attr.label_list(providers = [InstalledInfo]),
    "files": attr.label_keyed_string_dict(allow_files = True, doc = "Each target's folder."),
}

def _installed(ctx):
    return [InstalledInfo(entries = _entries(ctx))]

vkp_installed = rule(_installed, attrs = _CONTENTS)

def _install(ctx):
    entries = _entries(ctx)
    script = ctx.actions.declare_file(ctx.label.name + ".sh")
    ctx.actions.expand_template(
        template = ctx.file._template,
        output = script,
        substitutions = {
            "# FILES": "\n".join(["put '%s' '%s'" % (file.short_path, folder) for file, folder in entries]),
        },
        is_executable = True,
    )
    return [DefaultInfo(executable = script, runfiles = ctx.runfiles([file for file, _ in entries]))]

vkp_install = rule(
    _install,
    attrs = dict(_CONTENTS, _template = attr.label(allow_single_file = True, default = "//tools/bazel:install.sh")),
    executable = True,
)
