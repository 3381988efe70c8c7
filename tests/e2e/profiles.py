"""Saved profiles: recorded ones, ones made from lists of durations, and ways to look into them."""

import collections
import json
import math
from pathlib import Path

from harness import BUILT

GAME = BUILT / "tests/programs/cli/game"
PARTICLES = BUILT / "examples/particles/particles"
RECORDED = Path(__file__).parent / "recorded"
VERSION_1 = RECORDED / "version-1.json"
US, MS = 10**3, 10**6


def saved(path):
    return json.loads(Path(path).read_text())


def by_path(nodes, above=()):
    """Every node, by the tuple of names down to it."""
    found = {}
    for item in nodes:
        path = (*above, item["name"])
        found |= {path: item, **by_path(item.get("children", []), path)}
    return found


def timing(durations, children=(), frames=None):
    """With `frames`, the calls are spread evenly over so many."""
    total = sum(durations)
    buckets = collections.Counter(str(math.ceil(8 * math.log2(ns / 1e9))) for ns in durations)
    result = {"calls": len(durations), "total_ns": total,
              "self_ns": total - sum(child.get("total_ns", 0) for child in children),
              "min_ns": min(durations), "max_ns": max(durations), "last_ns": durations[-1],
              "last_end_ns": 1, "histogram": buckets}
    if frames:
        result["window"] = {"calls": len(durations), "total_ns": total, "frames": frames,
                            "ns_per_frame": total / frames, "frame_min_ns": total // frames,
                            "calls_per_frame": len(durations) / frames,
                            "frame_max_ns": total // frames}
    return result


def node(name, durations=None, *children, frames=None, **values):
    return {"name": name, "first_seen_unix_ns": 1, "children": children, **values,
            **(timing(durations, children, frames) if durations else {})}


def app(name="game", labels=None, **families):
    return {"name": name, "labels": labels or {}, "running_processes": 0, "first_seen_unix_ns": 1,
            "active_unix_ns": 1, "elapsed_ns": 10**9, "processes": [], **families}


def write(path, *apps):
    path.write_text(json.dumps({"format": "vkpulse-profile", "version": 1, "taken_unix_ns": 10**18,
                                "taken_ns": 1, "apps": apps}))
    return path
