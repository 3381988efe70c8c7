#!/usr/bin/python3
"""
How GPU work of 1 : 2 : 4 reads through the layer at the defaults, and how much of the time from
submit to fence the three pieces add up to. The last scene also holds a pass that is no piece.
Each figure is the median of fifteen runs.
"""

import statistics
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "e2e"))
from gpu_runs import PASS, WORK, Measured  # noqa: E402
from harness import DRIVERS, LAVAPIPE, SWIFTSHADER  # noqa: E402

SCENES = ["dispatches", "passes", "passes_after_barriers", "dispatches_after_a_pass"]
RUNS = 15


def read_once(driver, scene):
    with tempfile.TemporaryDirectory() as folder:
        measured = Measured(Path(folder), WORK, scene, env=driver)
    [[executions, wall_ns, *_]] = measured.printed("witnessed")
    parent = f"{PASS}/" if scene == "draws" else ""
    one, two, four = (measured.node(parent + label)["total_ns"] for label in "124")
    return one / executions / 1e6, two / one, four / one, (one + two + four) / wall_ns


def main():
    drivers = {named.id: named.values[0] for named in DRIVERS}
    drivers["lavapipe without threads"] = {**LAVAPIPE, "LP_NUM_THREADS": "0"}
    for name, driver in drivers.items():
        for scene in SCENES + ["draws"] * (driver is SWIFTSHADER):
            runs = [read_once(driver, scene) for _ in range(RUNS)]
            one_ms, two, four, of_wall = map(statistics.median, zip(*runs))
            print(f"{name:26}{scene:26}{one_ms:.2f} ms   1 : {two:.2f} : {four:.2f}   "
                  f"{of_wall:.3f} of the wall")


if __name__ == "__main__":
    main()
