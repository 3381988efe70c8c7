"""The tarball and the Debian package, and each way of building a program against vkpulse."""

import os
import pty
import re
import shlex
import shutil
import subprocess

import pytest
import yaml

from harness import BUILT, ROOT, Metrics, run, started
from servers import announced

CALLS = "vkpulse_cpu_section_duration_seconds_count"


def code_in(page, language, index=0):
    """A block of code in the manual."""
    text = (ROOT / "docs" / page).read_text()
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)[index]


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a folder with spaces")
    folder = folder.rename(folder.with_name("with a space"))
    run("tar", "-C", folder, "-xf", BUILT / "vkpulse.tar.gz")
    return folder / "vkpulse"


@pytest.fixture
def project(tmp_path):
    """A folder outside the checkout, with the manual's first program in it."""
    (tmp_path / "game.c").write_text(code_in("c-api.md", "c"))
    return tmp_path


def assert_shows_up_in_metrics(program, prefix):
    assert "cull takes" in run(program).stdout
    with started(prefix / "bin/vkpulse", "serve", "--listen", "127.0.0.1:0",
                 stderr=subprocess.PIPE) as process:
        assert announced(process).metrics().sum(CALLS, app="game", section="update/cull") == 300


def test_a_make_project_builds_through_pkg_config(project, prefix):
    (project / "Makefile").write_text(code_in("installing.md", "make"))
    run("make", cwd=project, env={"PKG_CONFIG_PATH": str(prefix / "lib/pkgconfig")})
    assert_shows_up_in_metrics(project / "game", prefix)


def test_a_cmake_project_finds_the_package(project, prefix):
    (project / "CMakeLists.txt").write_text(code_in("installing.md", "cmake"))
    run("cmake", "-S", project, "-B", project / "out", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", project / "out")
    assert_shows_up_in_metrics(project / "out/game", prefix)


def test_a_bazel_project_depends_on_a_git_url(project, prefix):
    # A repository of the working tree, so that changes which are not committed yet are tested too.
    repository = project / "repository"
    git = ["git", f"--git-dir={repository}", "-c", "user.name=test", "-c", "user.email="]
    run("git", "init", "--bare", "--initial-branch=main", repository)
    run(*git, f"--work-tree={ROOT}", "add", "--all", cwd=ROOT)
    run(*git, f"--work-tree={ROOT}", "commit", "--message=vkpulse", cwd=ROOT)

    workspace = code_in("installing.md", "python").replace("URL", repository.as_uri())
    (project / "WORKSPACE").write_text(workspace)
    (project / "BUILD").write_text(code_in("installing.md", "python", 2))
    run("bazel", "--batch", f"--output_base={project}/out", "build", "-c", "opt", "//:game",
        cwd=project)
    assert_shows_up_in_metrics(project / "bazel-bin/game", prefix)


def test_the_tarball_profiles_vkcube_from_a_folder_with_a_space(prefix, display, tmp_path):
    run(prefix / "bin/vkpulse", "run", "--no-serve", "--report", tmp_path / "r.prom", "--",
        "vkcube", "--c", 5)
    metrics = Metrics((tmp_path / "r.prom").read_text())
    assert metrics.sum("vkpulse_vulkan_commands_total", command="draw") == 5


def test_the_libraries_have_sonames_and_export_only_their_own_names(prefix):
    for name in ["libvkpulse.so", "libvkpulse-serve.so"]:
        library = prefix / "lib" / name
        assert re.search(rf"SONAME\s+{name}.0\n", run("objdump", "-p", library).stdout)
        names = run("nm", "-D", "--defined-only", "-gj", library).stdout.split()
        assert names and all(symbol.startswith("vkp_") for symbol in names)


def test_every_library_names_libc_as_debians_policy_asks(prefix):
    libraries = list(prefix.glob("lib/*.so"))
    assert len(libraries) == 3
    for library in libraries:
        assert re.search(r"NEEDED\s+libc.so.6", run("objdump", "-p", library).stdout), library


def test_the_packages_carry_the_notices_of_what_is_compiled_into_them(prefix, tmp_path):
    run("dpkg-deb", "--extract", BUILT / "vkpulse.deb", tmp_path)
    for notices in (prefix / "share/doc/vkpulse/copyright",
                    tmp_path / "usr/share/doc/vkpulse/copyright"):
        for holder in ("Chart.js", "Arseny Kapoulkine", "Yann Collet", "Khronos"):
            assert holder in notices.read_text()


def test_no_installed_file_looks_for_libraries_outside_its_own_folder(prefix):
    headers = run("objdump", "-p", prefix / "bin/vkpulse", *prefix.glob("lib/*.so")).stdout
    assert set(re.findall(r"R(?:UN)?PATH\s+(\S+)", headers)) == {"$ORIGIN"}


def test_the_debian_package_holds_all_that_the_tarball_does(prefix, tmp_path):
    def files(folder):
        return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}

    run("dpkg-deb", "--extract", BUILT / "vkpulse.deb", tmp_path)
    missing = files(prefix) - files(tmp_path / "usr") - files(tmp_path)
    # Debian has the licence among its common ones, and its own folder for packages' completions.
    assert missing == {"share/doc/vkpulse/LICENSE", "share/zsh/site-functions/_vkpulse"}
    assert (tmp_path / "usr/share/zsh/vendor-completions/_vkpulse").exists()
    assert "libmicrohttpd12" in run("dpkg-deb", "--field", BUILT / "vkpulse.deb", "Depends").stdout


