#!/usr/bin/python3
"""
What the installed layer costs whole programs, at the defaults, while it is scraped each second.

    tests/bench/programs_bench.py [vkcube] [zink] [ffmpeg] [llama] [wide] [instructions] [start]

The cases take turns in a new order each time. A ratio is the median over turns of a case's time to
the bare program's, with its quartiles; the control is the bare program again. "Batches alone" is
what exact busy time costs. lavapipe runs with its raster threads, which every stamp has to wake,
and without. Noise hides 1%, so perf also samples where the CPU time goes, and Valgrind counts
instructions. It needs a display; TURNS sets the number of turns.
"""

import contextlib
import os
import random
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from gpu_runs import INSTALLED_LAYER  # noqa: E402
from gpu_workloads import BLUR, ZINK, ffmpeg  # noqa: E402
from harness import CURRENT_LAVAPIPE, LAVAPIPE, ROOT, run  # noqa: E402
from servers import serve  # noqa: E402

CONDA_PROGRAMS = ROOT / "build/conda-workloads/bin"
CASES = {"bare": {}, "control": {}, "vkpulse": INSTALLED_LAYER}
TIMED = {**CASES, "batches alone": {**INSTALLED_LAYER, "VKPULSE_DETAIL": "submit"}}
OVERLAY = {
    "Mesa's overlay": {"VK_INSTANCE_LAYERS": "VK_LAYER_MESA_overlay",
                       "VK_LAYER_MESA_OVERLAY_CONFIG": "no_display=1,gpu_timing=1"},
}
MANGOHUD = {"MangoHud, hidden": {"MANGOHUD": "1", "MANGOHUD_CONFIG": "no_display"}}
NO_THREADS = {"LP_NUM_THREADS": "0"}
THREADS = {"with raster threads": {}, "without": NO_THREADS}
TURNS = int(os.environ.get("TURNS", 21))


