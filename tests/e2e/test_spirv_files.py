"""`vkpulse spirv`: static counts for files and folders, held to spirv-dis."""

import array
import json
import os
import struct

import pytest

from harness import VKPULSE, run
from shader_tools import SOURCES, assembled, compiled, disassembled, opcodes_of

SPIRV = [VKPULSE, "spirv"]


def modules(*paths, **options):
    return json.loads(run(*SPIRV, "--json", *paths, **options).stdout)["modules"]


@pytest.fixture
def module(tmp_path):
    return compiled(tmp_path, "lines.comp")


def test_counts_agree_with_the_disassembler(tmp_path):
    files = [compiled(tmp_path, source.name, "-g") for source in sorted(SOURCES.iterdir())]
    found = modules(tmp_path)
    assert [each["file"] for each in found] == sorted(map(str, files))
    for each in found:
        expected = opcodes_of(disassembled(each["file"]))
        assert each["opcodes"] == expected
        assert each["instructions"] == sum(expected.values()) == sum(each["classes"].values())
        assert each["bytes"] == os.path.getsize(each["file"])
    assert {each["entry_points"][0]["stage"] for each in found} == {
        "vertex", "tessellation_control", "tessellation_evaluation", "geometry", "fragment",
        "compute", "task", "mesh", "ray_generation", "intersection", "any_hit", "closest_hit",
        "miss", "callable"}


def test_extended_instructions_have_their_own_names_and_class(module):
    [found] = modules(module)
    assert found["extended"] == [{"set": "GLSL.std.450", "name": name, "count": 1}
                                 for name in ("Sqrt", "Sin")]
    assert found["classes"]["arithmetic"] == 3  # and the loop's OpIAdd


def test_opcodes_that_the_grammar_calls_reserved_have_a_class(tmp_path):
    [found] = modules(compiled(tmp_path, "rays.rgen"))
    assert found["classes"]["ray_tracing"] == 2 and "other" not in found["classes"]


def test_what_is_newer_than_the_grammar_is_counted_under_its_number(tmp_path):
    path = assembled(tmp_path / "new.spv", """
        OpCapability Shader
        %1 = OpExtInstImport "NonSemantic.Tomorrow"
        OpMemoryModel Logical GLSL450
        %2 = OpTypeVoid
        %3 = OpExtInst %2 %1 77""")
    path.write_bytes(path.read_bytes() + struct.pack("<3I", 2 << 16 | 60000, 9, 1 << 16 | 60000))
    [found] = modules(path)
    assert found["opcodes"]["60000"] == found["classes"]["other"] == 2
    assert found["extended"] == [{"set": "NonSemantic.Tomorrow", "name": "77", "count": 1}]


def test_either_byte_order_is_the_same_shader(tmp_path, module):
    words = array.array("I", module.read_bytes())
    words.byteswap()
    (tmp_path / "swapped.spv").write_bytes(words.tobytes())
    ours, swapped = modules(module, tmp_path / "swapped.spv")
    assert {**ours, "file": ""} == {**swapped, "file": ""}


@pytest.mark.parametrize("spoil, message", [
    (lambda path: (SOURCES / "lines.comp").read_bytes(), "GLSL source"),
    (lambda path: disassembled(path).encode(), "assembly text"),
    (lambda path: b"float4 main() : SV_Target { return 0; }", "this is text"),
    (lambda path: b"", "empty"),
    (lambda path: path.read_bytes()[:-2], "truncated"),
    (lambda path: path.read_bytes()[:-4], "truncated"),
    (lambda path: path.read_bytes()[:20], "truncated"),
    (lambda path: path.read_bytes()[:28], "truncated"),
    (lambda path: path.read_bytes()[:32], "truncated"),
    (lambda path: path.read_bytes() + bytes(4), "malformed"),
    (lambda path: b"\x7fELF" + bytes(60), "not SPIR-V"),
])
def test_a_bad_file_is_named_for_what_it_is_and_others_are_done(tmp_path, module, spoil, message):
    bad = tmp_path / "bad.spv"
    bad.write_bytes(spoil(module))
    result = run(*SPIRV, bad, module, "--json", status=1)
    [line] = result.stderr.splitlines()
    assert line.startswith(f"vkpulse: {bad}: ") and message in line
    assert [each["file"] for each in json.loads(result.stdout)["modules"]] == [str(module)]


def test_a_folder_is_searched_by_content_through_links_and_loops(tmp_path, module):
    folder = tmp_path / "shaders"
    (folder / "deep").mkdir(parents=True)
    (folder / "deep/loop").symlink_to(folder)
    (folder / "deep/linked.bin").symlink_to(module)
    (folder / "source.comp").write_text("#version 450")
    os.mkfifo(folder / "pipe.spv")
    with open(os.fsencode(folder) + b"/caf\xe9\n.spv", "wb") as odd:
        odd.write(module.read_bytes())
    assert [each["file"] for each in modules(folder)] == [f"{folder}/caf\\xe9\\x0a.spv",
                                                          f"{folder}/deep/linked.bin"]


def test_a_path_with_nothing_to_count_says_so(tmp_path):
    result = run(*SPIRV, SOURCES, tmp_path / "absent", status=1)
    assert "holds no SPIR-V" in result.stderr and "No such file" in result.stderr
    assert "no file or folder" in run(*SPIRV, "--json", status=2).stderr


def test_a_module_may_come_from_a_pipe(module):
    result = run(*SPIRV, "--json", "--", "/dev/stdin", input=module.read_bytes(), text=False)
    assert json.loads(result.stdout)["modules"][0]["id"] == modules(module)[0]["id"]


def test_the_table_totals_distinct_modules(module):
    loads = opcodes_of(disassembled(module))["OpLoad"]
    rows = [line.split() for line in run(*SPIRV, module, module).stdout.splitlines() if line]
    assert sum(row[-2:] == ["(compute", "main)"] for row in rows) == 2
    counts = {row[-1]: row[0] for row in rows}
    assert (counts["OpLoad"], counts["Sqrt"], counts["arithmetic"]) == (str(loads), "1", "3")
