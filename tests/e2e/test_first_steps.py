"""The path that a new user takes: vkcube, ffmpeg and the example, through to Prometheus."""

import collections
import json
import os
import re
import shutil
import signal
import struct
import subprocess
import time
from pathlib import Path

import pytest

from harness import (BUILT, PATIENCE_SECONDS, PREFIX, ROOT, VKPULSE, Metrics, eventually, run,
                     started)
from servers import announced, prometheus, serve

EXAMPLE = BUILT / "examples/particles/particles"
VKCUBE = ["vkcube", "--c", 300]
GPU_SECTIONS = "vkpulse_gpu_section_duration_seconds"
VALIDATION = {
    "VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation",
    "VK_LAYER_ENABLES": "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT",
    "VK_LOADER_DEBUG": "layer",
}


def ffmpeg(output):
    return ["ffmpeg", "-nostdin", "-y", "-v", "warning", "-init_hw_device", "vulkan=vk",
            "-filter_hw_device", "vk", "-f", "lavfi", "-i", "testsrc2=s=320x240:d=1", "-vf",
            "format=yuv420p,hwupload,gblur_vulkan,scale_vulkan=160:120,hwdownload,format=yuv420p",
            "-f", "framemd5", output]


def under_vkpulse(*flags):
    return [VKPULSE, "run", "--no-serve", *flags, "--"]


def embedded_modules(program):
    """The SPIR-V in a program's file. Each of vkcube's modules has one function."""
    data = Path(shutil.which(program)).read_bytes()
    for header in re.finditer(rb"\x03\x02\x23\x07\x00.\x01\x00", data):
        end, opcode = header.start() + 20, None
        while opcode != 56:  # OpFunctionEnd
            opcode, words = struct.unpack_from("<HH", data, end)
            end += 4 * words
        yield data[header.start():end]


def disassembled_opcodes(module):
    text = run("spirv-dis", "--raw-id", "-", input=module, text=False).stdout.decode()
    return collections.Counter(re.findall(r"^\s*(?:%\d+ = )?(Op\w+)", text, re.MULTILINE))


def test_vkcube_is_counted_exactly(display, tmp_path):
    start = time.monotonic()
    run(*under_vkpulse("--report", tmp_path / "r.prom"), *VKCUBE)
    wall_seconds = time.monotonic() - start

    metrics = Metrics((tmp_path / "r.prom").read_text())
    commands = metrics.by("command", "vkpulse_vulkan_commands_total", app="vkcube")
    assert (commands["present"], commands["draw"]) == (300, 300)
    assert metrics.sum(f"{GPU_SECTIONS}_count", section="render pass (color, depth)") == 300
    assert (0 < metrics.sum(f"{GPU_SECTIONS}_sum") <= metrics.sum("vkpulse_gpu_busy_seconds_total")
            < wall_seconds)
    assert metrics.sum("vkpulse_dropped_samples_total") == 0

    vertex, fragment = map(disassembled_opcodes, embedded_modules("vkcube"))
    assert metrics.by("opcode", "vkpulse_spirv_static_instructions") == vertex + fragment


def test_ffmpeg_gives_the_same_frames_and_its_dispatches_are_timed(tmp_path):
    run(*ffmpeg(tmp_path / "alone"))
    run(*under_vkpulse("--report", tmp_path / "r.prom"), *ffmpeg(tmp_path / "measured"))
    assert (tmp_path / "measured").read_text() == (tmp_path / "alone").read_text()
    assert len(re.findall(r"^0,", (tmp_path / "alone").read_text(), re.MULTILINE)) == 25

    # For each of 25 frames: the blur's two passes, and the scaling.
    metrics = Metrics((tmp_path / "r.prom").read_text())
    assert metrics.sum("vkpulse_vulkan_commands_total", command="dispatch") == 75
    seconds = metrics.by("pipeline", "vkpulse_gpu_pipeline_seconds_total")
    assert len(seconds) == 3 and min(seconds.values()) > 0
    assert metrics.sum("vkpulse_dropped_samples_total") == 0


