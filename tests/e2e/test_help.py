"""--help, --version and colour."""

import os
import pty
import re
import subprocess

import pytest

from harness import ROOT, VKPULSE, run, started
from profiles import VERSION_1
from servers import SCRIPTED

COMMANDS = ["run", "serve", "top", "report", "diff", "spirv", "doctor"]


def test_the_first_help_lists_every_command_and_the_version_is_the_headers():
    assert re.findall(r"^  (\w+)  ", run(VKPULSE, "--help").stdout, re.M) == COMMANDS
    version = re.search(r'VKP_VERSION "(.*)"', (ROOT / "api/vkpulse/version.h").read_text())[1]
    assert run(VKPULSE, "--version").stdout == f"vkpulse {version}\n"


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_an_example_and_takes_the_flags_that_it_lists(command):
    text = run(VKPULSE, command, "--help").stdout
    assert text == run(VKPULSE, "help", command).stdout
    assert re.search(rf"^examples?:\n  vkpulse {command}\b", text, re.M)
    assert max(map(len, text.splitlines())) <= 100
    manual = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
    for flag in re.findall(r"^  (--[a-z-]+)", text, re.M):
        said = run(VKPULSE, command, flag, "--unknown", "--unknown", status=2).stderr
        assert f"unknown flag `{flag}`" not in said and flag in manual


def on_terminal(*words, env):
    ours, theirs = pty.openpty()
    shown = b""
    with started(VKPULSE, *words, stdin=subprocess.DEVNULL, stdout=theirs, stderr=theirs,
                 env=env), open(ours, "rb", buffering=0) as terminal:
        os.close(theirs)
        with pytest.raises(OSError):
            while True:
                shown += terminal.read(65536)
    return shown.decode().replace("\r\n", "\n")


@pytest.mark.parametrize("words", [
    ["report", VERSION_1], ["diff", VERSION_1, VERSION_1], ["doctor", "--listen", "127.0.0.1:0"],
    ["run", "--no-serve", SCRIPTED, "frames", 3]], ids=lambda words: words[0])
def test_colour_is_for_terminals_and_honours_no_color(words):
    colours = {"TERM": "xterm", "NO_COLOR": ""}
    assert "\x1b[" in on_terminal(*words, env=colours)
    for env in ({**colours, "NO_COLOR": "1"}, {**colours, "TERM": "dumb"}):
        assert "\x1b" not in on_terminal(*words, env=env)
    piped = run(VKPULSE, *words, env=colours)
    assert "\x1b" not in piped.stdout + piped.stderr
