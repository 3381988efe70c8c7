"""Every real program, on each driver that it runs on, in both counting modes, for tools/sweep."""

import re

import pytest

from gpu_runs import SCENES
from gpu_workloads import BLUR, PLACEBO, VKCUBE, ZINK, ffmpeg, frames_on, without_rates
from harness import CURRENT_LAVAPIPE, LAVAPIPE, SWIFTSHADER
from shader_workloads import MODES, unharmed
from sweep_workloads import HERE, LLAMA, PROGRAMS, every_driver, llama_bench  # noqa: F401

pytestmark = pytest.mark.parametrize("mode", MODES)


def unsampled(mode):
    return ["reused", "not_sampled"] if mode == "sampled" else []


@every_driver
def test_vkcube(tmp_path, display, driver, mode):
    unharmed(tmp_path, VKCUBE, driver, mode, reasons=unsampled(mode))


@every_driver
def test_opengl_on_zink(tmp_path, display, driver, mode):
    unharmed(tmp_path, ZINK, driver, mode, without_rates)


def test_opengl_on_zink_draws_the_reference_pixels(tmp_path, display, mode):
    command = [*ZINK[:4], "--validate", *"-b build -b texture -b shading -b bump".split()]
    assert unharmed(tmp_path, command, LAVAPIPE, mode).result.stdout.count("Success") == 4


@pytest.mark.parametrize("driver", [LAVAPIPE, SWIFTSHADER], ids=["lavapipe", "swiftshader"])
@pytest.mark.parametrize("filters", [BLUR, PLACEBO], ids=["blur", "libplacebo"])
def test_debian_s_ffmpeg(tmp_path, driver, filters, mode):
    unharmed(tmp_path, ffmpeg(filters), driver, mode, frames_on(driver))


def test_current_ffmpeg_s_shader_objects(tmp_path, mode):
    unharmed(tmp_path, ffmpeg(BLUR, PROGRAMS / "ffmpeg"), CURRENT_LAVAPIPE, mode)


@every_driver
def test_wgpu(tmp_path, driver, mode):
    unharmed(tmp_path, [PROGRAMS / "python", HERE / "gpu_wgpu_passes.py"], driver, mode)


def test_llama(tmp_path, llama_bench, mode):  # noqa: F811
    unharmed(tmp_path, llama_bench, LLAMA, mode,
             lambda text: re.sub(r" *[\d.]+ ± [\d.]+", "", text))


@pytest.mark.parametrize("driver", [LAVAPIPE, CURRENT_LAVAPIPE],
                         ids=["lavapipe", "current-lavapipe"])
@pytest.mark.parametrize("scene", [
    "semaphore", "abrupt_exit", "secondaries", "suspended", "multiview", "repeated", "threads",
    "instances", "libraries"])
def test_what_real_programs_rarely_do(tmp_path, driver, scene, mode):
    unharmed(tmp_path, [SCENES, scene], driver, mode, lambda text: re.sub(r"\d+", "", text),
             unsampled(mode))
