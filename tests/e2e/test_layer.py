"""The layer as the loader and a user meet it."""

import json
import re
from xml.etree import ElementTree

import pytest

from gpu_runs import INSTALLED_LAYER, SCENES, Measured, validated
from harness import BUILT, CONDA, CURRENT_LAVAPIPE, DRIVERS, PREFIX, ROOT, run
from servers import serve
from shader_tools import RUN_SHADERS, STAGES, compiled

LIBRARY = PREFIX / "lib/libVkLayer_vkpulse.so"
MANIFEST = PREFIX / "share/vulkan/implicit_layer.d/VkLayer_vkpulse.json"


@pytest.fixture
def server():
    with serve() as running:
        yield running


def dispatches(server):
    return sum(s.value for s in server.metrics().select("vkpulse_vulkan_commands_total",
                                                        command="dispatch"))


@pytest.mark.parametrize("variables, expected", [
    ({}, 2), ({"VKPULSE": "0"}, 0), ({"VKPULSE_DISABLE": "1"}, 0)], ids=["on", "off", "disabled"])
def test_the_installed_layer_is_on_only_when_asked(server, variables, expected):
    run(SCENES, "counted", 2, env={**INSTALLED_LAYER, **variables})
    assert dispatches(server) == expected


@pytest.mark.parametrize("driver", DRIVERS)
def test_a_layer_that_stands_twice_in_a_chain_measures_once(tmp_path, server, driver):
    """The second time it is explicit, below another layer, and from another copy of the shim."""
    manifest = json.loads(MANIFEST.read_text())
    for name in ["enable_environment", "disable_environment"]:
        del manifest["layer"][name]
    manifest["layer"].update(name="VK_LAYER_VKPULSE_again", library_path=str(tmp_path / "again.so"))
    (tmp_path / "again.so").write_bytes(LIBRARY.read_bytes())
    (tmp_path / "libvkpulse.so.0").symlink_to(PREFIX / "lib/libvkpulse.so.0")
    (tmp_path / "again.json").write_text(json.dumps(manifest))
    others = driver.get("VK_LAYER_PATH", "/usr/share/vulkan/explicit_layer.d")
    result = run(SCENES, "counted", 2, env={
        **driver, **INSTALLED_LAYER, "VK_LAYER_PATH": f"{others}:{tmp_path}",
        "VK_LOADER_DEBUG": "layer",
        "VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation:VK_LAYER_VKPULSE_again"})
    assert re.search('Insert.* layer "?VK_LAYER_VKPULSE_again', result.stderr)
    assert dispatches(server) == 2


def test_the_layer_exports_one_function_and_needs_only_libvkpulse():
    symbols = run("nm", "--dynamic", "--defined-only", LIBRARY).stdout
    assert re.findall(r" T (\w+)", symbols) == ["vkNegotiateLoaderLayerInterfaceVersion"]
    needed = set(re.findall(r"NEEDED +(\S+)", run("objdump", "-p", LIBRARY).stdout))
    assert needed - {"libc.so.6"} == {"libvkpulse.so.0"}


@pytest.mark.parametrize("name", ["VKPULSE_DETAIL", "VKPULSE_STATISTICS", "VKPULSE_STAMP_BUDGET"])
def test_a_bad_setting_gets_one_line_and_the_default(server, name):
    result = run(SCENES, "instances", env={**INSTALLED_LAYER, name: "-5x"})
    assert result.stderr.count(f'vkpulse: {name} is "-5x", not ') == 1
    assert server.metrics().sum("vkpulse_gpu_section_duration_seconds_count",
                                section="instance") == 3


@pytest.mark.parametrize("driver", DRIVERS)
def test_a_vulkan_1_0_program_s_device_is_the_one_that_vulkaninfo_sees(tmp_path, display, driver):
    summary = dict(re.findall(r"(\w+) += (.*)", run("vulkaninfo", "--summary", env=driver).stdout))
    measured = Measured(tmp_path, "vkcube", "--c", 2, env=driver)
    [info] = measured.metrics.select("vkpulse_device_info")
    assert (info.labels["name"], info.labels["uuid"]) == (summary["deviceName"],
                                                          summary["deviceUUID"])
    assert info.labels["driver"].startswith(summary["driverName"])


