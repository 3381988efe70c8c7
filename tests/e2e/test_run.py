"""`vkpulse run`: the program runs as it would without us, and the reports hold only its numbers."""

import csv
import json
import os
import pty
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from harness import CURRENT_LAVAPIPE, PATIENCE_SECONDS, PREFIX, ROOT, VKPULSE, Metrics, run, started
from servers import CALLS, SCRIPTED, announced, scripted, serve

RUN = [VKPULSE, "run", "--no-serve"]
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


def calls(report):
    return Metrics(report.read_text()).by("section", CALLS)


def test_every_kind_of_report_has_the_programs_numbers(tmp_path):
    reports = [f"--report={tmp_path}/r.{ending}" for ending in ("json", "prom", "txt", "csv")]
    run(*RUN, *reports, "--app", "game", "--", SCRIPTED, "begin", "a", "count", "b", 1234, "end")

    metrics = Metrics((tmp_path / "r.prom").read_text())
    assert metrics.by("section", CALLS, app="game") == {"a": 1, "a/b": 1234}
    assert metrics.sum("vkpulse_cpu_section_average_seconds", section="a") > 0
    [app] = json.loads((tmp_path / "r.json").read_text())["apps"]
    assert app["cpu_sections"][0]["children"][0]["calls"] == 1234
    assert "1234" in (tmp_path / "r.txt").read_text().replace(",", "")
    assert any("1234" in row for row in csv.reader((tmp_path / "r.csv").read_text().splitlines()))


def test_a_report_holds_the_programs_children_and_nothing_else(tmp_path):
    report = tmp_path / "r.prom"
    run(SCRIPTED, "count", "earlier", 1)
    children = f"for i in 1 2 3; do {SCRIPTED} count own 5; done"
    with scripted("count", "beside", 1), serve() as server:
        run(*RUN, "--report", report, "--", "sh", "-c", children)
        assert calls(report) == {"own": 15}
        assert server.metrics().by("section", CALLS) == {"earlier": 1, "beside": 1, "own": 15}


def test_a_long_run_keeps_few_files_and_reports_every_child(tmp_path, segments):
    run(SCRIPTED, "count", "earlier", 1)
    children = (f"for i in $(seq 200); do {SCRIPTED} count own 5; done; "
                f"find {segments} -type f | wc -l")
    files = run(*RUN, "--report", tmp_path / "r.prom", "--", "sh", "-c", children).stdout
    assert calls(tmp_path / "r.prom") == {"own": 1000} and int(files) < 40


def test_it_says_when_there_are_too_many_segments_to_report_on(segments):
    app = segments / str(os.geteuid()) / f"{1:016x}"
    app.mkdir(parents=True, mode=0o700)
    for number in range(16_384 + 3):
        (app / f"{number + 1:016x}.segment").touch()
    assert "3 segments were too many" in run(*RUN, "--", "true").stderr


def test_nested_runs_both_report(tmp_path):
    outer, inner = tmp_path / "outer.prom", tmp_path / "inner.prom"
    script = f"{SCRIPTED} count a 1; {VKPULSE} run --no-serve --report {inner} {SCRIPTED} count b 2"
    run(*RUN, "--report", outer, "--", "sh", "-c", script)
    assert (calls(outer), calls(inner)) == ({"a": 1, "b": 2}, {"b": 2})


def test_a_relative_folder_survives_a_change_of_directory(tmp_path):
    run(*RUN, "--report", "r.prom", "--", "sh", "-c", f"cd / && {SCRIPTED} count a 3",
        env={"VKPULSE_DIR": "relative"}, cwd=tmp_path)
    assert calls(tmp_path / "r.prom") == {"a": 3}


def test_it_serves_while_the_program_runs():
    with started(VKPULSE, "run", "--listen", "127.0.0.1:0", "--", SCRIPTED, "count", "a", 7, "say",
                 "ready", "wait", **PIPES) as process:
        server = announced(process)
        process.stdout.readline()
        assert server.metrics().sum(CALLS) == 7


def test_streams_and_status_are_the_programs():
    result = run(*RUN, "--", "sh", "-c", "cat; echo err >&2; exit 42", input="text", status=42)
    assert result.stdout == "text" and "err\n" in result.stderr


