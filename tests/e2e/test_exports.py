"""Our files in other people's tools: pprof, speedscope, a CSV reader; and traces."""

import base64
import collections
import csv
import io
import json
import re
import select
import socket
from types import SimpleNamespace

import pytest

from browser import chromium
from harness import PATIENCE_SECONDS, VKPULSE, eventually, run
from npm import installed
from profiles import MS, PARTICLES, app, by_path, node, saved, write
from servers import SCRIPTED, scripted, serve

RUN = [VKPULSE, "run", "--no-serve"]


@pytest.fixture
def real(tmp_path):
    """One run's reports, and the self times of its sections by path, from the JSON."""
    endings = "json csv folded pb.gz trace.json".split()
    run(*RUN, *(f"--report={tmp_path}/p.{ending}" for ending in endings), "--", PARTICLES, 5)
    [particles] = saved(tmp_path / "p.json")["apps"]
    cpu, gpu = ({path: item["self_ns"] for path, item in by_path(particles[key]).items()
                 if item.get("self_ns")} for key in ("cpu_sections", "gpu_sections"))
    assert len(cpu) > 5 and len(gpu) > 3
    return SimpleNamespace(folder=tmp_path, app=particles, cpu=cpu, gpu=gpu)


def pprof(source, kind, folder):
    """The values of one sample type by stack, outermost name first."""
    text = run("go", "tool", "pprof", "-traces", "-unit=ns", "-symbolize=none",
               f"-sample_index={kind}", source,
               env={"PPROF_TMPDIR": str(folder), "HOME": str(folder)}).stdout
    samples = re.findall(r"^ *(\d+)(?:ns)?   (.*(?:\n {13}.*)*)", text, re.M)
    return {tuple(name.strip() for name in reversed(stack.splitlines())): int(value)
            for value, stack in samples if int(value)}


def folded(text):
    return {tuple(stack.split(";")): int(value)
            for stack, value in (line.rsplit(" ", 1) for line in text.splitlines())}


def test_pprof_folded_stacks_and_csv_hold_the_times_of_the_json(real):
    for kind, times in (("cpu", real.cpu), ("gpu", real.gpu)):
        assert pprof(real.folder / "p.pb.gz", kind, real.folder) == {
            ("particles", *path): ns for path, ns in times.items()}
    assert folded((real.folder / "p.folded").read_text()) == {
        **{("particles", "CPU", *path): ns for path, ns in real.cpu.items()},
        **{("particles", f"GPU {path[0]}", *path[1:]): ns for path, ns in real.gpu.items()}}
    with open(real.folder / "p.csv", newline="") as file:
        rows = list(csv.DictReader(file, strict=True))
    assert sum(int(row["self_ns"]) for row in rows) == sum(real.cpu.values())
    assert sum(int(row["gpu_self_ns"]) for row in rows) == sum(real.gpu.values())


def in_speedscope(page, path):
    """What speedscope exports after it has opened a file."""
    page.driver.get("about:blank")
    index = installed() / "speedscope/dist/release/index.html"
    page.driver.get(f"{index.as_uri()}#localProfilePath=dev/null")
    eventually(lambda: page.script("return Boolean(window.speedscope)"))
    page.script("URL.createObjectURL = blob => (blob.text().then(t => window.saved = t), '#');"
                "HTMLAnchorElement.prototype.click = () => {};"
                "speedscope.loadFileFromBase64(...arguments)",
                path.name, base64.b64encode(path.read_bytes()).decode())
    return json.loads(eventually(lambda: page.script(
        "window.dispatchEvent(new KeyboardEvent('keydown', {key: 's', ctrlKey: true}));"
        "return window.saved")))


@pytest.mark.extra
def test_speedscope_opens_our_files_with_the_totals_of_the_json(real):
    cpu_ns, gpu_ns = sum(real.cpu.values()), sum(real.gpu.values())
    with chromium() as page:
        for name, total in (("p.pb.gz", cpu_ns), ("p.folded", cpu_ns + gpu_ns)):
            [profile] = in_speedscope(page, real.folder / name)["profiles"]
            assert profile["endValue"] - profile["startValue"] == total
        trace = in_speedscope(page, real.folder / "p.trace.json")
    assert {"frame", "physics", "scene"} <= {frame["name"] for frame in trace["shared"]["frames"]}


