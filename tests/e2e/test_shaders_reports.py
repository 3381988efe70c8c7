"""Reports that keep themselves up to date: --report-every, and vkp_report_every in a program."""

import contextlib
import json
import os
import subprocess

import pytest

from harness import BUILT, VKPULSE, eventually, run, started
from servers import SCRIPTED, scripted, serve

REPORT_EVERY = BUILT / "tests/programs/spirv/report_every"
RUN = [VKPULSE, "run", "--no-serve", "--quiet"]
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}

# Far longer than the harness waits for anything.
NEVER = "86400"


def text_of(path):
    with contextlib.suppress(FileNotFoundError):
        return path.read_text()
    return ""


def await_rewrites(path, count):
    """Waits for a file to be replaced so often, while each old one stays as it was."""
    for _ in range(count):
        with open(path) as old:
            before = old.read()
            eventually(lambda: os.fstat(old.fileno()).st_nlink == 0)
            old.seek(0)
            assert before == old.read() != ""


def tell(program, line):
    print(line, file=program.stdin, flush=True)
    assert program.stdout.readline() == f"{line}\n"


def test_run_replaces_its_reports_while_the_program_runs(tmp_path):
    reports = [tmp_path / "r.json", tmp_path / "r.txt"]
    with started(*RUN, "--report-every", "0.1", *(f"--report={path}" for path in reports),
                 SCRIPTED, "count", "early", 7, "wait", **PIPES):
        eventually(lambda: all("early" in text_of(path) for path in reports))
        await_rewrites(reports[0], 2)
        assert json.loads(reports[0].read_text())["apps"][0]["cpu_sections"][0]["calls"] == 7


def test_serve_replaces_its_reports_and_tells_of_a_failure_once(tmp_path):
    report, astray = tmp_path / "r.prom", tmp_path / "absent/r.txt"
    with serve("--report-every", "0.1", "--report", report, "--report", astray) as server:
        with scripted("count", "served", 3):
            eventually(lambda: "served" in text_of(report))
        await_rewrites(report, 3)
        astray.parent.mkdir()
        eventually(astray.exists)
        server.process.terminate()
        assert server.process.stderr.read().count("cannot write the report") == 1


def test_the_period_delays_no_shutdown_and_the_last_report_is_written(tmp_path):
    run(*RUN, "--report-every", NEVER, "--report", tmp_path / "run.txt",
        SCRIPTED, "count", "last", 1)
    with serve("--report-every", NEVER, "--report", tmp_path / "serve.txt") as server:
        pass
    assert server.process.returncode == 0
    assert "last" in text_of(tmp_path / "run.txt") and "last" in text_of(tmp_path / "serve.txt")


@pytest.mark.parametrize("command", [["run"], ["serve", "--listen", "127.0.0.1:0"]])
@pytest.mark.parametrize("flags, message", [
    (["--report-every", "1"], "needs a --report"),
    (["--report", "r.txt", "--report-every", "0"], "--report-every takes seconds")])
def test_a_period_that_cannot_work_is_refused(command, flags, message):
    program = ["true"] if command == ["run"] else []
    assert message in run(VKPULSE, *command, *flags, *program, status=2).stderr


def test_a_program_keeps_its_own_report_up_to_date_until_it_says_stop(tmp_path):
    first, clock = tmp_path / "first.txt", tmp_path / "clock.txt"
    with started(REPORT_EVERY, first.name, "0.1", cwd=tmp_path, **PIPES) as program, \
            started(REPORT_EVERY, clock, "0.1", **PIPES):
        tell(program, "physics")
        eventually(lambda: "physics" in text_of(first))
        await_rewrites(first, 1)
        tell(program, "stop")
        eventually(clock.exists)
        await_rewrites(clock, 3)
        assert "stop" not in first.read_text()


def test_a_program_exits_without_waiting_for_its_next_report(tmp_path):
    run(REPORT_EVERY, tmp_path / "r.txt", NEVER, input="physics\n")
    assert "calls" in text_of(tmp_path / "r.txt")


def test_a_program_learns_at_once_that_its_report_cannot_be_written(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for path, seconds, message in [("absent/r.txt", 1, "No such file"), ("pipe", 1, "Invalid"),
                                   ("r.txt", 0, "Invalid"), ("r.txt", "nan", "Invalid")]:
        assert message in run(REPORT_EVERY, tmp_path / path, seconds, status=1).stderr
