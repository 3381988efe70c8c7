"""Many processes, which start, crash and misbehave, and exporters that come and go."""

import concurrent.futures
import contextlib
import http.client
import os
import random
import re
import shutil
import signal
import struct
import subprocess
import threading
from pathlib import Path

import pytest

from harness import VKPULSE, Metrics, eventually, run, started
from servers import CALLS, SCRIPTED, scripted, serve

AVERAGE = "vkpulse_cpu_section_average_seconds"
REJECTED = "vkpulse_exporter_rejected_segments"
SELF = "vkpulse_cpu_section_self_seconds_total"


def counters(metrics):
    return {(s.name, *sorted(s.labels.items())): s.value for s in metrics.samples
            if "app" in s.labels and s.name.endswith(("_total", "_count", "_sum", "_bucket"))}


def fallen(before, after):
    return [series for series, value in before.items() if after.get(series, -1) < value]


def test_processes_are_summed_by_app_and_labels():
    labelled = {"VKPULSE_LABELS": "model=a,build=1"}
    with scripted("count", "s", 1), scripted("count", "s", 20), \
            scripted("count", "s", 300, env=labelled), \
            scripted("count", "s", 4000, env={"VKPULSE_LABELS": "build=1, model=a"}), \
            scripted("count", "s", 50000, env={"VKPULSE_APP": "other"}), serve() as server:
        metrics = server.metrics()
    assert [(s.labels, s.value) for s in metrics.select(CALLS)] == [
        ({"app": "other", "section": "s"}, 50000),
        ({"app": "scripted", "section": "s"}, 21),
        ({"app": "scripted", "build": "1", "model": "a", "section": "s"}, 4300)]
    assert [s.value for s in metrics.select("vkpulse_processes")] == [1, 2, 2]


def test_a_killed_process_keeps_its_counts_and_loses_its_gauges():
    with serve() as server, scripted("count", "s", 7) as program:
        before = server.metrics()
        assert before.sum("vkpulse_processes") == 1
        program.kill()
        program.wait()
        after = server.metrics()
    assert counters(after) == counters(before) and after.sum(CALLS) == 7
    assert not after.select(AVERAGE) and after.sum("vkpulse_processes") == 0


def test_a_thousand_processes_and_ten_killed_exporters_give_exact_totals(segments):
    ended = threading.Semaphore(0)

    def live(number):
        killed = number % 2
        try:
            run(SCRIPTED, "count", "all", 200, "count", f"part{number % 7}", number,
                *["begin", "open", "kill"] * killed, status=-signal.SIGKILL * killed)
        finally:
            ended.release()

    def watch(server, last):
        """Scrapes until the server is killed."""
        scrapes = 0
        while True:
            try:
                metrics = server.metrics()
            except (ConnectionError, http.client.HTTPException):
                return last, scrapes
            assert metrics.sum(REJECTED) == 0
            assert not fallen(last, counters(metrics))
            last, scrapes = counters(metrics), scrapes + 1

    last = {}
    with serve() as steady, concurrent.futures.ThreadPoolExecutor(4) as programs, \
            concurrent.futures.ThreadPoolExecutor(1) as watcher:
        lives = []
        for hundred in range(10):
            with serve() as doomed:
                watching = watcher.submit(watch, doomed, last)
                lives += [programs.submit(live, 100 * hundred + i + 1) for i in range(100)]
                for _ in range(90):
                    ended.acquire()
                eventually(lambda: doomed.metrics().sum("vkpulse_exporter_scrapes_total") > 3)
                doomed.process.kill()
                last, _ = watching.result()
        for life in lives:
            life.result()
        with serve() as fresh:
            final = fresh.metrics()
        assert counters(steady.metrics()) == counters(final)

    assert last and not fallen(last, counters(final))
    parts = {f"part{k}": sum(n for n in range(1, 1001) if n % 7 == k) for k in range(7)}
    assert {k: v for k, v in final.by("section", CALLS).items() if v} == {"all": 200_000, **parts}
    run(SCRIPTED, "count", "all", 1)
    assert len(list(segments.glob("*/*/*"))) <= 20


def test_with_no_exporter_dead_segments_do_not_pile_up(segments):
    run("sh", "-c", f"for i in $(seq 100); do {SCRIPTED} count s 3 kill; done; true")
    assert len(list(segments.glob("*/*/*"))) <= 20
    with serve() as server:
        assert server.metrics().sum(CALLS) == 300


