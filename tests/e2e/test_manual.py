"""The manual's commands run, its code compiles, and its links lead somewhere."""

import re
import shlex

import pytest

from gpu_runs import INSTALLED_LAYER
from harness import BUILT, PREFIX, ROOT, run

PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
COMMAND = r"(vkpulse |VKPULSE=|curl |go |for |htpasswd |prometheus )"


def name_of(page):
    return str(page.relative_to(ROOT))


def commands_in(page):
    text = re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)
    blocks = re.findall(r"(?:^    .*\n)+", text, re.MULTILINE)
    return "".join(block for block in blocks if re.match(COMMAND, block.lstrip()))


def c_blocks_in(page):
    return re.findall(r"^```c\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


# The pages run in a network of their own, where the default port is free and `:10464` reaches
# nobody. A server counts as working once it listens. Two real runs may differ by more than `diff`
# allows.
SHELL = r"""
    set -euo pipefail
    ip link set lo up
    until_listening() {
        "$@" >>log 2>&1 &
        until grep -qi 'listening on' log; do kill -0 $!; sleep 0.05; done
        : >log
    }
    prometheus() { until_listening "$(type -P prometheus)" "$@"; }
    vkpulse() {
        case $1 in
        serve) until_listening "$(type -P vkpulse)" "$@" ;;
        diff) command vkpulse "$@" || (($? == 1)) ;;
        *) command vkpulse "$@" ;;
        esac
    }
    curl() { command curl --fail --retry 20 --retry-delay 1 --retry-connrefused "$@"; }
    flamegraph.pl() { grep ';'; }
    htpasswd() { echo "prometheus:$(openssl passwd -6 secret)"; }
    openssl req -x509 -newkey ed25519 -nodes -subj /CN=host -keyout host.key -out host.crt
"""
A_GAME_IS_SERVED = r"""
    VKPULSE=1 VKPULSE_APP=game ./particles >/dev/null &
    vkpulse serve
    until curl -s localhost:10464/metrics | grep 'section="scene"' >/dev/null; do sleep 0.05; done
    shader=$(curl -s localhost:10464/shaders.json | grep -o '[0-9a-f]\{16\}"' | sed -n '1s/"//p')
"""


@pytest.mark.parametrize("page", filter(commands_in, PAGES), ids=name_of)
def test_the_commands_of_a_page_run(page, display, tmp_path):
    (tmp_path / "particles").symlink_to(BUILT / "examples/particles/particles")
    for name in ["bench", "bench-old"]:
        (tmp_path / name).write_text("#!/bin/sh\nexec ./particles 75\n")
        (tmp_path / name).chmod(0o755)
    (tmp_path / "build/shaders").mkdir(parents=True)
    run("glslangValidator", "-V", ROOT / "examples/particles/glow.frag", "-o",
        tmp_path / "build/shaders/glow.spv")

    commands = commands_in(page).replace("/usr/share/vkpulse", f"{PREFIX}/share/vkpulse")
    commands = re.sub(r"/shaders/\w{16}", "/shaders/$shader", commands)
    needs_server = "localhost:" in commands and "vkpulse serve" not in commands
    script = SHELL + A_GAME_IS_SERVED * needs_server + "set -x\n" + commands
    # The namespace's processes all end with its first.
    run("unshare", "-rnp", "--kill-child", "--mount-proc", "bash", "-c", script, cwd=tmp_path,
        env={"PATH": f"{PREFIX}/bin:/usr/sbin:/usr/bin", "HOME": str(tmp_path),
             "XDG_DATA_DIRS": INSTALLED_LAYER["XDG_DATA_DIRS"]})


# What the manual's fragments take for granted.
SURROUNDINGS = """
    #define GL_GLEXT_PROTOTYPES
    #include <GL/gl.h>
    #include <volk.h>
    #include <vkpulse/vulkan.h>
    extern VkDevice device;
    extern VkCommandBuffer commands;
    extern GLuint query;
    void record_shadows(VkCommandBuffer), record_bloom(VkCommandBuffer), adjust_quality(uint64_t);
"""


@pytest.mark.parametrize("code", [pytest.param(code, id=f"{name_of(page)}-{index}")
                                  for page in PAGES
                                  for index, code in enumerate(c_blocks_in(page))])
def test_a_block_of_c_compiles_and_a_whole_program_runs(code, tmp_path):
    if "#include" not in code:  # gcc lets a function stand inside another
        code = f"{SURROUNDINGS}\nvoid fragment(void) {{\n{code.replace('static ', '')}}}\n"
    flags = shlex.split(run("pkg-config", "--cflags", "--libs", "vkpulse-serve", "vkpulse",
                            env={"PKG_CONFIG_PATH": str(PREFIX / "lib/pkgconfig")}).stdout)
    is_program = "int main(" in code
    run("gcc", "-Wall", "-Werror", "-xc", "-", *flags, *([] if is_program else ["-c"]),
        "-o", tmp_path / "out", input=code)
    if is_program:
        run(tmp_path / "out")


def anchors_in(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_the_links_of_a_page_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_in(target), f"{path}#{anchor}"


def test_every_variable_is_in_the_reference():
    sources = run("grep", "-rhoE", '"VKPULSE[A-Z_]*"', "collectors", "profile", cwd=ROOT).stdout
    reference = (ROOT / "docs/configuration.md").read_text()
    missing = {name for name in re.findall(r"\w+", sources) if f"`{name}`" not in reference}
    assert missing == {"VKPULSE_RUNS"}  # how `run` tags its descendants
