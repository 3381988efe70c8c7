"""Shaders with random control flow, and the naive way to count them: an atomic in each block."""

import random
import re

from shader_tools import instructions

HEAD = """#version 450
#extension GL_EXT_demote_to_helper_invocation : enable
layout(binding = 0) buffer Data { uint data[]; };
uint x;
bool chance(uint eighths) { x = x * 1664525u + 1013904223u; return (x >> 13 & 7u) < eighths; }
"""

STOPS = ("OpKill", "OpTerminateInvocation", "OpDemoteToHelperInvocation")
ENDS = ("OpBranch", "OpSwitch", "OpReturn", "OpUnreachable", "OpSelectionMerge", "OpLoopMerge")


class Generator:
    def __init__(self, seed, stops):
        self.random, self.stops, self.functions, self.loops = random.Random(seed), stops, 0, 0

    def condition(self):
        simple = f"chance({self.random.randint(1, 7)}u)"
        return self.random.choice([simple, simple, f"({simple} && chance(5u))",
                                   f"({simple} || chance(2u))"])

    def body(self, depth, exits):
        return "{ " + " ".join(self.statement(depth + 1, exits)
                               for _ in range(self.random.randint(1, 2))) + " }"

    def loop(self, depth, exits):
        self.loops += 1
        i, body = f"i{self.loops}", self.body(depth, exits | {"break", "continue"})
        return self.random.choice([f"for (uint {i} = x >> 9 & 3u; {i} > 0u; {i}--) {body}",
                                   f"uint {i} = 0u; do {body} while (++{i} < 3u && chance(5u));"])

    def switch(self, depth, exits):
        cases = [f"{label}: {self.body(depth, exits | {'break'})}"
                 + self.random.choice(["", " break;", " break;"])
                 for label in ("case 0u", "case 1u: case 2u", "default")]
        return f"switch (x >> 11 & 3u) {{ {' '.join(cases)} }}"

    def statement(self, depth, exits):
        choices = [lambda: f"x ^= x >> {self.random.randint(3, 17)};",
                   lambda: f"if (chance(1u)) {self.random.choice(sorted(exits))};"]
        if self.functions:
            choices.append(lambda: f"f{self.random.randrange(self.functions)}();")
        if depth < 3:
            choices += [
                lambda: f"if ({self.condition()}) {self.body(depth, exits)}",
                lambda: f"if (chance(4u)) {self.body(depth, exits)} else {self.body(depth, exits)}",
                lambda: self.loop(depth, exits), lambda: self.switch(depth, exits)]
        return self.random.choice(choices)()

    def function(self, name, depth):
        exits = {"return", *self.stops}
        return f"void {name}() {{ {self.body(depth, exits)} {self.body(depth, exits)} }}\n"

    def functions_and_start(self):
        text = HEAD
        for _ in range(2):
            text += self.function(f"f{self.functions}", 1)
            self.functions += 1
        return text + self.function("start", 0)


def compute_shader(seed):
    return Generator(seed, []).functions_and_start() + """layout(local_size_x = 24) in;
        void main() { uint i = gl_GlobalInvocationID.x; x = i * 2654435761u; start(); data[i] = x; }
    """


def fragment_shader(seed):
    stops = [["discard"], ["demote"], ["discard", "demote"]][seed % 3]
    return Generator(seed, stops).functions_and_start() + """layout(location = 0) out vec4 color;
        void main() {
            x = uint(gl_FragCoord.x + 64.0 * gl_FragCoord.y) * 2654435761u;
            start();
            color = unpackUnorm4x8(x);
        }
    """


def stopping_functions(lines):
    """The functions in which an invocation may end or become a helper."""
    stopping, count = set(), -1
    while count < len(stopping):
        count = len(stopping)
        for line, words in zip(lines, instructions("\n".join(lines))):
            if words[0] == "OpFunction":
                function = line.split()[0]
            if words[0].startswith(STOPS) or words[0] == "OpFunctionCall" and words[2] in stopping:
                stopping.add(function)
    return stopping


def count_block(block, uint, boolean):
    """Given the boolean type, it asks after helpers: SwiftShader keeps a demoted one's atomics."""
    is_helper = f"""%helper{block} = OpIsHelperInvocationEXT {boolean}
        %add{block} = OpSelect {uint} %helper{block} %n0 %n1"""
    return f"""{is_helper if boolean else f"%add{block} = OpCopyObject {uint} %n1"}
        %at{block} = OpAccessChain %word %tally %n0 %n{block}
        %old{block} = OpAtomicIAdd {uint} %at{block} %n1 %n0 %add{block}"""


def naively_counted(text):
    """A disassembly in which block N adds one to word N at binding 1, and the number of blocks."""
    lines = text.splitlines()
    stopping, uint = stopping_functions(lines), re.search(r"(%\d+) = OpTypeInt 32 0", text)[1]
    boolean = "OpDemote" in text and re.search(r"(%\d+) = OpTypeBool", text)[1]
    result, blocks, is_counted = [], 0, False
    for line, words in zip(lines, instructions(text)):
        splits = (words[0].startswith("OpDemote")
                  or words[0] == "OpFunctionCall" and words[2] in stopping)
        is_counted &= words[0] != "OpLabel"
        if not is_counted and (splits or words[0].startswith(ENDS + STOPS)):
            result.append(count_block(blocks, uint, boolean))
            blocks, is_counted = blocks + 1, not splits
        result.append(line)

    decorations = """OpDecorate %array ArrayStride 4
        OpDecorate %block BufferBlock
        OpMemberDecorate %block 0 Offset 0
        OpDecorate %tally DescriptorSet 0
        OpDecorate %tally Binding 1"""
    declarations = f"""%array = OpTypeRuntimeArray {uint}
        %block = OpTypeStruct %array
        %pointer = OpTypePointer Uniform %block
        %word = OpTypePointer Uniform {uint}
        %tally = OpVariable %pointer Uniform
    """ + "\n".join(f"%n{i} = OpConstant {uint} {i}" for i in range(blocks + 1))
    result.insert(next(i for i, line in enumerate(result) if " OpFunction " in line), declarations)
    result.insert(next(i for i, line in enumerate(result) if " OpType" in line), decorations)
    return "\n".join(result), blocks
