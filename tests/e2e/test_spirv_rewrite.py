"""Executed counts through the C API: rewritten shaders on real drivers, with no layer."""

import pytest

import shader_generator
from harness import CURRENT_LAVAPIPE, DRIVERS, LAVAPIPE, PREFIX, SWIFTSHADER, run
from servers import serve
from shader_tools import (KNOWN, REWRITE_FILES, SOURCES, VALIDATED, N, P, assembled, compiled,
                          current_tool, disassembled, run_shaders, runs_of, shaders_of, stage_cases)

EXECUTED = "vkpulse_spirv_executed_instructions_total"
METHODS = ["subgroups", "alone"]


@pytest.fixture
def server():
    with serve() as running:
        yield running


def count_by_each_method(server, driver, *words):
    """The shaders after a run with each method, whose output must be that of the originals."""
    plain = run_shaders("stores=1", *words, env=driver)
    found = []
    for method in METHODS:
        counted = run_shaders(f"count={method}", *words,
                              env={**driver, **VALIDATED, "VKPULSE_APP": method})
        assert counted["output"] == plain["output"]
        found.append(shaders_of(server, method))
    return found


@pytest.mark.parametrize("driver", DRIVERS)
@pytest.mark.parametrize("name", KNOWN)
def test_blocks_run_as_often_as_the_loop_bounds_say(tmp_path, server, driver, name):
    companions, words, expected = KNOWN[name]
    files = [compiled(tmp_path, each) for each in [*companions, name]]
    for shaders in count_by_each_method(server, driver, *words, *files):
        assert runs_of(shaders[name]) == expected


@pytest.mark.parametrize("driver, words, expected", stage_cases())
def test_every_stage_is_counted(tmp_path, server, driver, words, expected):
    files = [compiled(tmp_path, name) for name in expected]
    for shaders in count_by_each_method(server, driver, *words, *files):
        assert {name: runs_of(shader) for name, shader in shaders.items()} == expected


def test_opcodes_and_classes_follow_from_the_blocks(tmp_path, server):
    run_shaders("count=subgroups", *KNOWN["alu.comp"][1], compiled(tmp_path, "alu.comp"), env={})

    metrics, executed = server.metrics(), shaders_of(server)["alu.comp"]["executed"]
    expected = {"OpIMul": 16_777_216, "OpIAdd": 33_554_432, "OpLoad": 101_056_512}
    assert expected.items() <= metrics.by("opcode", EXECUTED).items()
    assert metrics.by("opcode", EXECUTED) == executed["opcodes"]
    classes = metrics.by("class", "vkpulse_spirv_shader_executed_instructions_total",
                         shader="alu.comp.spv")
    assert classes == executed["classes"] and classes["arithmetic"] == 16_777_216 + 33_554_432
    assert (executed["invocations"], executed["instructions"]) == (N, metrics.sum(EXECUTED))


@pytest.mark.parametrize("driver", DRIVERS)
@pytest.mark.parametrize("method", METHODS)
def test_a_counter_carries_past_32_bits(tmp_path, server, driver, method):
    _, words, expected = KNOWN["branchy.comp"]
    run_shaders(f"count={method}", f"preset={2**32 - 1000}", *words,
                compiled(tmp_path, "branchy.comp"), env=driver)
    assert runs_of(shaders_of(server)["branchy.comp"]) == expected


def test_invocations_with_huge_counts_and_small_ones_share_a_subgroup(tmp_path, server):
    """A subgroup's sum has 25 bits for each count. lavapipe ends a loop long before that."""
    module = compiled(tmp_path, "uneven.comp", source="""#version 450
        layout(local_size_x = 7) in;
        layout(binding = 0) buffer Data { uint data[]; };
        void main() {
            uint g = gl_LocalInvocationIndex, x = g;
            for (uint i = g % 3u == 1u ? (1u << 25) + g - 2u : g; i > 0u; i--) x ^= i;
            if (g < 5u) data[g] = x;
        }""")
    turns = sum([0, 2**25 - 1, 2, 3, 2**25 + 2, 5, 6])
    for shaders in count_by_each_method(server, SWIFTSHADER, module):
        assert runs_of(shaders["uneven.comp"]) == [
            7, 2, 5, 7, turns + 7, turns + 7, turns, turns, 7, 5, 7]


@pytest.mark.parametrize("flag", ["-g", "-gV"])
def test_debug_information_gives_counts_by_source_line(tmp_path, server, flag):
    run_shaders("count=subgroups", compiled(tmp_path, "lines.comp", flag), env={})

    shader = shaders_of(server)["lines.comp"]
    assert {line["file"] for line in shader["lines"]} == {str(SOURCES / "lines.comp")}
    runs = {line["line"]: line["executed"]["runs"] for line in shader["lines"]}
    assert [runs[line] for line in range(5, 11)] == [64, 64 * 11, 640, 64, 5, 64]
    extended = {item["name"]: item["executed"]["instructions"] for item in shader["extended_runs"]}
    assert extended == {"Sqrt": 640, "Sin": 5}
    assert "debug" not in shader["executed"]["classes"]


