"""lavapipe writes a stamp late once it has a framebuffer. The work that follows keeps its time."""

import pytest

from gpu_runs import BUILT, Measured, validated
from harness import DRIVERS, SWIFTSHADER, eventually

HABITS = BUILT / "tests/programs/layer/habits"
LAVAPIPES = [driver for driver in DRIVERS if driver.values[0] is not SWIFTSHADER]


@pytest.mark.parametrize("driver", LAVAPIPES)
@pytest.mark.parametrize("habit", ["passes_after_barriers", "dispatches_after_a_pass"])
def test_work_after_a_pass_reads_in_proportion(tmp_path, driver, habit):
    validated(tmp_path, HABITS, habit, env=driver)

    def settled():
        """A busy machine only makes an execution longer, so the quickest are compared."""
        measured = Measured(tmp_path, HABITS, habit, env={**driver, "LP_NUM_THREADS": "1"})
        one, two, four = (measured.node(share)["min_ns"] for share in "124")
        print(one, two, four)
        return (two / one, four / one) == pytest.approx((2, 4), rel=0.25)

    eventually(settled)
