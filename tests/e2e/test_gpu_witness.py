"""
Measured times against bounds that the program takes itself, by the host's clock. A busy machine
widens the bounds, and cannot make a right time fall outside them.
"""

import pytest

from gpu_runs import PASS, WORK, Measured, validated
from harness import BUILT, CURRENT_LAVAPIPE, DRIVERS, LAVAPIPES, SWIFTSHADER

KINDS = BUILT / "tests/programs/witness/kinds"
WAITS = BUILT / "tests/programs/witness/waits"

# With one thread, lavapipe leaves a core to the program that watches it.
WATCHED = {"VKPULSE_STAMP_BUDGET": "unlimited", "LP_NUM_THREADS": "1"}


def assert_within_bounds(measured, prefix=""):
    [[executions, wall_ns, *witnessed_ns]] = measured.printed("witnessed")
    pieces = [measured.node(prefix + label) for label in "124"]
    assert [piece["calls"] for piece in pieces] == [executions] * 3
    for piece, least_ns in zip(pieces, witnessed_ns):
        assert piece["total_ns"] >= least_ns > 0, piece["name"]
    assert sum(piece["total_ns"] for piece in pieces) <= wall_ns


@pytest.mark.parametrize("driver", DRIVERS)
@pytest.mark.parametrize("scene", ["dispatches", "passes"])
def test_each_piece_of_work_gets_the_time_in_which_it_was_seen_to_run(tmp_path, driver, scene):
    assert_within_bounds(Measured(tmp_path, WORK, scene, env={**driver, **WATCHED}))


def test_draws_get_their_time_where_stamps_in_a_pass_mean_something(tmp_path):
    assert_within_bounds(Measured(tmp_path, WORK, "draws", env={**SWIFTSHADER, **WATCHED}),
                         PASS + "/")


@pytest.mark.parametrize("driver", DRIVERS)
@pytest.mark.parametrize("scene", ["passes_after_barriers", "dispatches_after_a_pass"])
def test_work_after_a_pass_keeps_its_time(tmp_path, driver, scene):
    """lavapipe writes a stamp late once it has a framebuffer."""
    _, measured = validated(tmp_path, WORK, scene, env={**driver, **WATCHED})
    assert_within_bounds(measured)


def assert_takes_what_it_computes(measured, section="work"):
    """The driver also computes a little outside any section, hence the half."""
    [[executions, wall_ns, computed_ns]] = measured.printed("computed")
    timed = measured.node(section)
    assert timed["total_ns"] - timed["max_ns"] >= computed_ns / 2 > 0
    if section == "work":
        assert timed["calls"] == executions
        assert timed["total_ns"] <= wall_ns


@pytest.mark.parametrize("driver", LAVAPIPES)
@pytest.mark.parametrize("kind", ["spin", "shade", "resolve_in_pass", "blit", "resolve", "clear",
                                  "copy", "copy_image", "fill"])
def test_every_kind_of_work_is_timed_in_full(tmp_path, driver, kind):
    assert_takes_what_it_computes(Measured(tmp_path, KINDS, kind, "alone",
                                           env={**driver, **WATCHED}))


@pytest.mark.parametrize("driver", LAVAPIPES)
@pytest.mark.parametrize("detail, section", [("pass", "work"), ("submit", "submit")])
@pytest.mark.parametrize("place", ["alone", "after_a_pass", "batched", "batched preceded followed",
                                   "simultaneous", "secondary", "secondary after_a_pass",
                                   "secondary simultaneous"])
@pytest.mark.parametrize("kind, before", [("blit", ""), ("fill", "after_a_frame")])
def test_no_stamp_is_early_after_a_blit_or_late_before_a_fill(tmp_path, driver, detail, section,
                                                              place, kind, before):
    measured = Measured(tmp_path, KINDS, kind, f"{place} {before}", env={**driver, **WATCHED},
                        options=["--detail", detail])
    assert_takes_what_it_computes(measured, section)


@pytest.mark.parametrize("driver", LAVAPIPES)
@pytest.mark.parametrize("detail", ["pass", "submit"])
def test_waiting_for_a_blit_is_valid(tmp_path, driver, detail):
    validated(tmp_path, KINDS, "blit", "secondary followed", env=driver,
              options=["--detail", detail])


@pytest.mark.extra
@pytest.mark.parametrize("kind, commands", [("fill_by_address", {"transfer": 4}),
                                            ("spin_by_address", {"transfer": 1, "dispatch": 2})])
def test_commands_that_take_addresses_are_counted_and_timed(tmp_path, kind, commands):
    measured = Measured(tmp_path, KINDS, kind, "alone", env={**CURRENT_LAVAPIPE, **WATCHED})
    assert_takes_what_it_computes(measured)
    assert {name: measured.commands(name) / 6 for name in commands} == commands


@pytest.mark.parametrize("driver", DRIVERS)
def test_a_wait_for_a_semaphore_is_not_gpu_time(tmp_path, driver):
    measured = Measured(tmp_path, WAITS, "gate", env={**driver, **WATCHED},
                        options=["--detail", "submit"])
    [[open_ns]] = measured.printed("open")
    batches = measured.node("submit")
    # One more batch set the program up, and took at most as long as the longest.
    assert batches["calls"] == 5 + 1
    assert 0 < batches["total_ns"] - batches["max_ns"] <= open_ns


def test_spinning_on_a_fence_is_waiting(tmp_path):
    measured = Measured(tmp_path, WAITS, "spin", env=WATCHED)
    [[least_ns, most_ns]] = measured.printed("spun")
    [waits] = [call for call in measured.apps[0]["waits"] if call["name"] == "fence"]
    # One more wait set the program up.
    assert least_ns <= waits["total_ns"] <= most_ns + waits["max_ns"]
