"""What each package installs, and the rules that put it all into a prefix or into packages."""

InstalledInfo = provider("Files to install.", fields = {"entries": "A list of (file, folder)."})

def _without_build_paths(ctx, file):
    """Bazel's search path leads out of the prefix, to folders that anybody might make."""
    if file.extension != "so" and not file.basename.endswith(".so.0"):
        return file
    copy = ctx.actions.declare_file(ctx.label.name + "_libraries/" + file.basename)
    ctx.actions.run_shell(
        inputs = [file],
        outputs = [copy],
        command = """install "$1" "$2" && chrpath --replace '$ORIGIN' "$2" >/dev/null""",
        arguments = [file.path, copy.path],
        use_default_shell_env = True,
    )
    return copy

def _entries(ctx):
    own = [
        (_without_build_paths(ctx, file), folder)
        for target, folder in ctx.attr.files.items()
        for file in target.files.to_list()
    ]
    return own + [entry for dep in ctx.attr.deps for entry in dep[InstalledInfo].entries]

_CONTENTS = {
    "deps": attr.label_list(providers = [InstalledInfo]),
    "files": attr.label_keyed_string_dict(allow_files = True, doc = "Each target's folder."),
}

def _installed(ctx):
    return [InstalledInfo(entries = _entries(ctx))]

vkp_installed = rule(_installed, attrs = _CONTENTS)

def _write_script(ctx, entries, path_of):
    script = ctx.actions.declare_file(ctx.label.name + ".sh")
    lines = ["put '%s' '%s'" % (path_of(file), folder) for file, folder in entries]
    ctx.actions.expand_template(
        template = ctx.file._template,
        output = script,
        substitutions = {"# FILES": "\n".join(lines)},
        is_executable = True,
    )
    return script

def _short_path(file):
    return file.short_path

def _path(file):
    return file.path

_SCRIPTED = dict(_CONTENTS, _template = attr.label(allow_single_file = True, default = "//tools/bazel:install.sh"))

def _install(ctx):
    entries = _entries(ctx)
    script = _write_script(ctx, entries, _short_path)
    return [DefaultInfo(executable = script, runfiles = ctx.runfiles([file for file, _ in entries]))]

vkp_install = rule(_install, attrs = _SCRIPTED, executable = True)

def _packages(ctx):
    entries = _entries(ctx)
    script = _write_script(ctx, entries, _path)
    outputs = [ctx.actions.declare_file("vkpulse" + ending) for ending in [".tar.gz", ".deb"]]
    ctx.actions.run(
        executable = ctx.files._tools[0],
        arguments = [script.path, ctx.info_file.path] + [output.path for output in outputs],
        inputs = [script, ctx.info_file] + [file for file, _ in entries] + ctx.files._tools,
        outputs = outputs,
        use_default_shell_env = True,
    )
    return [DefaultInfo(files = depset(outputs))]

vkp_packages = rule(
    _packages,
    attrs = dict(_SCRIPTED, _tools = attr.label_list(allow_files = True, default = [
        "//tools/package:package.sh",
        "//tools/package:control",
        "//tools/package:lintian-overrides",
        "//tools/package:maintainer_script.sh",
    ])),
)