def test_the_folder_in_the_library_path_goes_and_nobody_else_can_make_it_again(tmp_path):
    said = run(*RUN, "printenv", "LD_LIBRARY_PATH", env={"LD_LIBRARY_PATH": "/kept"}).stdout
    folder, kept = map(Path, said.strip().split(":"))
    assert kept == Path("/kept") and not folder.exists()
    assert folder.parents[1] == tmp_path and folder.parent.stat().st_mode & 0o777 == 0o700


def test_the_program_inherits_our_signals_and_descriptors_and_no_others():
    def set_up():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
    for program in (["grep", "^Sig[BI]", "/proc/self/status"], ["ls", "/proc/self/fd"]):
        measured = run(VKPULSE, "run", "--listen", "127.0.0.1:0", *program, preexec_fn=set_up)
        assert measured.stdout == run(*program, preexec_fn=set_up).stdout


def test_a_killed_program_is_reported_and_its_signal_passed_on(tmp_path):
    run(*RUN, "--report", tmp_path / "r.prom", SCRIPTED, "count", "a", 9, "kill",
        status=-signal.SIGKILL)
    assert calls(tmp_path / "r.prom") == {"a": 9}


def test_a_signal_to_run_reaches_the_program(tmp_path):
    with started(*RUN, "--report", tmp_path / "r.prom", SCRIPTED, "count", "a", 2, "say", "ready",
                 "wait", **PIPES) as process:
        process.stdout.readline()
        process.terminate()
        assert process.wait(PATIENCE_SECONDS) == -signal.SIGTERM
    assert calls(tmp_path / "r.prom") == {"a": 2}


