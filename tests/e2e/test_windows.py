"""A real program with two windows has one frame for each turn of its loop, wherever it is shown."""

import json
import re

import pytest

from browser import chromium
from gpu_runs import INSTALLED_LAYER, Measured
from harness import BUILT, VKPULSE, run
from servers import serve

WINDOWS = BUILT / "tests/programs/frames/windows"

pytestmark = pytest.mark.usefixtures("display")


# A swapchain's first present only starts a frame.
@pytest.mark.parametrize("how, frames, secondary", [
    ("one", 60, 0), ("together", 60, 60), ("in-turn", 60, 60), ("threads", 60, 60),
    ("panel", 60, 10), ("resized", 60 - 6, 0)])
def test_further_windows_are_counted_apart(tmp_path, how, frames, secondary):
    measured = Measured(tmp_path, WINDOWS, how, 61)
    [app] = measured.apps
    assert app["frames"]["calls"] == app["processes"][0]["frame_count"] == frames
    assert app.get("secondary_frames", {"calls": 0})["calls"] == secondary
    assert measured.metrics.sum("vkpulse_frame_duration_seconds_count") == frames
    assert sum(sample.value for sample in measured.metrics.select(
        "vkpulse_secondary_frame_duration_seconds_count")) == secondary


def test_top_the_page_and_the_trace_show_one_windows_frames_and_name_the_others():
    run(WINDOWS, "in-turn", 61, 2000, env=INSTALLED_LAYER)
    with serve() as server, chromium() as page:
        [app] = server.json("/profile.json")["apps"]
        rate = pytest.approx(60 / app["elapsed_ns"] * 1e9, rel=0.01)

        text = run(VKPULSE, "top").stdout
        assert float(re.search(r"(\S+) frames/s", text)[1]) == rate
        assert re.findall(r" 60 .*  (\D*rames)$", text, re.M) == ["Frames", "Secondary frames"]

        page.open(server)
        figures = dict(zip(page.texts("#figures dt"), page.texts("#figures .value")))
        assert float(figures["Frame rate"].removesuffix(" fps")) == rate
        assert figures["Secondary frames"] == figures["Frame rate"]
        assert float(figures["Submits"]) == pytest.approx(2 * 61 / 60, rel=0.01)

        events = json.loads(server.get("/trace.json"))["traceEvents"]
    rows = {one["tid"]: one["args"]["name"] for one in events if one["name"] == "thread_name"}
    frames = [rows[event["tid"]] for event in events if event.get("cat") == "frame"]
    assert sorted(frames) == ["process: frames"] * 60 + ["process: secondary frames"] * 60


@pytest.mark.parametrize("how, least, most", [("in-turn", 400, 400), ("threads", 200, 201)])
def test_a_second_windows_own_thread_does_not_double_the_waits(tmp_path, how, least, most):
    """A thread's waits count until it is known to be secondary."""
    [app] = Measured(tmp_path, WINDOWS, how, 200).apps
    [acquires] = [wait["calls"] for wait in app["waits"] if wait["name"] == "acquire"]
    assert least <= acquires <= most
