"""The rules of the loader's layer interface that a program can observe."""

from xml.etree import ElementTree

import pytest

from gpu_runs import INSTALLED_LAYER, SCENES, Measured
from harness import BUILT, DRIVERS, run

LOOKUPS = BUILT / "tests/programs/loader/lookups"

# What vkpulse turns on for itself: for the UUID in Vulkan 1.0, and to count executed instructions.
FOR_THE_UUID = {"VK_KHR_get_physical_device_properties2", "VK_KHR_external_memory_capabilities"}
FOR_COUNTING = {"VK_VERSION_1_1", "VK_VERSION_1_2"}


@pytest.fixture(scope="module")
def functions():
    """The functions of each version and extension."""
    registry = ElementTree.parse("/usr/share/vulkan/registry/vk.xml")
    return {part.get("name"): {command.get("name") for command in part.iterfind("require/command")}
            for part in [*registry.iterfind("feature"), *registry.iterfind("extensions/extension")]}


@pytest.mark.parametrize("driver", DRIVERS)
@pytest.mark.parametrize("minor, shaders, turned_on", [
    (0, "static", FOR_THE_UUID), (1, "static", set()), (3, "static", set()),
    (0, "exact", FOR_COUNTING), (3, "exact", set())])
def test_a_program_loses_no_function_and_gains_none_that_is_not_turned_on(
        functions, segments, driver, minor, shaders, turned_on):
    """LLP_LAYER_18, under the layer and through the C API."""
    def found(way, env):
        names = "\n".join(set().union(*functions.values()))
        return set(run(LOOKUPS, way, minor, input=names, env=env).stdout.splitlines())

    bare = found("plain", driver)
    assert "device vkQueueSubmit" in bare and not segments.exists()
    for way, layer in [("plain", INSTALLED_LAYER), ("wrapped", {})]:
        measured = found(way, {**driver, **layer, "VKPULSE_SHADERS": shaders})
        assert bare <= measured
        assert {line.split()[1] for line in measured - bare} <= {
            name for part in turned_on for name in functions[part]}
    assert len(list(segments.glob("*/*/*.segment"))) == 2


@pytest.mark.parametrize("value, dispatches", [("", 2), ("0", 2), ("1", 0)])
def test_under_run_only_a_one_disables_although_the_loader_takes_any_value(tmp_path, value,
                                                                           dispatches):
    measured = Measured(tmp_path, SCENES, "counted", 2, env={"VKPULSE_DISABLE": value})
    counted = measured.metrics.by("command", "vkpulse_vulkan_commands_total")
    assert counted.get("dispatch", 0) == dispatches
