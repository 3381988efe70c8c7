"""
sweep_modules.py FOLDER...

Holds every .spv file under the folders to today's SPIRV-Tools: static counts must agree with
spirv-dis, and a module that passes spirv-val must still pass once it is rewritten. Needs the build
and the packages of `tools/test --all`.
"""

import collections
import json
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import CONDA, VKPULSE, run
from shader_tools import REWRITE_FILES, current_tool, disassembled, opcodes_of

GRAMMAR = json.loads((CONDA / "include/spirv/unified1/spirv.core.grammar.json").read_text())
NUMBERS = {name: row["opcode"] for row in GRAMMAR["instructions"]
           for name in (row["opname"], str(row["opcode"]), *row.get("aliases", []))}


def by_number(counts):
    """Grammars differ in which alias they prefer, and in which opcodes they know."""
    return {NUMBERS[name]: count for name, count in counts.items()}


def complaint(path, target):
    result = run(current_tool("spirv-val"), "--scalar-block-layout", "--target-env", target, path,
                 status=None, errors="replace")
    return result.stderr if result.returncode else ""


def check(path):
    """What became of a module. An outcome in capitals is a failure."""
    found = json.loads(run(VKPULSE, "spirv", "--json", path, status=None).stdout)["modules"]
    expected = opcodes_of(disassembled(path, current_tool("spirv-dis")))
    if not found or by_number(found[0]["opcodes"]) != by_number(expected):
        return f"COUNTS DIFFER: {path}"
    target = next((env for env in ("vulkan1.3", "spv1.6") if not complaint(path, env)), None)
    with tempfile.TemporaryDirectory() as folder:
        outcome = run(REWRITE_FILES, folder, path, env={"VKPULSE_DIR": folder}).stdout.strip()
        if outcome != "ok":
            return f"left unchanged{'' if target else ', and invalid to begin with'}: {outcome}"
        if not target:
            return "rewritten, but invalid to begin with"
        problems = "".join(complaint(each, target) for each in Path(folder).glob("*.spv"))
    return f"INVALID ONCE REWRITTEN: {path}: {problems}" if problems else f"valid for {target}"


def main(folders):
    paths = sorted(path for folder in folders for path in Path(folder).rglob("*.spv"))
    with ThreadPoolExecutor(2) as pool:
        outcomes = collections.Counter(pool.map(check, paths))
    for outcome, count in outcomes.most_common():
        print(f"{count:6}  {outcome}")
    return not paths or any(outcome[0].isupper() for outcome in outcomes)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
