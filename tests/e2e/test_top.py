"""`vkpulse top`, in a real terminal and in a pipe."""

import os
import re
import shlex
import signal

import pytest

from harness import VKPULSE, eventually, run
from profiles import PARTICLES
from servers import scripted, serve

WORK = ["begin", "world", "count", "zebra", 30, "count", "ant", 2, "end", "count", "menu", 9]


class Terminal:
    """A tmux of its own, in which a shell runs `top` and then tells what it left behind."""

    def __init__(self, folder):
        self.folder = folder

    def tmux(self, *words, **options):
        return run("tmux", "-u", "-f", "/dev/null", "-S", self.folder / "tmux", *words,
                   env={"LC_ALL": "C.UTF-8"}, **options).stdout

    def start(self, *flags):
        top = shlex.join(map(str, [VKPULSE, "top", "--interval", 0.1, *flags]))
        (self.folder / "script").write_text(f"""
            trap : INT; echo earlier text; before=$(stty -g)
            sh -c 'echo $$ >{self.folder}/pid; exec "$@"' - {top}
            echo "status $? $([ "$before" = "$(stty -g)" ] && echo restored)"; read -r line""")
        self.tmux("new-session", "-d", "-x", 100, "-y", 24, "sh", self.folder / "script")
        self.wait_for("q quit")

    def screen(self, *flags):
        return self.tmux("capture-pane", "-p", *flags)

    def wait_for(self, pattern):
        try:
            return eventually(lambda: re.search(pattern, self.screen(), re.M))
        except AssertionError:
            raise AssertionError(f"no {pattern} in\n{self.screen()}") from None

    def wait_for_rows(self, *names):
        """These must be all the rows below `CPU sections`."""
        self.wait_for("CPU sections\n" + "".join(rf".* {re.escape(n)}\n" for n in names) + "\n")

    def press(self, *keys):
        self.tmux("send-keys", *keys)


@pytest.fixture
def terminal(tmp_path):
    opened = Terminal(tmp_path)
    yield opened
    opened.tmux("kill-server", status=None)


def test_rows_sort_fold_and_are_searched(terminal):
    with scripted(*WORK):
        terminal.start("--sort", "calls")
        terminal.press("c")
        terminal.wait_for_rows("menu", "- world", "zebra", "ant")
        terminal.press("S", "S", "S")
        terminal.wait_for("tree by name")
        terminal.wait_for_rows("menu", "- world", "ant", "zebra")
        terminal.press("End", "Left", "Left")
        terminal.wait_for_rows("menu", "+ world")
        terminal.press("/", "Z", "e", "q", "BSpace", "Enter")
        terminal.wait_for_rows("- world", "zebra")
        terminal.press("Escape")
        terminal.wait_for_rows("menu", "+ world")
        terminal.press("Right")
        terminal.wait_for_rows("menu", "- world", "ant", "zebra")
        terminal.press("f")
        terminal.wait_for_rows("ant", "menu", "world", "zebra")


def test_it_follows_programs_as_they_come_work_and_end(terminal):
    terminal.start()
    terminal.wait_for("No program has been measured")
    with scripted("count", "step", 5, "say", "ready", "wait", "count", "step", 6) as program:
        terminal.wait_for(r"^( +-)+ +step$")
        terminal.press("c")
        terminal.wait_for(r"% +5 .* step$")
        program.stdin.write("\n")
        program.stdin.flush()
        terminal.wait_for(r"% +11 .* step$")
    terminal.press("c")
    terminal.wait_for("scripted: ended")


def test_it_survives_resizes_and_scrolls_and_cuts_long_names(terminal):
    with scripted("names", "s", 60, "count", "\x1b[2J" + "\u65e5" * 60, 1):
        terminal.start("--sort", "name")
        terminal.wait_for("p99 +max +name")
        for width, height in ((1, 1), (200, 70), (3, 2), (70, 10)):
            terminal.tmux("resize-window", "-x", width, "-y", height)
        terminal.wait_for(r"\A.*\n.* mean +name\n.*\n.*\n"
                          r".*\\x1b\[2J\u65e5+ ?\n.* s0\n(.*\n){3}q quit")
        terminal.press("End")
        terminal.wait_for(r" s59\nq quit")


@pytest.mark.parametrize("ending, status", [("q", 0), ("C-c", 130), (signal.SIGTERM, 143)])
def test_however_it_ends_the_terminal_is_restored(terminal, ending, status):
    terminal.start()
    if isinstance(ending, str):
        terminal.press(ending)
    else:
        os.kill(int((terminal.folder / "pid").read_text()), ending)
    terminal.wait_for(f"status {status} restored")
    assert "earlier text" in terminal.screen() and "q quit" not in terminal.screen()
    assert terminal.tmux("display", "-p", "#{alternate_on} #{cursor_flag}") == "0 1\n"


@pytest.mark.parametrize("no_color", ["", "1"])
def test_it_shows_an_exporter_and_says_when_that_has_gone(terminal, monkeypatch, no_color):
    monkeypatch.setenv("NO_COLOR", no_color)
    with scripted(*WORK), serve() as server:
        terminal.start(server.url)
        terminal.wait_for("zebra")
        assert ("\x1b[36m" in terminal.screen("-e")) == (not no_color)
        server.process.send_signal(signal.SIGTERM)
        terminal.wait_for("zebra(.*\n)+not current: http.* cannot be fetched")
        terminal.press("q")
        terminal.wait_for("status 0")


def test_piped_it_prints_the_totals_and_then_each_interval():
    run(VKPULSE, "run", "--no-serve", "--", PARTICLES, 2)
    text = run(VKPULSE, "top").stdout
    assert text.count("particles: ") == 1 and "\x1b" not in text
    assert re.search(r"CPU sections\n(.*\n)+ +GPU sections on .*\n(.*\n)+ +Pipelines on ", text)
    with scripted(*WORK):
        text = run(VKPULSE, "top", "--app", "scripted", "--count", 2, "--interval", 0.1).stdout
    assert (text.count("scripted: "), text.count("zebra"), text.count("particles")) == (2, 1, 0)


@pytest.mark.parametrize("words, said", [
    (["p.json"], "`vkpulse report` shows a file"),
    (["--interval", "0"], "--interval takes seconds"),
    (["--dir", "/absent/folder"], "cannot use the segment folder /absent/folder")])
def test_misuse_names_the_cause(words, said):
    assert said in run(VKPULSE, "top", *words, status=2).stderr
