"""vkp_serve(): a program's own port."""

import contextlib
import socket
import subprocess

import pytest

from harness import PATIENCE_SECONDS, PREFIX, ROOT, eventually, run, started
from servers import CALLS, Server, scripted, serve

SOURCE = ROOT / "tests/programs/exporter/serving.c"


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("serving") / "serving"
    flags = run("pkg-config", "--cflags", "--libs", "vkpulse-serve",
                env={"PKG_CONFIG_PATH": str(PREFIX / "lib/pkgconfig")}).stdout.split()
    run("cc", "-Wall", "-Werror", SOURCE, "-o", path, *flags)
    return path


def ask(process, letter=""):
    process.stdin.write(letter)
    process.stdin.flush()
    return process.stdout.readline().strip()


@contextlib.contextmanager
def serving(program, stderr=None, **env):
    with started(program, "127.0.0.1:0", stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                 stderr=stderr, env={"LC_ALL": "C", **env}) as process:
        yield Server(f"http://127.0.0.1:{ask(process)}", process)


def test_it_serves_its_own_numbers_alone_and_needs_no_folder(program):
    with scripted("count", "other", 1, env={"VKPULSE_APP": "serving"}), serving(program) as server:
        assert server.metrics().by("section", CALLS, app="serving") == {"parent": 3}
        assert ask(server.process, "a") == "already"
    with serving(program, VKPULSE_DIR="/dev/null/none") as server:
        assert server.json("/profile.json")["apps"][0]["cpu_sections"][0]["calls"] == 3


@pytest.mark.parametrize("kernel", [{}, {"OLD_KERNEL": "1"}])
def test_the_parent_serves_on_after_a_fork_and_the_child_holds_no_port(program, kernel):
    with serving(program, **kernel) as parent:
        assert ask(parent.process, "b") == "0"
        with socket.create_connection((parent.host, parent.port), PATIENCE_SECONDS) as earlier:
            parent.get("/-/healthy")
            child = Server(f"http://127.0.0.1:{ask(parent.process, 'f')}")
            assert parent.metrics().by("section", CALLS) == {"parent": 3}
            assert ask(parent.process, "s") == "stopped"
            assert earlier.recv(1) == b""
        with serve(listen=parent.address):
            assert child.metrics().by("section", CALLS) == {"child": 5}


def test_a_failure_is_explained_and_the_program_runs_on(program):
    with serve() as taken:
        result = run(program, taken.address, input="", env={"LC_ALL": "C"})
    assert result.stdout == "-1\n"
    assert result.stderr == f"vkpulse: cannot listen on {taken.address}: Address already in use\n"


def test_a_program_may_close_and_reuse_every_descriptor_and_is_still_served(program):
    with serving(program, stderr=subprocess.PIPE) as server:
        with socket.create_connection((server.host, server.port), PATIENCE_SECONDS) as earlier:
            server.get("/-/healthy")
            assert ask(server.process, "c") == "replaced"
            assert server.process.stderr.read() == f"listening on {server.url}\n"
            earlier.sendall(b"GET /-/healthy HTTP/1.0\r\n\r\n")
            assert earlier.recv(12, socket.MSG_WAITALL) == b"HTTP/1.1 200"
        metrics = server.metrics()
        assert metrics.by("section", CALLS) == {"parent": 3}
        assert metrics.sum("process_open_fds") == 2 + 32
        assert [ask(server.process, letter) for letter in "bsi"] == ["0", "stopped", "32"]
        with serve(listen=server.address):
            server.process.stdin.close()
            assert server.process.wait(PATIENCE_SECONDS) == 0


@pytest.mark.parametrize("start", [{}, {"VKPULSE_DIR": "/dev/null/none"}])
def test_a_scrape_before_the_first_section_leaves_the_segment_able_to_grow(program, start):
    with serving(program, SERVE_FIRST="1", **start) as server:
        server.metrics()
        assert ask(server.process, "m") == "counted"
        assert server.metrics().sum(CALLS) == 500


def test_on_an_old_kernel_a_program_that_closes_the_servers_descriptors_exits_cleanly(program):
    said = run(program, "127.0.0.1:0", input="c", env={"LC_ALL": "C", "OLD_KERNEL": "1"}).stdout
    assert said.endswith("\nreplaced\n")


def test_a_signal_handler_may_exit_while_the_server_starts(program):
    with started(program, "127.0.0.1:0", stdin=subprocess.PIPE,
                 env={"LC_ALL": "C", "INTERRUPT": "1"}) as process:
        assert process.wait(PATIENCE_SECONDS) == 7


def test_turned_off_it_opens_no_port_and_needs_no_library(program, tmp_path):
    env = {"LC_ALL": "C"}
    disabled = {**env, "VKPULSE_DISABLE": "1"}
    assert run(program, "127.0.0.1:0", input="", env=disabled).stdout == "0\n"
    run("cc", "-Wall", "-Werror", "-DVKP_DISABLE", f"-I{PREFIX}/include", SOURCE,
        "-o", tmp_path / "off")
    assert run(tmp_path / "off", "127.0.0.1:0", input="", env=env).stdout == "0\n"


def test_a_locale_with_a_decimal_comma_changes_no_format(program, tmp_path):
    run("localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "de_DE")
    german = {"LOCPATH": str(tmp_path), "LC_ALL": "de_DE"}
    assert run("printf", "%.1f", "1", env=german).stdout == "1,0"

    def shows_a_fraction():
        with serving(program, **german) as server:
            averages = server.metrics().select("vkpulse_cpu_section_average_seconds")
            [section] = server.json("/profile.json")["apps"][0]["cpu_sections"]
        window = section.get("window", {})
        if not averages or "frames" not in window:
            return False
        assert 0 < averages[0].value < PATIENCE_SECONDS
        assert window["ns_per_frame"] == window["total_ns"] / window["frames"]
        return window["ns_per_frame"] % 1
    eventually(shows_a_fraction)