def test_reports_are_written_after_ctrl_c_in_a_terminal(tmp_path):
    keyboard, terminal = pty.openpty()
    with started("setsid", "--ctty", *RUN, "--report", tmp_path / "r.prom", SCRIPTED, "count", "a",
                 4, "say", "ready", "wait", stdin=terminal, stdout=subprocess.PIPE,
                 preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        process.stdout.readline()
        os.write(keyboard, b"\x03")
        assert process.wait(PATIENCE_SECONDS) == -signal.SIGINT
    os.close(keyboard)
    os.close(terminal)
    assert calls(tmp_path / "r.prom") == {"a": 4}


def test_a_port_in_use_is_named_and_the_program_still_runs(tmp_path):
    with serve() as taken:
        message = f"cannot listen on {taken.address}: Address already in use"
        assert message in run(VKPULSE, "serve", "--listen", taken.address, status=1).stderr
        result = run(VKPULSE, "run", "--listen", taken.address, "--report", tmp_path / "r.prom",
                     SCRIPTED, "count", "a", 1)
    assert message in result.stderr
    assert calls(tmp_path / "r.prom") == {"a": 1}


def test_a_missing_program_is_named_and_an_old_report_is_kept(tmp_path):
    report = tmp_path / "r.txt"
    report.write_text("old")
    result = run(*RUN, "--report", report, "--", "no-such-program", status=127)
    assert "cannot run no-such-program: No such file or directory" in result.stderr
    assert "Permission denied" in run(*RUN, report, status=126).stderr
    assert report.read_text() == "old"


@pytest.mark.parametrize("words, cause", [
    (["run", "--frobnicate", "--", "true"], "unknown flag `--frobnicate`"),
    (["serve", "--frobnicate"], "unknown flag `--frobnicate`"),
    (["frobnicate"], "unknown command `frobnicate`"),
    (["run"], "no program"),
    (["run", "--report"], "`--report` needs a value"),
    (["run", "--report", "r.xml", "true"], "`r.xml` must end in one of: .prom .json"),
    (["run", "--detail", "dra", "true"], "--detail takes submit|pass|draw, not `dra`"),
    (["run", "--shaders", "all", "true"], "--shaders takes"),
    (["run", "--no-serve", "--listen", "127.0.0.1:0", "true"], "contradict"),
    (["serve", "--listen", "127.0.0.1:65536"], "--listen takes HOST:PORT"),
    (["serve", "--listen", "10464"], "--listen takes HOST:PORT"),
    (["serve", "--max-series", "-5"], "--max-series takes a whole number"),
    (["serve", "extra"], "not `extra`"),
])
def test_a_wrong_command_line_is_explained(words, cause):
    assert cause in run(VKPULSE, *words, status=2).stderr


def test_an_unusable_folder_is_named_and_the_program_is_still_measured(tmp_path):
    (tmp_path / "file").touch()
    folder = str(tmp_path / "file/segments")
    message = f"cannot use the segment folder {folder}: Not a directory"
    assert message in run(VKPULSE, "serve", "--listen", "127.0.0.1:0", "--dir", folder,
                          status=1).stderr
    result = run(*RUN, "--report", tmp_path / "r.prom", SCRIPTED, "count", "a", 1,
                 env={"VKPULSE_DIR": folder})
    assert message in result.stderr
    assert calls(tmp_path / "r.prom") == {"a": 1}


def test_a_machine_with_no_driver_is_told_so_and_the_program_still_runs(tmp_path):
    result = run(*RUN, "echo", "ran", env={"VK_ICD_FILENAMES": str(tmp_path / "none.json")})
    assert result.stdout == "ran\n" and "no Vulkan driver" in result.stderr
    assert "no Vulkan driver" not in run(*RUN, "true").stderr


def test_a_run_that_measured_nothing_says_so_unless_it_is_quiet():
    assert "nothing was measured" in run(*RUN, "true").stderr
    assert not run(*RUN, "--quiet", "true").stderr
    turned_off = run(*RUN, SCRIPTED, "count", "s", 1, env={"VKPULSE_DISABLE": "1"})
    assert "nothing was measured: no process recorded" in turned_off.stderr


def test_a_report_that_cannot_be_written_fails_the_run_but_not_the_other_reports(tmp_path):
    result = run(*RUN, "--report", tmp_path / "missing/r.json", "--report", tmp_path / "r.prom",
                 SCRIPTED, "count", "a", 1, status=1)
    assert f"cannot write the report {tmp_path}/missing/r.json: No such file" in result.stderr
    assert calls(tmp_path / "r.prom") == {"a": 1}


@pytest.mark.parametrize("loader", [
    pytest.param({}, id="debian"),
    pytest.param(CURRENT_LAVAPIPE, id="current", marks=pytest.mark.extra)])
def test_only_runs_layer_measures_and_it_stands_above_the_users(tmp_path, display, loader):
    other = tmp_path / "other"
    shutil.copytree(PREFIX, other, symlinks=True)
    env = {**loader, "XDG_DATA_DIRS": f"{other}/share:/usr/share", "VK_LOADER_DEBUG": "layer",
           "VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation", "VKPULSE": "1"}
    program = ["env", "VKPULSE=1", "vkcube", "--c", 5]

    def layers_from_the_driver_up(*command):
        said = run(*command, env=env).stderr
        inserted = re.findall(r'Insert instance layer "?(VK_LAYER_[A-Z]+_[a-z]+)', said)
        return list(dict.fromkeys(inserted))
    assert "VK_LAYER_VKPULSE_profiler" in layers_from_the_driver_up(*program)
    layers = layers_from_the_driver_up(*RUN, *RUN, "--report", tmp_path / "r.prom", *program)
    assert layers[0] == "VK_LAYER_KHRONOS_validation" and layers[-1] == "VK_LAYER_VKPULSE_run"
    assert "VK_LAYER_VKPULSE_profiler" not in layers
    assert Metrics((tmp_path / "r.prom").read_text()).sum(
        "vkpulse_vulkan_commands_total", command="present") == 5


def test_a_program_that_links_another_libvkpulse_gets_runs_copy(tmp_path):
    ours = tmp_path / "a folder: with odd characters"
    shutil.copytree(PREFIX, ours, symlinks=True)
    run("cc", "-D_GNU_SOURCE", ROOT / "tests/programs/exporter/scripted.c", f"-I{PREFIX}/include",
        f"-L{PREFIX}/lib", f"-Wl,-rpath,{PREFIX}/lib", "-lvkpulse", "-o", tmp_path / "linked")
    library = "lib/libvkpulse.so.0"
    assert run(tmp_path / "linked", "library").stdout == f"{(PREFIX / library).resolve()}\n"
    result = run(ours / "bin/vkpulse", *RUN[1:], "--quiet", tmp_path / "linked", "library")
    assert (result.stdout, result.stderr) == (f"{(ours / library).resolve()}\n", "")


def test_the_default_address_is_loopback_and_run_moves_aside_when_it_is_taken():
    # In a network of its own, where the default port is sure to be free.
    said = run("unshare", "--map-root-user", "--net", "sh", "-c",
               'ip link set lo up && "$0" run "$0" run true', VKPULSE).stderr
    outer, inner = re.findall(r"^listening on http://127\.0\.0\.1:(\d+)$", said, re.MULTILINE)
    assert outer == "10464" != inner
