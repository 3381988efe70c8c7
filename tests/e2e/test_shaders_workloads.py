"""A quick subset of the real programs, with their shaders counted. tools/sweep runs them all."""

import pytest

from gpu_workloads import VKCUBE, ZINK_IN_ORDER, ffmpeg, without_rates
from harness import LAVAPIPE
from shader_workloads import MODES, instructions, unharmed


def test_a_vulkan_1_0_program_that_records_once_is_counted_exactly(tmp_path, display):
    executed = instructions(unharmed(tmp_path, VKCUBE, LAVAPIPE, "exact"), "exact")
    assert executed["OpMatrixTimesVector"] == 36 * 100  # the cube's vertices, in each frame
    assert executed["OpImageSampleImplicitLod"] > 0


def test_a_program_that_records_once_is_reported_as_not_sampled(tmp_path, display):
    measured = unharmed(tmp_path, VKCUBE, LAVAPIPE, "sampled", reasons=["reused"])
    assert measured.metrics.sum("vkpulse_spirv_uncounted_shaders_total") == 2
    assert not instructions(measured, "sampled")


def test_ffmpeg_s_estimates_agree_with_its_exact_counts(tmp_path):
    counts = {}
    for mode in MODES:
        (tmp_path / mode).mkdir()
        command = ffmpeg("scale_vulkan=160:120", frames=5)
        counts[mode] = instructions(unharmed(tmp_path / mode, command, LAVAPIPE, mode), mode)
    assert counts["sampled"] == pytest.approx(counts["exact"], rel=0.05)


def test_features_are_turned_on_deep_in_zink_s_chain(tmp_path, display):
    unharmed(tmp_path, ZINK_IN_ORDER, LAVAPIPE, "exact", without_rates)
