#!/usr/bin/python3
"""
What a scrape costs the whole serving process, from reading segments to the socket.

    tests/bench/exporter/scrape_bench.py [peer] [series] [processes] [sections] [paths]

The default is all of them. The cases take turns and keep their cheapest, and every series changes
before each scrape. It needs build/prefix, which tools/test installs, and Debian's
prometheus-cpp-dev and wrk.
"""

import contextlib
import gzip
import os
import resource
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "e2e"))
from harness import BUILT, ROOT, started  # noqa: E402
from servers import SCRIPTED, Server, cpu_ns, memory_bytes, serve  # noqa: E402

PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 1}
SERIES_PER_SECTION = 20
ENCODINGS = {"text": {}, "gzip": {"Accept-Encoding": "gzip"}}


def advance(programs, frames=1):
    for program in programs:
        program.stdin.write(f"{frames}\n")
        program.stdout.readline()


@contextlib.contextmanager
def ours(sections, processes=1, apps=1):
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder, contextlib.ExitStack() as stack:
        env = {"VKPULSE_DIR": folder}
        programs = [stack.enter_context(started(
            SCRIPTED, "rounds", "section_", sections, **PIPES,
            env={**env, "VKPULSE_LABELS": f"n={i % apps}" if apps > 1 else ""}))
            for i in range(processes)]
        advance(programs, 130)
        yield stack.enter_context(serve("--max-series", 10_000_000, env=env)), programs


@contextlib.contextmanager
def peer(sections):
    with started(BUILT / "tests/bench/exporter/prometheus_cpp_peer", "rounds", "section_", sections,
                 **PIPES) as program:
        server = Server(f"http://127.0.0.1:{int(program.stdout.readline())}", program)
        advance([program], 130)
        yield server, [program]


def fetch(server, programs, path, headers):
    """Milliseconds of CPU, and the body."""
    advance(programs)
    before = cpu_ns(server.process)
    body = server.get(path, headers=headers)
    time.sleep(0.05)  # both tidy up after the last byte
    return (cpu_ns(server.process) - before) / 1e6, body


def scrape(server, programs, encoding="text"):
    """Milliseconds of CPU, and the number of series."""
    spent_ms, body = fetch(server, programs, "/metrics", ENCODINGS[encoding])
    body = gzip.decompress(body) if encoding == "gzip" else body
    return spent_ms, body.count(b"\n") - body.count(b"# ")


def cheapest(cases, turns, encoding="text"):
    results = [[scrape(*case, encoding) for case in cases] for _ in range(turns)]
    return [min(column) for column in zip(*results)]


def verdict(name, theirs, own, unit, target):
    print(f"  {name:<12} prometheus-cpp {theirs:6.1f} {unit}  vkpulse {own:6.1f} {unit}  "
          f"{theirs / own:5.1f}x less; target {target}x",
          "met" if theirs / own >= target else "MISSED")


def bench_peer():
    subprocess.run(["bazel", "build", "-c", "opt", "//tests/bench/exporter:prometheus_cpp_peer"],
                   cwd=ROOT, check=True, capture_output=True)
    print("100,000 changing series")
    sections = 100_000 // SERIES_PER_SECTION
    with peer(sections) as theirs, ours(sections) as own:
        for encoding, target in (("text", 15), ("gzip", 7)):
            (their_ms, their_series), (own_ms, own_series) = cheapest([theirs, own], 25, encoding)
            assert 100_000 <= their_series <= own_series
            verdict(encoding, their_ms, own_ms, "ms", target)
        verdict("peak memory", *(memory_bytes(case[0].process, "VmHWM") / 1e6
                                 for case in (theirs, own)), "MB", 2)
        before = cpu_ns(own[0].process)
        time.sleep(3)
        print(f"  idle for 3 s: {cpu_ns(own[0].process) - before} ns of CPU")


def bench_series():
    print("by the number of series, in apps of 500 sections")
    with contextlib.ExitStack() as stack:
        cases = [stack.enter_context(ours(500, apps, apps)) for apps in (1, 10, 100)]
        for ms, series in cheapest(cases, 7):
            print(f"  {series:>9,} series {ms:8.2f} ms {ms * 1e6 / series:6.1f} ns each")


def bench_processes():
    print("by the number of processes, in one app of 50 sections")
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    counts = (10, 100, 1000)
    with contextlib.ExitStack() as stack:
        cases = [stack.enter_context(ours(50, count)) for count in counts]
        for count, (ms, _) in zip(counts, cheapest(cases, 7)):
            print(f"  {count:>5} processes {ms:8.2f} ms {ms * 1e3 / count:6.1f} us each")


def bench_paths():
    print("by path, in milliseconds for so many sections, in apps of at most 10,000")
    protobuf = "application/vnd.google.protobuf"
    requests = {"/metrics": {}, "  as OpenMetrics": {"Accept": "application/openmetrics-text"},
                "  as protobuf": {"Accept": protobuf}, "  gzipped": ENCODINGS["gzip"]}
    requests.update({path: {} for path in (
        "/profile.json", "/profile.json?brief", "/profile.txt", "/profile.csv", "/profile.folded",
        "/profile.pb.gz", "/trace.json", "/shaders.json")})
    costs = {name: [] for name in requests}
    sizes = ((100, 1), (10_000, 1), (10_000, 10))
    for sections, apps in sizes:
        with ours(sections, apps, apps) as (server, programs):
            for name, headers in requests.items():
                path = name if name.startswith("/") else "/metrics"
                costs[name].append(min(fetch(server, programs, path, headers)[0] for _ in range(3)))
    print(" " * 22, *(f"{sections * apps:9,}" for sections, apps in sizes))
    for name, row in costs.items():
        print(f"  {name:<20}", *(f"{ms:9.2f}" for ms in row))


def bench_sections():
    print("a measured program's CPU for a section, beside 200 idle connections and wrk")
    sections, frames = 100, 20_000
    with ours(sections) as (loaded, [program]), ours(sections) as (elsewhere, _):
        def cost(server):
            with contextlib.ExitStack() as stack:
                if server:
                    for _ in range(200):
                        stack.enter_context(socket.create_connection((server.host, server.port)))
                    stack.enter_context(started("wrk", "-t1", "-c8", "-d20s",
                                                f"{server.url}/metrics", stdout=subprocess.DEVNULL))
                    time.sleep(0.1)
                before = cpu_ns(program)
                advance([program], frames)
                return (cpu_ns(program) - before) / (sections * frames)
        cases = {"no load": None, "load on another program's exporter": elsewhere,
                 "load on its own exporter": loaded}
        costs = [min(column) for column in zip(*[map(cost, cases.values()) for _ in range(15)])]
        for name, ns in zip(cases, costs):
            print(f"  {name:<36} {ns:6.1f} ns {ns / costs[0]:6.3f}")


if __name__ == "__main__":
    os.environ.pop("VKPULSE_DISABLE", None)
    for part in sys.argv[1:] or ["peer", "series", "processes", "sections", "paths"]:
        globals()[f"bench_{part}"]()
