"""
How long each command takes on 100,000 sections, in four apps since one holds at most 32,768.
Run tools/test first.

    python3 tests/bench/cli/commands_bench.py
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "e2e"))

from harness import VKPULSE, run  # noqa: E402
from profiles import by_path, saved  # noqa: E402
from servers import SCRIPTED  # noqa: E402

TURNS = 5


def script():
    """25,000 sections, with names of letters, since those with digits have a lower limit."""
    names = [f"{a}{b}_section" for a in "abcdefghij" for b in "klmnopqrst"]
    children = [word for name in names[:50] for word in ("count", name, 3)]
    return [word for group in "uvwxy" for name in names[:98]
            for word in ("begin", group + name, *children, "end")]


def measure(*arguments):
    def used():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    turns = []
    for _ in range(TURNS):
        before, started = used(), time.perf_counter()
        subprocess.run([VKPULSE, *arguments], stdout=subprocess.DEVNULL, check=True)
        turns.append((time.perf_counter() - started, used() - before))
    wall, cpu = map(min, zip(*turns))
    print(f"{wall * 1e3:8.1f} ms, {cpu * 1e3:8.1f} ms of CPU  vkpulse {' '.join(arguments)}")


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["VKPULSE_DIR"] = f"{folder}/segments"
        Path("all").write_text("".join(f'VKPULSE_APP={app} "$@"\n' for app in "abcd"))
        run(VKPULSE, "run", "--no-serve", "--report", "big.json", "--", "sh", "all", SCRIPTED,
            *script())
        count = sum(len(by_path(app["cpu_sections"])) for app in saved("big.json")["apps"])
        print(f"{count} sections, {os.path.getsize('big.json') / 1e6:.0f} MB")
        measure("report", "big.json")
        measure("report", "big.json", "--flat")
        for ending in ("pb.gz", "folded", "csv", "json"):
            measure("report", "big.json", "--format", ending)
        measure("diff", "big.json", "big.json")
        measure("top")
        measure("--version")


if __name__ == "__main__":
    main()