def test_a_large_predecessor_is_folded_on_another_thread(segments):
    def faults_of_main_thread():
        with scripted("count", "s", 1) as program:
            stat = Path(f"/proc/{program.pid}/task/{program.pid}/stat").read_text()
            program.stdin.close()
            assert program.wait() == 0
        return int(stat.split()[9])

    alone = faults_of_main_thread()
    run(SCRIPTED, "names", "s", 15_000)
    # Its archive has over 2,000 pages, and whoever writes them takes a fault for each.
    assert faults_of_main_thread() < alone + 100
    assert sorted(file.suffix for file in segments.glob("*/*/*")) == ["", ".segment"]
    with serve() as server:
        assert server.metrics().sum(CALLS) == 15_002


def test_programs_in_other_pid_namespaces_are_told_apart():
    contained = ["unshare", "--map-current-user", "--pid", "--fork", "--kill-child", SCRIPTED]
    run(*contained, "count", "s", 1)
    with started(*contained, "count", "s", 20, "say", "ready", "wait", stdin=subprocess.PIPE,
                 stdout=subprocess.PIPE) as living, serve() as server:
        living.stdout.readline()
        run(*contained, "count", "s", 300)
        [app] = server.json("/profile.json")["apps"]
        living.stdin.close()
    assert {process["pid"] for process in app["processes"]} == {1}
    assert (app["running_processes"], app["cpu_sections"][0]["calls"]) == (1, 321)


def test_bad_files_are_skipped_and_counted(segments):
    with scripted("count", "good", 5), serve() as server:
        [segment] = segments.glob("*/*/*.segment")
        good = segment.read_bytes()

        def own(number):
            """The good segment, with another id."""
            return good[:16] + struct.pack("<Q", number) + good[24:]

        def path(number):
            return segment.with_name(f"{number:016x}.segment")

        path(1).symlink_to(segment)
        os.mkfifo(path(2))
        path(3).mkdir()
        path(4).touch()
        path(5).write_bytes(own(5)[:2000])
        path(6).write_bytes(b"\x7fELF" + bytes(9000))
        path(7).write_bytes(own(7)[:8] + struct.pack("<I", 99) + own(7)[12:])
        path(8).write_bytes(own(8).replace(b"good", b"go\nd"))
        shutil.copy(segment, path(9))
        metrics = server.metrics()
    assert metrics.by("section", CALLS) == {"good": 5}
    assert {reason: count for reason, count in metrics.by("reason", REJECTED).items() if count} == {
        "not_a_file": 3, "truncated": 2, "foreign": 1, "other_version": 1, "corrupt": 2}


def test_a_segment_that_changes_wildly_while_it_is_read_harms_no_other(segments):
    run(SCRIPTED, "names", "s", 2000, env={"VKPULSE_APP": "wild"})
    [segment] = segments.glob("*/*/*.segment")
    whole, stop, chance = segment.read_bytes(), threading.Event(), random.Random(1)

    def meddle():
        with open(segment, "r+b", buffering=0) as file:
            while not stop.is_set():
                file.truncate(chance.randrange(len(whole)) * chance.randrange(2))
                os.pwrite(file.fileno(), whole, 0)
                os.pwrite(file.fileno(), chance.randbytes(8), chance.randrange(2000, len(whole)))

    with scripted("count", "good", 5), serve() as server, \
            concurrent.futures.ThreadPoolExecutor(1) as meddler:
        meddling = meddler.submit(meddle)
        try:
            for _ in range(500):
                scrape = server.get("/metrics?collect[]=health")
                assert b'vkpulse_processes{app="scripted"} 1\n' in scrape
        finally:
            stop.set()
        meddling.result()


def test_names_that_breed_go_to_other_and_crowd_out_nothing(tmp_path):
    run(SCRIPTED, "begin", "frame", "names", "frame ", 3000, "end",
        "begin", "physics", "count", "solve", 2, "end")
    with serve("--max-series", 5000) as server, serve("--max-series", 10**6) as roomy:
        limited, whole = server.metrics(), roomy.get("/metrics").decode()
        assert len(server.json("/profile.json")["apps"][0]["cpu_sections"][0]["children"]) == 3000
    calls = limited.by("section", CALLS)
    assert calls["physics/solve"] == 2 and calls["frame/frame 0"] == 1
    assert sum(count for path, count in calls.items() if path.startswith("frame/")) == 3000
    assert limited.sum("vkpulse_exporter_limited_names", limit="app") == calls["frame/(other)"]
    assert len(limited.samples) <= 5000 and '(other)"' not in whole
    selves = Metrics("\n".join(line for line in whole.splitlines() if line.startswith(SELF)))
    assert abs(limited.sum(SELF) - selves.sum(SELF)) < 1e-12


def test_apps_past_the_limit_on_all_go_to_other_and_no_counter_falls():
    last = {}
    with serve("--max-total-series", 2000) as server:
        for number in range(12):
            run(SCRIPTED, "names", "s", 5 + number, env={"VKPULSE_APP": f"app{number % 9}"})
            metrics = server.metrics()
            assert len(metrics.samples) <= 2000 and not fallen(last, counters(metrics))
            last = counters(metrics)
    calls = metrics.by("app", CALLS)
    assert calls["app0"] == 5 + 14 and "app8" not in calls and calls["(other)"] > 0
    assert sum(calls.values()) == sum(range(5, 17))
    assert metrics.sum("vkpulse_exporter_limited_names", limit="total") > 0


