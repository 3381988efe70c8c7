"""A quick subset of the real programs. tools/sweep runs them all, at every detail."""

import pytest

from gpu_workloads import (BLUR, PLACEBO, VKCUBE, ZINK_IN_ORDER, ffmpeg, frames_on, unharmed,
                           without_rates)
from harness import DRIVERS, LAVAPIPE, SWIFTSHADER


@pytest.mark.parametrize("driver", DRIVERS)
def test_vkcube(tmp_path, display, driver):
    measured = unharmed(tmp_path, VKCUBE, driver)
    assert measured.node("render pass (color, depth)")["calls"] == 100
    assert measured.commands("present") == measured.commands("draw") == 100


@pytest.mark.parametrize("driver", [LAVAPIPE, SWIFTSHADER], ids=["lavapipe", "swiftshader"])
def test_ffmpeg_gets_a_time_for_each_pipeline(tmp_path, driver):
    measured = unharmed(tmp_path, ffmpeg(BLUR, frames=5), driver, output=frames_on(driver))
    [device] = measured.apps[0]["gpu_pipelines"]
    assert len(device["children"]) == 3
    assert all(pipeline["calls"] == 5 for pipeline in device["children"])


def test_ffmpeg_with_libplacebo(tmp_path):
    assert unharmed(tmp_path, ffmpeg(PLACEBO, frames=5), LAVAPIPE).commands("submit") >= 5


def test_opengl_on_zink(tmp_path, display):
    measured = unharmed(tmp_path, ZINK_IN_ORDER, LAVAPIPE, output=without_rates)
    assert measured.commands("render_pass") == sum(
        count for path, count in measured.by_section("duration_seconds_count").items()
        if path.split("/")[-1].startswith("render pass"))
