"""Where the built product and the drivers are, and how tests run programs and read metrics."""

import contextlib
import os
import platform
import subprocess
import time
from pathlib import Path

import pytest
from prometheus_client.parser import text_string_to_metric_families

ROOT = Path(__file__).resolve().parents[2]
PREFIX = ROOT / "build/prefix"
CONDA = ROOT / "build/conda"
BUILT = ROOT / "bazel-bin"
VKPULSE = PREFIX / "bin/vkpulse"

# Only a hang takes this long; no test depends on how fast the machine is.
PATIENCE_SECONDS = 180

_LAVAPIPE_MANIFEST = f"share/vulkan/icd.d/lvp_icd.{platform.machine()}.json"
LAVAPIPE = {"VK_ICD_FILENAMES": f"/usr/{_LAVAPIPE_MANIFEST}"}
SWIFTSHADER = {"VK_ICD_FILENAMES": "/usr/lib/chromium/vk_swiftshader_icd.json"}
CURRENT_LAVAPIPE = {
    "VK_ICD_FILENAMES": str(CONDA / _LAVAPIPE_MANIFEST),
    "VK_LAYER_PATH": str(CONDA / "share/vulkan/explicit_layer.d"),
    "LD_LIBRARY_PATH": str(CONDA / "lib"),
}

# For parametrize: the environment that selects each driver.
DRIVERS = [
    pytest.param(LAVAPIPE, id="lavapipe"),
    pytest.param(SWIFTSHADER, id="swiftshader"),
    pytest.param(CURRENT_LAVAPIPE, id="current-lavapipe", marks=pytest.mark.extra),
]
LAVAPIPES = [driver for driver in DRIVERS if driver.values[0] is not SWIFTSHADER]


def run(*command, env=None, status=0, **options):
    """Runs a command to its end, with `env` added, and checks its status unless that is None."""
    result = subprocess.run(
        [str(word) for word in command], env={**os.environ, **(env or {})}, capture_output=True,
        **{"text": True, "timeout": PATIENCE_SECONDS, **options})
    assert status is None or result.returncode == status, f"{result.stdout}\n{result.stderr}"
    return result


@contextlib.contextmanager
def started(*command, env=None, **options):
    """A process that runs in the background until the block ends."""
    with subprocess.Popen([str(word) for word in command], env={**os.environ, **(env or {})},
                          **{"text": True, **options}) as process:
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(PATIENCE_SECONDS)
            finally:
                process.kill()


def eventually(probe):
    """The first true result of `probe`."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := probe()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return result


class Metrics:
    """Prometheus text, parsed."""

    def __init__(self, text):
        self.samples = [s for f in text_string_to_metric_families(text) for s in f.samples]

    def select(self, name, /, **labels):
        return [s for s in self.samples if s.name == name and labels.items() <= s.labels.items()]

    def sum(self, name, /, **labels):
        """The sum of the matching series, of which there must be some."""
        samples = self.select(name, **labels)
        assert samples, f"there is no {name}{labels}"
        return sum(s.value for s in samples)

    def by(self, label, name, /, **labels):
        """The sum of the matching series for each value of a label."""
        sums = {}
        for sample in self.select(name, **labels):
            sums[sample.labels[label]] = sums.get(sample.labels[label], 0) + sample.value
        return sums