@pytest.mark.parametrize("driver", DRIVERS)
def test_a_program_that_leaves_its_devices_to_their_instances_can_make_more(tmp_path, driver):
    assert Measured(tmp_path, SCENES, "forgotten_devices", env=driver).commands("submit") == 13


@pytest.mark.extra
def test_ray_tracing_is_timed_by_pipeline_and_its_builds_as_such(tmp_path):
    words, shaders = STAGES["rays"]
    bare, measured = validated(tmp_path, RUN_SHADERS, *words, "submits=3",
                               *(compiled(tmp_path, name) for name in shaders),
                               env=CURRENT_LAVAPIPE)
    assert measured.result.stdout.splitlines()[-1] == bare.stdout.splitlines()[-1]
    timed = measured.by_section("duration_seconds_count")
    [rays] = [name for name in timed if re.fullmatch("ray tracing [0-9a-f]{12}", name)]
    assert measured.node(rays, "gpu_pipelines")["calls"] == measured.commands("trace") == 3
    assert timed["build"] >= 1 and measured.commands("build") == 2


@pytest.mark.parametrize("compiler", [["gcc", "-xc"], ["g++", "-xc++"]], ids=["c", "c++"])
@pytest.mark.parametrize("flag", ["-lvkpulse", "-DVKP_DISABLE"])
def test_the_header_may_precede_volk_and_finds_the_loader_even_when_disabled(tmp_path, compiler,
                                                                             flag):
    source = """
        #include <vkpulse/vulkan.h>
        #define VOLK_IMPLEMENTATION
        #include <volk.h>
        int main(void) {
            volkInitializeCustom(vkp_vulkan_loader(NULL));
            return volkGetInstanceVersion() < VK_API_VERSION_1_1;
        }"""
    run(*compiler, "-Wall", "-Wextra", "-Wpedantic", "-Werror", f"-I{PREFIX}/include", "-",
        f"-L{PREFIX}/lib", f"-Wl,-rpath,{PREFIX}/lib", flag, "-o", tmp_path / "program",
        input=source)
    run(tmp_path / "program")


@pytest.mark.parametrize("compiler", [["gcc", "-xc"], ["clang", "-xc++"]], ids=["c", "c++"])
def test_the_header_compiles_and_leaves_nothing_when_disabled(tmp_path, compiler):
    source = """
        #include <vkpulse/vulkan.h>
        int record(VkDevice device, VkCommandBuffer commands) {
            VKP_GPU_SCOPE(commands, "a");
            VKP_GPU_SCOPE(commands, "b");
            vkp_sample_create(device, 1, "c");
            return vkp_sample_begin(commands, 1) == VKP_OK;
        }"""
    for flags, uses_library in [([], True), (["-DVKP_DISABLE"], False)]:
        run(*compiler, "-Wall", "-Wextra", "-Wshadow", "-Werror", f"-I{PREFIX}/include", *flags,
            "-c", "-",
            "-o", tmp_path / "o", input=source)
        assert ("vkp_" in run("nm", tmp_path / "o").stdout) == uses_library


@pytest.mark.extra
def test_our_declarations_and_hooks_match_the_current_headers(tmp_path):
    run("gcc", "-DCURRENT", "-Werror", f"-I{CONDA}/include", f"-I{ROOT}", "-o",
        tmp_path / "current",
        ROOT / "tests/programs/gpu/declarations.c")
    declared = run(BUILT / "tests/programs/gpu/declarations").stdout
    assert declared == run(tmp_path / "current").stdout

    header = (CONDA / "include/vulkan/vulkan_core.h").read_text()
    forms = re.findall(r"PFN_(vk(?:Cmd(?:Draw|Dispatch|Trace|BeginRender|EndRender|NextSubpass"
                       r"|Execute)|QueueSubmit)\w*)\)", header)
    assert len(forms) > 50
    assert set(forms) - set(declared.split()) == set()

    registry = ElementTree.parse(CONDA / "share/vulkan/registry/vk.xml")
    aliases = {command.get("name") for command in registry.iterfind("commands/command[@alias]")
               if command.get("alias") in declared.split()}
    extensions = dict(re.findall(r"(vk\w+) (VK_\w+)", declared))
    assert set(extensions) == aliases
    for alias, extension in extensions.items():
        assert registry.find(f".//extension[@name='{extension}']//command[@name='{alias}']") \
            is not None
