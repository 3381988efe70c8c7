"""The layer's hooks, against what the current registry says that each command does."""

import re
from xml.etree import ElementTree

import pytest

from harness import BUILT, CONDA, run

# Queries, markers and the edges of scopes, which take no time worth a section.
NO_WORK = re.compile(r"vkCmd(Write\w*(Timestamp|Properties|Marker)|ResetQueryPool"
                     r"|Set(Checkpoint|Performance)|BeginCustomResolve|CopyGpaSessionResults"
                     r"|(Begin|Control|End)(ConditionalRendering|VideoCoding))")


@pytest.mark.extra
def test_every_action_command_is_hooked_or_does_no_work():
    registry = ElementTree.parse(CONDA / "share/vulkan/registry/vk.xml")
    actions = {command.findtext("proto/name") for command in registry.iterfind("commands/command")
               if "action" in command.get("tasks", "")}
    headers = "".join(path.read_text() for path in (CONDA / "include/vulkan").glob("vulkan_*.h"))
    work = {name for name in actions if f"PFN_{name})" in headers and not NO_WORK.match(name)}
    assert len(work) > 90
    assert work - set(run(BUILT / "tests/programs/gpu/declarations").stdout.split()) == set()


@pytest.mark.extra
def test_a_driver_knows_no_command_for_work_that_is_not_hooked():
    """Its names come from newer headers than are packaged, so we go by their verbs."""
    driver = (CONDA / "lib/libvulkan_lvp.so").read_bytes()
    verbs = rb"Draw|Dispatch|Trace|Copy|Fill|Update|Blit|Resolve|Clear|Build|Execute|Decompress"
    work = {name.decode() for name in re.findall(rb"(vkCmd(?:%b)\w*)\0" % verbs, driver)}
    assert "vkCmdDispatchIndirect2KHR" in work
    hooked = set(run(BUILT / "tests/programs/gpu/declarations").stdout.split())
    assert {name for name in work - hooked if not NO_WORK.match(name)} == set()