def device_layers(result):
    """The layers of the program's device, from the top down, as the loader reports them."""
    stack = result.stderr.split("vkCreateDevice layer callstack setup to:")[1].split("<Device>")[0]
    return re.findall(r"^LAYER:\s+(VK_LAYER_\w+)$", stack, re.MULTILINE)


@pytest.mark.parametrize("program", [VKCUBE, ffmpeg(os.devnull), [EXAMPLE, 5]],
                         ids=["vkcube", "ffmpeg", "example"])
def test_no_program_gains_a_validation_message(program, display):
    def messages(result):
        return set(re.findall(r"Validation [\w ]+: \[ (\S+) \]", result.stdout + result.stderr))

    alone = run(*program, env=VALIDATION)
    measured = run(*under_vkpulse(), *program, env=VALIDATION)
    layers = device_layers(measured)
    assert layers[0].startswith("VK_LAYER_VKPULSE") and "VK_LAYER_KHRONOS_validation" in layers
    assert messages(measured) <= messages(alone)


def test_beside_an_installed_layer_only_the_copy_of_run_measures(display, tmp_path):
    shutil.copytree(PREFIX, tmp_path / "installed", symlinks=True)
    installed = {"XDG_DATA_DIRS": f"{tmp_path}/installed/share:/usr/share", **VALIDATION}
    assert "VK_LAYER_VKPULSE_profiler" not in device_layers(run("vkcube", "--c", 1, env=installed))
    turned_on = ["env", "VKPULSE=1", "vkcube", "--c", 10]
    assert "VK_LAYER_VKPULSE_profiler" in device_layers(run(*turned_on, env=installed))

    both = run(*under_vkpulse("--report", tmp_path / "r.prom"), *turned_on, env=installed)
    assert "VK_LAYER_VKPULSE_profiler" not in device_layers(both)
    metrics = Metrics((tmp_path / "r.prom").read_text())
    assert metrics.sum("vkpulse_vulkan_commands_total", command="draw") == 10


def test_prometheus_has_the_examples_averages_and_a_millisecond_reads_as_one(tmp_path):
    with serve() as exporter, prometheus(tmp_path / "prometheus", exporter) as database, \
            started(EXAMPLE, stdout=subprocess.DEVNULL):
        query = 'vkpulse_cpu_section_average_seconds{app="particles"}'

        def averages():
            found = {s["metric"]["section"]: float(s["value"][1]) for s in database.query(query)}
            return found if "render/wait for the GPU" in found else None

        first = eventually(averages)
        assert first["update"] > first["update/physics"] >= 0.000999

        # A busy machine can stretch some of the spins, but cannot shorten any. So the average lies
        # between the extremes, and the least is the millisecond itself.
        def physics():
            [app] = exporter.json("/profile.json?section=update/physics")["apps"]
            [section] = app["cpu_sections"][0]["children"]
            return section if section["min_ns"] < 1_010_000 else None

        spins = eventually(physics)
        assert 999_000 <= spins["min_ns"] <= first["update/physics"] * 1e9 <= spins["max_ns"] + 1


def test_the_examples_passes_have_their_labels(tmp_path):
    run(*under_vkpulse("--report", tmp_path / "r.prom"), EXAMPLE, 20)
    executions = Metrics((tmp_path / "r.prom").read_text()).by("section", f"{GPU_SECTIONS}_count")
    for label in ["particles/simulate", "particles/light", "scene", "minimap"]:
        assert executions[label] == 20


def test_tools_run_serves_the_example_until_ctrl_c(tmp_path):
    with started(ROOT / "tools/run", "--report", "r.json", cwd=tmp_path, start_new_session=True,
                 stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        exporter = announced(process)
        eventually(lambda: exporter.metrics().select(f"{GPU_SECTIONS}_count", section="scene"))
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait(PATIENCE_SECONDS) == 0
        assert f"{exporter.url}/metrics" in process.stderr.read()
        assert "physics" in process.stdout.read()
    assert json.loads((tmp_path / "r.json").read_text())["apps"][0]["name"] == "particles"
