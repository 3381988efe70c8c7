"""Running a Vulkan program with and without the installed layer, and reading what it measured."""

import json
import re

from harness import BUILT, PREFIX, VKPULSE, Metrics, run

SCENES = BUILT / "tests/programs/gpu/scenes"
WORK = BUILT / "tests/programs/witness/work"
PASS = "render pass (color)"

INSTALLED_LAYER = {"VKPULSE": "1", "XDG_DATA_DIRS": f"{PREFIX}/share:/usr/share"}


def validation(folder):
    """The environment for the validation layer, below ours, with its own log and no limit."""
    folder.mkdir()
    settings = folder / "vk_layer_settings.txt"
    settings.write_text("".join(f"khronos_validation.{line}\n" for line in [
        "debug_action = VK_DBG_LAYER_ACTION_LOG_MSG",
        f"log_filename = {folder}/log",
        "report_flags = error,warn",
        "enables = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT",
    ]))
    return {"VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation",
            "VK_LAYER_SETTINGS_PATH": str(folder),
            # Without it, the current release does not follow what shaders read and write.
            "VK_LAYER_SYNCVAL_SHADER_ACCESSES_HEURISTIC": "1"}


def validation_ids(folder):
    """The ids of the messages in its log, which exists only if the layer ran."""
    return set(re.findall(r"\[ ([\w:-]+) \]", (folder / "log").read_text(errors="replace")))


class Measured:
    """One `vkpulse run`: the program's result, and the reports."""

    def __init__(self, folder, *command, env=None, options=()):
        reports = [folder / "report.prom", folder / "report.json"]
        self.result = run(VKPULSE, "run", "--no-serve", "--report", reports[0], "--report",
                          reports[1], *options, "--", *command, env=env)
        self.metrics = Metrics(reports[0].read_text())
        self.apps = json.loads(reports[1].read_text())["apps"]

    def node(self, path, family="gpu_sections"):
        """A section or pipeline of the only device, as the JSON profile has it."""
        [node] = [device for app in self.apps for device in app.get(family, [])]
        for name in path.split("/"):
            [node] = [child for child in node["children"] if child["name"] == name]
        return node

    def by_section(self, metric):
        return self.metrics.by("section", f"vkpulse_gpu_section_{metric}")

    def commands(self, kind):
        return self.metrics.sum("vkpulse_vulkan_commands_total", command=kind)

    def busy_seconds(self):
        return self.metrics.sum("vkpulse_gpu_busy_seconds_total")

    def losses(self):
        return {s.labels["reason"]: s.value for s in self.metrics.samples if s.value and s.name in (
            "vkpulse_dropped_samples_total", "vkpulse_timing_errors_total")}

    def printed(self, word):
        """The numbers on each line of the program's output that starts with this word."""
        lines = [line.split() for line in self.result.stdout.splitlines()]
        return [[int(number) for number in line[1:]] for line in lines if line[:1] == [word]]


def validated(folder, *command, env, options=(), losses=None):
    """Runs a program bare and measured, and checks that it gains no message and loses no sample."""
    bare = run(*command, env={**env, **validation(folder / "bare")})
    measured = Measured(folder, *command, env={**env, **validation(folder / "measured")},
                        options=options)
    gained = validation_ids(folder / "measured") - validation_ids(folder / "bare")
    assert not gained, (folder / "measured/log").read_text()[:6000]
    assert measured.losses() == (losses or {})
    assert measured.busy_seconds() > 0
    return bare, measured