@pytest.mark.parametrize("seed", range(2))
def test_in_a_random_history_two_exporters_agree_and_keep_both_limits(segments, seed):
    chance, limits = random.Random(seed), ("--max-series", 2000, "--max-total-series", 3000)

    def words():
        depth, count = chance.randrange(3), chance.randrange(1, 5)
        above = [word for _ in range(depth) for word in ("begin", chance.choice("ab12"))]
        inner = [chance.choice(["names", "count"]), chance.choice("abcdefgh"), count]
        return above + inner + ["end"] * depth

    last, waiting = {}, []
    with contextlib.ExitStack() as stack:
        steady = stack.enter_context(serve(*limits))
        for step in range(60):
            env = {"VKPULSE_APP": f"app{chance.randrange(1 + step // 12)}"}
            if waiting and chance.random() < 0.2:
                program = waiting.pop(chance.randrange(len(waiting)))
                program.kill() if chance.randrange(2) else program.stdin.close()
                program.wait()
            elif chance.random() < 0.25:
                waiting.append(stack.enter_context(scripted(
                    *words(), "say", "ready", "wait", *words(), env=env)))
            else:
                run(SCRIPTED, *words(), *words(), env=env)
            metrics = steady.metrics()
            assert len(metrics.samples) <= 3000 and not fallen(last, counters(metrics))
            last = counters(metrics)
            if step % 5 == 4:
                with serve(*limits) as fresh:
                    assert counters(fresh.metrics()) == last
    assert list(segments.glob("*/*/archive"))
    assert all(metrics.by("limit", "vkpulse_exporter_limited_names").values())


def test_folding_takes_no_series_away_however_high_the_limit():
    def sections():
        scrape = server.get("/metrics?collect[]=cpu").decode()
        return set(re.findall(rf'^{CALLS}.*section="(.*)"', scrape, re.MULTILINE))

    with serve("--max-series", 10**7) as server:
        with scripted("names", "a", 9000), scripted("names", "b", 9000):
            before = sections()
        run(SCRIPTED, "count", "a0", 1)
        assert len(before) > 16_000 and len(before - sections()) == 0


def test_a_restart_changes_nothing_after_apps_expire_past_the_limit_on_all(segments):
    def start(app, calls):
        before = set(segments.glob("*/*"))
        run(SCRIPTED, "names", "s", calls, env={"VKPULSE_APP": app})
        [folder] = set(segments.glob("*/*")) - before
        return folder

    folders = {app: start(app, 30) for app in ("old", "partly", "late", "later")}
    with serve("--max-total-series", 2500) as server:
        before = server.metrics()
        assert before.by("app", CALLS) == {"old": 30, "partly": 30, "(other)": 60}
        assert before.sum(CALLS, app="partly", section="(other)") > 0
        for app in ("old", "late"):
            shutil.rmtree(folders[app])
        start("new", 3)
        after = server.metrics()
    with serve("--max-total-series", 2500) as server:
        assert counters(server.metrics()) == counters(after)
    assert after.sum(CALLS) == 30 + 30 + 3
    assert after.by("section", CALLS, app="partly") == {f"s{i}": 1 for i in range(30)}
    assert after.sum("vkpulse_exporter_limited_names", limit="total") > 0
    reset = fallen(counters(before), counters(after))
    assert all({("app", "old"), ("app", "(other)"), ("section", "(other)")} & set(s) for s in reset)


def test_the_exporters_own_numbers_are_true():
    run(VKPULSE, "run", "--no-serve", SCRIPTED, "frames", 1)
    with serve() as server:
        first, second = server.metrics(), server.metrics()
        started_at = os.stat(f"/proc/{server.process.pid}").st_mtime
    assert [m.sum("vkpulse_exporter_scrapes_total") for m in (first, second)] == [0, 1]
    assert second.sum("vkpulse_exporter_series") == len(first.samples)
    assert second.sum("vkpulse_exporter_scrape_duration_seconds") > 0
    assert first.sum("process_cpu_seconds_total") < second.sum("process_cpu_seconds_total")
    assert first.sum("process_start_time_seconds") == second.sum("process_start_time_seconds")
    assert -180 < first.sum("process_start_time_seconds") - started_at < 1
    resident = first.sum("process_resident_memory_bytes")
    assert 1e6 < resident < first.sum("process_virtual_memory_bytes")
    assert 4 < first.sum("process_open_fds") < 20 < first.sum("process_max_fds")