def test_names_cannot_add_stack_frames_counts_or_formulas(tmp_path):
    names = ["a;b", "pass 2", "=1+1", "@SUM(A1)", 'x",y']
    path = write(tmp_path / "p.json", app("#g;ame", cpu_sections=[node(n, [MS]) for n in names]))
    text = run(VKPULSE, "report", path, "--format", "folded").stdout
    assert folded(text) == {("\\x23g\\x3bame", "CPU", name): MS
                            for name in ["a\\x3bb", "pass\xa02", *names[2:]]}
    rows = csv.DictReader(io.StringIO(run(VKPULSE, "report", path, "--format", "csv").stdout))
    assert [row["name"] for row in rows] == ["a;b", "pass 2", "'=1+1", "'@SUM(A1)", 'x",y']
    run(VKPULSE, "report", path, "--output", tmp_path / "p.pb.gz")
    assert pprof(tmp_path / "p.pb.gz", "calls", tmp_path) == {("#g;ame", n): 1 for n in names}


def test_seconds_gives_only_what_happened_meanwhile(tmp_path):
    with scripted("count", "before", 5, "say", "ready", "forever", "busy"), serve() as server:
        url = f"{server.url}/profile.pb.gz"
        during = eventually(lambda: pprof(f"{url}?seconds=1", "calls", tmp_path))
        total = pprof(url, "calls", tmp_path)
    assert list(during) == [("scripted", "busy")]
    assert total["scripted", "before"] == 5
    assert total["scripted", "busy"] > during["scripted", "busy"]


def test_waiting_requests_are_bounded_and_hold_up_neither_scrapes_nor_the_end():
    with serve() as server:
        clients = [socket.create_connection((server.host, server.port), PATIENCE_SECONDS)
                   for _ in range(9)]
        for client in clients:
            client.sendall(b"GET /profile.pb.gz?seconds=300 HTTP/1.1\r\nHost: localhost\r\n\r\n")
        [refused], _, _ = select.select(clients, [], [], PATIENCE_SECONDS)
        assert refused.recv(12) == b"HTTP/1.1 429"
        assert server.metrics().select("vkpulse_build_info")
        for query in ("0", "301", "1.5", ""):
            assert server.request(f"/profile.pb.gz?seconds={query}").status == 400
        server.process.terminate()
        assert server.process.wait(PATIENCE_SECONDS) == 0
        for client in clients:
            with client:
                assert client is refused or client.recv(1) == b""


def rows_of(trace):
    """The start, end and name of each event in nanoseconds, by the name of its row."""
    names = {(e["pid"], e["tid"]): e["args"]["name"]
             for e in trace["traceEvents"] if e["name"] == "thread_name"}
    rows = collections.defaultdict(list)
    for event in (e for e in trace["traceEvents"] if e["ph"] == "X"):
        start = round(event["ts"] * 1000)
        rows[names[event["pid"], event["tid"]]].append(
            (start, start + round(event["dur"] * 1000), event["name"]))
    return rows


def test_a_trace_nests_and_puts_gpu_work_between_its_submit_and_the_wait_for_it(real):
    rows = rows_of(saved(real.folder / "p.trace.json"))
    for events in rows.values():
        open_ends = []
        for start, end, _ in events:
            open_ends = [one for one in open_ends if one > start]
            assert all(end <= one for one in open_ends)
            open_ends.append(end)

    def named(name):
        return [event for events in rows.values() for event in events if event[2] == name]
    assert len(named("frame")) == 5 and len(named("wait: fence")) >= 5
    assert sum(end - start for start, end, _ in named("physics")) == real.cpu["update", "physics"]
    steps = map(named, ("submit", "scene", "wait for the GPU"))
    for submit, scene, wait in zip(*steps, strict=True):
        assert submit[0] < scene[0] < scene[1] < wait[1] + MS


def test_a_served_trace_holds_the_latest_samples_and_no_more():
    run(SCRIPTED, "count", "other", 1, env={"VKPULSE_APP": "another"})
    with scripted("count", "old", 100, "count", "middle", 50000, "count", "new", 3), \
            serve() as server:
        [events] = rows_of(server.json("/trace.json?app=scripted")).values()
    counts = collections.Counter(name for _, _, name in events)
    assert counts.keys() == {"middle", "new"} and counts["new"] == 3 and 8000 < len(events) <= 8192
