"""Real programs, as commands, and the check that each must pass."""

import re

from gpu_runs import validated
from harness import SWIFTSHADER

VKCUBE = ["vkcube", "--c", 100]
ZINK = ["env", "LIBGL_ALWAYS_SOFTWARE=1", "MESA_LOADER_DRIVER_OVERRIDE=zink", "glmark2",
        "-s", "320x240", "-b", "build:duration=0.5", "-b", "shadow:duration=0.5"]
# glmark2 destroys its window while Zink's thread may still present, and then fails by itself.
ZINK_IN_ORDER = [ZINK[0], "GALLIUM_THREAD=0", *ZINK[1:]]
BLUR = "gblur_vulkan,scale_vulkan=160:120"
PLACEBO = "libplacebo=w=640:h=480"


def ffmpeg(filters, program="ffmpeg", frames=25):
    return [program, "-nostdin", "-v", "warning", "-init_hw_device", "vulkan=vk",
            "-filter_hw_device",
            "vk", "-f", "lavfi", "-i", f"testsrc2=s=320x240:d={frames / 25}", "-vf",
            f"format=yuv420p,hwupload,{filters},hwdownload,format=yuv420p", "-f", "framemd5", "-"]


def unharmed(folder, command, driver, detail="pass", output=lambda text: text):
    """
    Checks that a program keeps its status and what `output` takes from its standard output, gains
    no validation message and loses no sample; and that its GPU time is accounted for.
    """
    bare, measured = validated(folder, *command, env=driver, options=["--detail", detail])
    # The validation layer announces its log's path there.
    said = measured.result.stdout.replace(f"{folder}/measured", f"{folder}/bare")
    assert output(said) == output(bare.stdout)
    in_sections = sum(measured.by_section("self_seconds_total").values())
    assert 0 < in_sections <= measured.busy_seconds() + 1e-6
    return measured


def without_rates(text):
    """glmark2's output, less the speeds."""
    return [line.split("FPS")[0] for line in text.splitlines() if "Score" not in line]


def frames_on(driver):
    """ffmpeg's output. On SwiftShader its frames differ in every run, with or without vkpulse."""
    return lambda text: re.sub(r"\b[0-9a-f]{32}\b", "", text) if driver is SWIFTSHADER else text
