"""Every real program, on each driver that it runs on, at every detail. tools/sweep runs this."""

import re

import pytest

from gpu_runs import SCENES, Measured
from gpu_workloads import BLUR, PLACEBO, VKCUBE, ZINK, ffmpeg, frames_on, unharmed, without_rates
from harness import CURRENT_LAVAPIPE, LAVAPIPE, ROOT, SWIFTSHADER, run

PROGRAMS = ROOT / "build/conda-workloads/bin"
HERE = ROOT / "tests/e2e"
LLAMA = {**CURRENT_LAVAPIPE, "GGML_VK_VISIBLE_DEVICES": "0", "GGML_VK_DEBUG_MARKERS": "1"}

every_driver = pytest.mark.parametrize("driver", [LAVAPIPE, SWIFTSHADER, CURRENT_LAVAPIPE],
                                       ids=["lavapipe", "swiftshader", "current-lavapipe"])
every_detail = pytest.mark.parametrize("detail", ["submit", "pass", "draw"])


@every_detail
@every_driver
def test_vkcube(tmp_path, display, driver, detail):
    assert unharmed(tmp_path, VKCUBE, driver, detail).commands("draw") == 100


@every_detail
@every_driver
def test_opengl_on_zink(tmp_path, display, driver, detail):
    assert unharmed(tmp_path, ZINK, driver, detail, without_rates).commands("present") > 0


def test_opengl_on_zink_with_statistics(tmp_path, display):
    measured = unharmed(tmp_path, ZINK, {**LAVAPIPE, "VKPULSE_STATISTICS": "1"},
                        output=without_rates)
    assert measured.node("render pass (color, depth)")["vertices"] > 0


@every_detail
@pytest.mark.parametrize("driver", [LAVAPIPE, SWIFTSHADER], ids=["lavapipe", "swiftshader"])
@pytest.mark.parametrize("filters", [BLUR, PLACEBO], ids=["blur", "libplacebo"])
def test_debian_s_ffmpeg(tmp_path, driver, detail, filters):
    measured = unharmed(tmp_path, ffmpeg(filters), driver, detail, frames_on(driver))
    assert measured.commands("submit") >= 25


@every_detail
def test_current_ffmpeg_s_shader_objects(tmp_path, detail):
    measured = unharmed(tmp_path, ffmpeg(BLUR, PROGRAMS / "ffmpeg"), CURRENT_LAVAPIPE, detail)
    pipelines = measured.metrics.by("pipeline", "vkpulse_gpu_pipeline_seconds_total")
    assert len(pipelines) >= 2 if detail != "submit" else not pipelines


@every_detail
@every_driver
def test_wgpu_s_labels_span_command_buffers(tmp_path, driver, detail):
    measured = unharmed(tmp_path, [PROGRAMS / "python", HERE / "gpu_wgpu_passes.py"], driver,
                        detail)
    assert measured.commands("dispatch") == measured.commands("draw") == 10
    if detail != "submit":
        assert measured.node("frame/simulate/step")["calls"] == 10
        assert measured.node("frame/draw")["calls"] == 10


@pytest.fixture(scope="module")
def llama_bench(tmp_path_factory):
    model = tmp_path_factory.mktemp("llama") / "tiny.gguf"
    run(PROGRAMS / "python", HERE / "gpu_tiny_llama.py", model)
    return [PROGRAMS / "llama-bench", "-m", model, *"-ngl 99 -p 0 -n 16 -r 1 -t 1".split()]


@every_detail
def test_llama(tmp_path, llama_bench, detail):
    measured = unharmed(tmp_path, llama_bench, LLAMA, detail,
                        lambda text: re.sub(r" *[\d.]+ ± [\d.]+", "", text))
    assert measured.commands("dispatch") > 16 * 20
    # It never ends its queue label.
    assert all(path.count("graph_compute") <= 1 for path in measured.by_section("executions_total"))


@pytest.mark.parametrize("work, threads", [("-p 0 -n 16 -r 1", {}),
                                           ("-p 0 -n 16 -r 1", {"LP_NUM_THREADS": "0"}),
                                           ("-p 64 -n 0 -r 250", {})])
def test_our_total_for_llama_agrees_with_its_own_logger(tmp_path, llama_bench, work, threads):
    """Its logger includes the gaps between batches, so it reads a little higher."""
    measured = Measured(tmp_path, *llama_bench[:3], *f"-ngl 99 -t 1 {work}".split(),
                        env={**LLAMA, **threads, "GGML_VK_PERF_LOGGER": "1"})
    totals = re.findall(r"Total time: ([\d.e+]+) us", measured.result.stderr)
    logged = sum(map(float, totals)) / 1e6
    print(f"llama.cpp logged {logged:.6f} s; busy {measured.busy_seconds():.6f} s")
    assert measured.busy_seconds() == pytest.approx(logged, rel=0.1)


@pytest.mark.parametrize("scene, count", [("many_submits", 1_000_000), ("many_objects", 100_000)])
def test_memory_is_flat(tmp_path, segments, scene, count):
    measured = Measured(tmp_path, SCENES, scene, count, env=SWIFTSHADER)
    [[halfway], [end]] = measured.printed("heap")
    print(f"the second half grew the heap by {end - halfway} bytes")
    # Under a byte a step. malloc's smallest block is 32, and printing the first figure takes 4 KB.
    assert end - halfway < min(count // 2, 128 * 1024)
    assert sum(file.stat().st_size for file in segments.rglob("*") if file.is_file()) < 1 << 20
    assert measured.losses() == {}
