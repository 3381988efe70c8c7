"""Compiling and running the test shaders, what they are known to run, and reading the counts."""

import collections
import json
import re

import pytest

from harness import BUILT, CONDA, CURRENT_LAVAPIPE, DRIVERS, LAVAPIPE, ROOT, run

SOURCES = ROOT / "tests/programs/spirv/shaders"
RUN_SHADERS = BUILT / "tests/programs/spirv/run_shaders"
REWRITE_FILES = BUILT / "tests/programs/spirv/rewrite_files"
VALIDATED = {"VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation"}

# Invocations of 1,024 workgroups; iterations of branchy.comp; pixels inside the scissor.
N, T, P = 65536, 126 * 65536, 63 * 63

# For each shader: its companions, how it is run, and the invocations through each block. These
# follow from the loop bounds and conditions, as compiled by glslang without optimisation.
KNOWN = {
    "alu.comp": ([], ["size=1024", "constant=256"], [N, 257 * N, 257 * N, 256 * N, 256 * N, N]),
    "branchy.comp": ([], ["size=1024"], [N, T + N, T + N, T, T // 4, 3 * T // 4, T // 4, T // 2,
                                         3 * T // 4, T, T, N]),
    "wide.comp": ([], ["size=1024"], [N] + [N // 2, N] * 48),
    "kill.frag": (["fs.vert"], [], [P, 3024, P, 945, 3024]),
    "demote.frag": (["fs.vert"], [], [P, 3024, P, 945, 0, 3024]),
}

# Pipelines with the other stages, in the same form, with counts for each shader.
STAGES = {
    "vertex": (["size=5"], {"fs.vert": [15], "plain.frag": [5 * P]}),
    "geometry": ([], {"fs.vert": [3], "copy.geom": [2, 1, 1, 4, 4, 3, 3, 1], "plain.frag": [P]}),
    "tessellation": ([], {"fs.vert": [3], "corners.tesc": [3, 1, 3], "corners.tese": [3],
                          "plain.frag": [P]}),
    "mesh": (["size=2"], {"one.task": [16, 6, 16], "triangle.mesh": [8, 6, 2, 8],
                          "plain.frag": [2 * P]}),
    "rays": (["size=64"], {"rays.rgen": [64], "rays.rint": [48, 32], "rays.rchit": [32],
                           "rays.rahit": [48, 16, 32, 16, 16], "rays.rmiss": [32],
                           "rays.rcall": [64]}),
}


def compiled(folder, name, *flags, source=None):
    """A test shader, or the given source, as FOLDER/NAME.spv."""
    path = SOURCES / name
    if source:
        path = folder / name
        path.write_text(source)
    needs_new_spirv = path.suffix in (".task", ".mesh") or path.suffix.startswith(".r")
    target = ["--target-env", "vulkan1.3"] if needs_new_spirv else []
    run("glslangValidator", "-V", *target, *flags, path, "-o", folder / f"{name}.spv")
    return folder / f"{name}.spv"


def assembled(path, text, target="vulkan1.0"):
    run("spirv-as", "--preserve-numeric-ids", "--target-env", target, "-", "-o", path, input=text)
    return path


def disassembled(path, tool="spirv-dis"):
    return run(tool, "--raw-id", "--no-header", "--no-indent", path, errors="replace").stdout


def instructions(text):
    """The words of each instruction in a disassembly, from its opcode on, without strings."""
    text = re.sub(r'"(\\.|[^"\\])*"', '""', text, flags=re.DOTALL)
    return [re.sub(r"^%\w+ = ", "", line).split() for line in text.splitlines() if line]


def opcodes_of(text):
    return dict(collections.Counter(words[0] for words in instructions(text)))


def current_tool(name):
    """One of today's SPIRV-Tools."""
    return CONDA / "bin" / name


def stage_cases():
    """For parametrize: a driver, the words and the counts of each of STAGES that it can run."""
    for param in DRIVERS:
        [driver] = param.values
        for name, (words, counts) in STAGES.items():
            if driver == CURRENT_LAVAPIPE or name == "vertex" or (
                    driver == LAVAPIPE and name in ("geometry", "tessellation")):
                yield pytest.param(driver, words, counts, marks=param.marks,
                                   id=f"{param.id}-{name}")


def run_shaders(*words, env, under=()):
    """What the program printed. With the validation layer on, it must have nothing to say."""
    result = run(*under, RUN_SHADERS, *words, env=env)
    assert "VUID" not in result.stdout + result.stderr, result.stdout + result.stderr
    return json.loads(result.stdout)


def shaders_of(server, app="run_shaders"):
    """Each shader of an app in full detail, by the name of its source."""
    found = {}
    for listed in server.json(f"/shaders.json?app={app}")["apps"][0]["shaders"]:
        [shader] = server.json(f"/shaders/{listed['id']}.json?app={app}")["apps"][0]["shaders"]
        found[shader["name"].removesuffix(".spv")] = shader
    return found


def runs_of(shader, counting="executed"):
    return [block[counting]["runs"] for block in shader["blocks"]]