def test_only_a_shader_that_loses_its_early_depth_test_is_marked(tmp_path, server):
    def fragment(name, head, statement=""):
        return compiled(tmp_path, name, source=f"""#version 450
            {head} layout(location = 0) out vec4 o; void main() {{ o = vec4(1); {statement} }}""")
    for shader in (fragment("loses.frag", ""), fragment("late.frag", "", "gl_FragDepth = 0.5;"),
                   fragment("early.frag", "layout(early_fragment_tests) in;")):
        run_shaders("count=subgroups", compiled(tmp_path, "fs.vert"), shader, env=VALIDATED)

    shaders = shaders_of(server)
    assert {name: [mark["mark"] for mark in shader["marks"]] for name, shader in shaders.items()} \
        == {"fs.vert": [], "loses.frag": ["no_early_depth_test"], "late.frag": [], "early.frag": []}
    assert runs_of(shaders["early.frag"]) == [P]


def test_a_switch_on_64_bits_is_counted(tmp_path, server):
    module = assembled(tmp_path / "switch.comp.spv", """
        OpCapability Shader
        OpCapability Int64
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main" %index
        OpExecutionMode %main LocalSize 10 1 1
        OpDecorate %index BuiltIn LocalInvocationIndex
        %void = OpTypeVoid  %procedure = OpTypeFunction %void
        %uint = OpTypeInt 32 0  %ulong = OpTypeInt 64 0
        %input = OpTypePointer Input %uint  %index = OpVariable %input Input
        %main = OpFunction %void None %procedure
        %start = OpLabel  %narrow = OpLoad %uint %index  %wide = OpUConvert %ulong %narrow
        OpSelectionMerge %end None
        OpSwitch %wide %end 1 %some 2 %some 4294967297 %never
        %some = OpLabel  OpBranch %end
        %never = OpLabel  OpBranch %end
        %end = OpLabel  OpReturn
        OpFunctionEnd""")
    for shaders in count_by_each_method(server, LAVAPIPE, module):
        assert runs_of(shaders["switch.comp"]) == [10, 2, 0, 10]


@pytest.mark.parametrize("driver", DRIVERS)
@pytest.mark.parametrize("seed", range(2, 8))
def test_random_control_flow_agrees_with_an_atomic_in_each_block(tmp_path, server, driver, seed):
    is_fragment, is_optimised = seed & 1, seed & 2
    name = "random.frag" if is_fragment else "random.comp"
    generate = shader_generator.fragment_shader if is_fragment else shader_generator.compute_shader
    module = compiled(tmp_path, name, source=generate(seed))
    if is_optimised:
        run("spirv-opt", "--ssa-rewrite", "--merge-blocks", module, "-o", module)
    text, block_count = shader_generator.naively_counted(disassembled(module))
    words = [compiled(tmp_path, "fs.vert")] if is_fragment else ["size=20"]

    naive = run_shaders("stores=1", *words, assembled(tmp_path / f"naive.{name}.spv", text),
                        env=driver)
    expected = [naive["tally"].get(str(block), 0) for block in range(block_count)]
    counted = run_shaders(f"count={METHODS[seed >= 6]}", *words, module, env=driver)
    assert len(set(expected)) > 5
    assert runs_of(shaders_of(server)[name]) == expected
    assert counted["output"] == naive["output"]


@pytest.mark.extra
@pytest.mark.parametrize("target, flags", [
    ("vulkan1.1", []), ("vulkan1.2", ["-gV"]), ("vulkan1.3", ["-g"]), ("vulkan1.3", ["-Os"])])
def test_rewritten_modules_are_valid_in_every_version(tmp_path, target, flags):
    names = [*KNOWN, "fs.vert", "copy.geom", "corners.tesc", "lines.comp"]
    modules = [compiled(tmp_path, name, "--target-env", target, *flags) for name in names]
    if "-gV" in flags:
        modules = [module for module in modules if module.name.startswith(("alu", "lines"))]
    assert run(REWRITE_FILES, tmp_path, *modules).stdout == "ok\n" * len(modules)
    for index in range(len(modules)):
        for method in METHODS:
            run(current_tool("spirv-val"), "--target-env", target,
                tmp_path / f"{index}.{method}.spv")


@pytest.mark.extra
def test_a_module_with_the_vulkan_memory_model_is_counted(tmp_path, server):
    source = (SOURCES / "alu.comp").read_text().replace("\n", """
        #pragma use_vulkan_memory_model
        #extension GL_KHR_memory_scope_semantics : require
    """, 1)
    module = compiled(tmp_path, "model.comp", "--target-env", "vulkan1.3", source=source)
    for shaders in count_by_each_method(server, CURRENT_LAVAPIPE, "constant=2", module):
        assert runs_of(shaders["model.comp"]) == [64, 192, 192, 128, 128, 64]


@pytest.mark.parametrize("compiler", ["gcc -std=c99", "clang++ -xc++ -std=c++20"])
def test_the_header_serves_c_and_cxx_and_can_be_compiled_away(tmp_path, compiler):
    build = [*compiler.split(), "-Wall", "-Wextra", "-Wpedantic", "-Werror", f"-I{PREFIX}/include",
             SOURCES.parent / "every_call.c", "-o", tmp_path / "program"]
    run(*build, f"-L{PREFIX}/lib", f"-Wl,-rpath,{PREFIX}/lib", "-lvkpulse")
    assert run(tmp_path / "program").stdout == "111141110\n"
    run(*build, "-DVKP_DISABLE")
    assert run(tmp_path / "program").stdout == "000000000\n"