def seconds(command, env):
    start = time.perf_counter()
    subprocess.run([str(word) for word in command], env={**os.environ, **env}, check=True,
                   stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return time.perf_counter() - start


def take_turns(cases, turns, measure):
    order, results = list(cases), {name: [] for name in cases}
    for turn in range(turns):
        random.Random(turn).shuffle(order)
        for name in order:
            results[name].append(measure(cases[name]))
    return results


@contextlib.contextmanager
def scraped_each_second():
    done = threading.Event()
    with serve() as exporter:
        def scrape():
            while not done.wait(1):
                exporter.get("/metrics")
        scraper = threading.Thread(target=scrape)
        scraper.start()
        try:
            yield exporter
        finally:
            done.set()
            scraper.join()


def submits(exporter):
    return sum(sample.value for sample in
               exporter.metrics().select("vkpulse_vulkan_commands_total", command="submit"))


def print_our_share(command, env, exporter, folder):
    before = submits(exporter)
    run("perf", "record", "-e", "cpu-clock", "-c", 100_000, "-o", folder / "perf", "--", *command,
        env={**env, **INSTALLED_LAYER})
    count = submits(exporter) - before
    assert count, "the layer measured nothing"
    places = run("perf", "script", "-F", "ip,dso", "-i", folder / "perf").stdout.splitlines()
    ours = sum("libvkpulse" in place for place in places)
    print(f"  in libvkpulse: {ours / len(places):.3%} of the CPU time ({ours} of {len(places)} "
          f"samples), {ours * 100 / count:.1f} us for each of {count:.0f} submits")


def compare(title, command, driver, cases, exporter, folder):
    for threads, setting in THREADS.items():
        times = take_turns(cases, TURNS,
                           lambda env, more=setting: seconds(command, {**driver, **more, **env}))
        bare = times.pop("bare")
        print(f"{title}, {threads}: {statistics.median(bare):.2f} s bare; target 1.01")
        for name, own in times.items():
            low, middle, high = statistics.quantiles([a / b for a, b in zip(own, bare)])
            print(f"  {name:18} {middle:.3f} ({low:.3f} to {high:.3f}); "
                  f"fastest {min(own) / min(bare):.3f}")
    print_our_share(command, driver, exporter, folder)


def instructions(command, env, folder):
    output = folder / "instructions"
    seconds(["valgrind", "--tool=cachegrind", "--cache-sim=no", "--trace-children=yes",
             f"--cachegrind-out-file={output}", *command], {**LAVAPIPE, **NO_THREADS, **env})
    return int(output.read_text().split("summary:")[1])


def count_instructions(folder):
    """Of a whole run, its start included. llama.cpp spins as it waits, so its count is noise."""
    for title, command in [("vkcube", ["vkcube", "--c", 200]), ("glmark2 on Zink", zink(40)),
                           ("ffmpeg", ffmpeg(BLUR, frames=1))]:
        instructions(command, {}, folder)  # fills the driver's shader cache
        counts = {name: instructions(command, env, folder) for name, env in CASES.items()}
        bare = counts.pop("bare")
        print(f"{title}: {bare / 1e6:.0f} million instructions bare;",
              ", ".join(f"{name} {count / bare:.4f}" for name, count in counts.items()))


def start_up(folder):
    command = ["vkcube", "--c", 1]
    times = take_turns(CASES, 150, lambda env: seconds(command, {**LAVAPIPE, **env}) * 1e3)

    def peak_megabytes(env):
        run("/usr/bin/time", "-o", folder / "peak", "-f", "%M", "vkcube", "--c", 300,
            env={**LAVAPIPE, **env})
        return int((folder / "peak").read_text()) / 1024

    for title, results in [("start-up, ms; target 2", times),
                           ("peak memory, MB; target 4", take_turns(CASES, 7, peak_megabytes))]:
        bare = results.pop("bare")
        print(f"vkcube's {title}: {statistics.median(bare):.1f} bare")
        for name, own in results.items():
            low, middle, high = statistics.quantiles([a - b for a, b in zip(own, bare)])
            print(f"  {name:18} {middle:+.2f} ({low:+.2f} to {high:+.2f})")


def zink(frames):
    return [word.replace("duration=0.5", f"nframes={frames}") for word in ZINK]


def llama(folder, width, tokens):
    model = folder / "llama.gguf"
    run(CONDA_PROGRAMS / "python", ROOT / "tests/e2e/gpu_tiny_llama.py", model, width)
    return [CONDA_PROGRAMS / "llama-bench", "-m", model, "-n", tokens,
            *"-ngl 99 -p 0 -r 2 -t 1".split()]


def main(parts):
    with tempfile.TemporaryDirectory(dir="/dev/shm") as name:
        folder = Path(name)
        os.environ["VKPULSE_DIR"] = name
        with scraped_each_second() as exporter:
            rest = [{**TIMED, **OVERLAY}, exporter, folder]
            # llama.cpp cannot load a model under the overlay.
            for_llama = [{**CURRENT_LAVAPIPE, "GGML_VK_VISIBLE_DEVICES": "0"}, TIMED, exporter,
                         folder]
            benchmarks = {
                "vkcube": lambda: compare("vkcube", ["vkcube", "--c", 500], LAVAPIPE,
                                          {**TIMED, **OVERLAY, **MANGOHUD}, exporter, folder),
                "zink": lambda: compare("glmark2 on Zink", zink(150), LAVAPIPE, *rest),
                "ffmpeg": lambda: compare("ffmpeg", ffmpeg(BLUR, frames=10), LAVAPIPE, *rest),
                "llama": lambda: compare("llama.cpp, 128 wide", llama(folder, 128, 64), *for_llama),
                "wide": lambda: compare("llama.cpp, 2,048 wide", llama(folder, 2048, 4),
                                        *for_llama),
                "instructions": lambda: count_instructions(folder),
                "start": lambda: start_up(folder),
            }
            for part in parts or benchmarks:
                benchmarks[part]()


if __name__ == "__main__":
    main(sys.argv[1:])