def test_the_debian_package_provisions_grafana_from_where_it_puts_the_dashboards(tmp_path):
    run("dpkg-deb", "--extract", BUILT / "vkpulse.deb", tmp_path)
    settings = tmp_path / "usr/share/vkpulse/provisioning/dashboards/vkpulse.yml"
    [provider] = yaml.safe_load(settings.read_text())["providers"]
    assert (tmp_path / provider["options"]["path"].lstrip("/") / "overview.json").exists()


def test_the_debian_packages_maintainer_is_whoever_built_it(tmp_path):
    def status(**env):
        said = run(ROOT / "tools/package/maintainer.sh", cwd=tmp_path if env else ROOT, env=env)
        return said.stdout.removeprefix("STABLE_MAINTAINER ")

    assert run("dpkg-deb", "--field", BUILT / "vkpulse.deb", "Maintainer").stdout == status()
    (tmp_path / "config").write_text("[user]\nname = Git Name\nemail = git@example.org\n")
    git = {"GIT_CONFIG_GLOBAL": str(tmp_path / "config"), "DEBFULLNAME": ""}
    assert status(**git, DEBEMAIL="") == "Git Name <git@example.org>\n"
    assert status(**git, DEBEMAIL="deb@example.org") == "Git Name <deb@example.org>\n"


def commands_of(vkpulse):
    commands = re.findall(r"^  ([a-z]+)  ", run(vkpulse, "--help").stdout, re.MULTILINE)
    assert {"run", "serve"} <= set(commands)
    return commands


def test_the_man_page_describes_every_command(prefix):
    page = run("man", "--warnings", "-l", prefix / "share/man/man1/vkpulse.1.gz")
    assert not page.stderr
    for command in commands_of(prefix / "bin/vkpulse"):
        assert f"usage: vkpulse {command}" in page.stdout


def test_bash_completes_commands_flags_and_choices(prefix):
    def completions(*words):
        vkpulse = str(prefix / "bin/vkpulse")
        script = f"""source {shlex.quote(f"{prefix}/share/bash-completion/completions/vkpulse")}
            COMP_WORDS=({shlex.join([vkpulse, *words])}) COMP_CWORD={len(words)}
            _vkpulse "${{COMP_WORDS[0]}}"; echo "${{COMPREPLY[@]}}" """
        return run("bash", "-c", script).stdout.split()

    assert set(commands_of(prefix / "bin/vkpulse")) <= set(completions(""))
    assert completions("serve", "--li") == ["--listen"]
    assert completions("run", "--shaders", "s") == ["static", "sampled"]


def test_zsh_completes_commands_flags_choices_files_and_the_program_to_run(prefix, tmp_path):
    (tmp_path / "saved.json").touch()
    (tmp_path / ".zshrc").write_text(f"""
        path=({shlex.quote(f"{prefix}/bin")} $path)
        fpath=({shlex.quote(f"{prefix}/share/zsh/site-functions")} $fpath)
        autoload -U compinit && compinit -uD
        tell() {{ print -r -- "<<$BUFFER>>"; BUFFER= }}
        zle -N tell; bindkey -e; bindkey '^T' tell; PROMPT='<<ready>>'""")
    ours, theirs = pty.openpty()
    with started("zsh", "-di", stdin=theirs, stdout=theirs, stderr=theirs, cwd=tmp_path,
                 env={"ZDOTDIR": str(tmp_path), "TERM": "dumb"}, start_new_session=True) as shell:
        os.close(theirs)

        def answer(pattern):
            shown = ""
            while not (found := re.search(f"<<{pattern}>>", shown)):
                shown += os.read(ours, 4096).decode()
            return found

        def completed(typed):
            os.write(ours, f"vkpulse {typed}\t\x14".encode())
            return answer("vkpulse (.*?) *")[1]

        answer("ready")
        try:
            assert completed("doc") == "doctor"
            assert completed("--v") == "--version"
            assert completed("serve --li") == "serve --listen"
            assert completed("run --shaders sa") == "run --shaders sampled"
            assert completed("report sav") == "report saved.json"
            assert completed("run -- vulkaninf") == "run -- vulkaninfo"
        finally:
            shell.kill()
            os.close(ours)


def test_the_unit_is_valid_and_hardened(prefix, tmp_path):
    unit = tmp_path / "vkpulse.service"
    shutil.copy(prefix / "lib/systemd/system/vkpulse.service", unit)
    run("systemd-analyze", "security", "--offline=true", "--threshold=15", unit)
    unit.write_text(unit.read_text().replace("/usr/bin/vkpulse", f'"{prefix}/bin/vkpulse"'))
    assert not run("systemd-analyze", "verify", "--man=no", unit).stderr
