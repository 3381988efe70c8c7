"""
How often `vkpulse diff --fail-above 5%` catches and names a 15% slowdown in one nested section of
real runs, and how often it fails unchanged code. Run tools/test first.

    python3 tests/bench/cli/diff_bench.py [PAIRS [RUNS_A_SIDE]]
"""

import os
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "e2e"))

from harness import VKPULSE, run  # noqa: E402
from profiles import GAME  # noqa: E402


def compare(folder, runs, percent):
    sides = {"old": [], "new": []}
    for turn in range(runs):
        for side, frames, slowdown in (("old", 2000, 0), ("new", 1500, percent)):
            sides[side].append(folder / f"{side}{turn}.json")
            run(VKPULSE, "run", "--no-serve", "--report", sides[side][-1], "--", GAME, frames, 5000,
                slowdown, env={"VKPULSE_DIR": str(folder / "segments")})
    return run(VKPULSE, "diff", *sides["old"], "--vs", *sides["new"], "--fail-above", "5%",
               status=None)


def main(pairs=20, runs=1):
    caught = alarms = 0
    with tempfile.TemporaryDirectory() as name:
        for _ in range(pairs):
            slower, same = compare(Path(name), runs, 15), compare(Path(name), runs, 0)
            named = "update/physics/collide" in slower.stdout.partition("Look first at")[2]
            caught += slower.returncode == 1 and named
            alarms += same.returncode != 0
    print(f"{runs} a side, load {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores: "
          f"caught and named {caught} of {pairs}; false alarms {alarms} of {pairs}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
