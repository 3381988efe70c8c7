"""Each format, judged by other people's parsers, whatever the names hold."""

import json
import os
import re

import pytest
from prometheus_client.openmetrics.parser import text_string_to_metric_families

from harness import BUILT, ROOT, VKPULSE, Metrics, run
from servers import CALLS, HOSTILE_NAMES, SCRIPTED, scripted, serve

OPENMETRICS = {"Accept": "application/openmetrics-text; version=1.0.0"}
TREE = ["begin", "a", "begin", "b", "count", "c", 1, "end", "count", "bb", 1, "count", "b/c", 1,
        "end", "count", "ab", 1]


def paths(sections, above=""):
    return [path for section in sections for path in
            [above + section["name"],
             *paths(section.get("children", []), f"{above}{section['name']}/")]]


def test_any_name_is_valid_in_every_text_format(display):
    run(VKPULSE, "run", "--no-serve", "vkcube", "--c", 3)
    words = [word for name in HOSTILE_NAMES for word in ("count", os.fsdecode(name), 1)]
    env = {"VKPULSE_APP": 'a"\\\n', "VKPULSE_LABELS": 'k=}"\\'}
    with scripted(*words, "frames", 2, env=env), serve() as server:
        text, strict = server.get("/metrics"), server.get("/metrics", headers=OPENMETRICS).decode()
        app = server.json("/profile.json")["apps"][0]
    spelled = {*HOSTILE_NAMES.values(), "work"}

    run("promtool", "check", "metrics", input=text, text=False)
    samples = Metrics(text.decode()).samples
    strict_samples = [s for f in text_string_to_metric_families(strict) for s in f.samples]
    assert len({(s.name, *s.labels.items()) for s in samples}) == len(samples)
    assert {s.labels["section"] for s in strict_samples if s.name == CALLS} == spelled
    assert {s.name for s in strict_samples} >= {s.name for s in samples if "average" not in s.name}
    assert set(paths(app["cpu_sections"])) == spelled
    assert (app["name"], app["labels"]) == ('a"\\\\\\x0a', {"k": '}"\\\\'})


def test_metrics_and_their_series_are_sorted():
    for app in ("b", "a"):
        run(SCRIPTED, "count", "z", 1, *TREE, "count", "a b", 1, env={"VKPULSE_APP": app})
    with serve() as server:
        text = server.get("/metrics").decode()
    names = re.findall(r"^# TYPE (\S+)", text, re.MULTILINE)
    series = [(s.labels["app"], s.labels["section"]) for s in Metrics(text).select(CALLS)]
    assert names == sorted(set(names)) and series == sorted(series) and len(series) == 16


def test_a_very_long_path_is_cut_and_stays_distinct():
    deep = ["begin", "é" * 100] * 20
    run(SCRIPTED, *deep, "count", "x", 2, "count", "y", 3, *["end"] * 20)
    with serve() as server:
        calls = server.metrics().by("section", CALLS)
    assert sorted(calls.values()) == [1] * 20 + [2, 3]
    assert max(len(path.encode()) for path in calls) <= 1024


def test_collect_selects_the_groups_that_the_manual_lists(display):
    run(VKPULSE, "run", "--no-serve", "vkcube", "--c", 3)
    manual = (ROOT / "docs/metrics.md").read_text()
    groups = {re.search(r"`(\w+)`", part)[1]: set(re.findall(r"^\| `(\w+)`", part, re.MULTILINE))
              for part in manual.split("\n### ")[1:]}

    def names(query):
        text = server.get(f"/metrics?{query}").decode()
        return set(re.findall(r"^# TYPE (\S+)", text, re.MULTILINE))
    run(SCRIPTED, "frames", 2)
    with serve() as server:
        everything = names("")
        for group, listed in groups.items():
            assert names(f"collect[]={group}") == everything & listed != set()
        both = groups["cpu"] | groups["gpu"]
        assert names("collect%5B%5D=cpu&collect[]=gpu") == everything & both
    assert everything <= set().union(*groups.values())


def test_json_and_buckets_give_known_durations_exactly(tmp_path):
    durations = [0, 953, 954, 976_562, 976_563, 500_000_000, 4_000_000_000, 4_000_000_001]
    run(VKPULSE, "run", "--no-serve", "--report", tmp_path / "r.json",
        "--report", tmp_path / "r.prom", SCRIPTED, "device", "s",
        input="".join(f"{ns}\n" for ns in durations))
    metrics = Metrics((tmp_path / "r.prom").read_text())
    buckets = metrics.by("le", "vkpulse_gpu_section_duration_seconds_bucket")
    assert len(buckets) == 16
    assert buckets == {le: sum(ns / 1e9 <= float(le) for ns in durations) for le in buckets}
    assert metrics.sum("vkpulse_gpu_section_duration_seconds_sum") == sum(durations) / 1e9

    [app] = json.loads((tmp_path / "r.json").read_text())["apps"]
    [section] = app["gpu_sections"][0]["children"]
    assert [section[key] for key in ("calls", "total_ns", "min_ns", "max_ns")] == [
        8, sum(durations), 0, max(durations)]
    assert section["histogram"] == {str(n): 1 for n in (-240, -160, -159, -80, -79, -8, 16, 17)}


@pytest.mark.parametrize("query, expected", [
    ("", ["a", "a/b", "a/b/c", "a/bb", "a/b\\/c", "ab"]),
    ("depth=1", ["a", "ab"]),
    ("section=a/b", ["a", "a/b", "a/b/c"]),
    ("section=a/b&depth=1", ["a", "a/b"]),
    ("section=a&depth=2", ["a", "a/b", "a/bb", "a/b\\/c"]),
    ("section=a/b%5C/c", ["a", "a/b\\/c"]),
    ("section=b", []),
])
def test_json_is_narrowed_by_section_and_depth(query, expected):
    with scripted(*TREE), serve() as server:
        [app] = server.json(f"/profile.json?{query}")["apps"]
    assert paths(app["cpu_sections"]) == expected
    assert paths(app["processes"][0]["threads"][0]["cpu_sections"]) == expected


def test_json_is_narrowed_by_app_and_indented_as_python_would():
    for app in ("one", "two"):
        run(SCRIPTED, "count", "s", 1, env={"VKPULSE_APP": app})
    with serve() as server:
        pretty = server.get("/profile.json?app=two&pretty").decode()
        assert server.json("/profile.json?app=three")["apps"] == []
    assert [app["name"] for app in json.loads(pretty)["apps"]] == ["two"]
    assert pretty == json.dumps(json.loads(pretty), indent=2) + "\n"


def test_the_manual_ends_with_the_table_of_metrics():
    table = run(BUILT / "tests/programs/exporter/metrics_table").stdout
    manual = (ROOT / "docs/metrics.md").read_text()
    assert manual[manual.index("\n### "):] == table


def test_brief_json_keeps_the_statistics_and_drops_the_bulk(display):
    run(VKPULSE, "run", "--no-serve", "vkcube", "--c", 3)
    run(SCRIPTED, "count", "s", 4)
    with serve() as server:
        whole, brief = server.get("/profile.json"), server.get("/profile.json?brief")
    for bulk in (b'"histogram"', b'"blob"', b'"shaders"', b'"last_end_ns"'):
        assert bulk in whole and bulk not in brief
    own, cube = json.loads(brief)["apps"]
    assert own["cpu_sections"][0]["calls"] == 4 and own["bound"]["by"] == "unknown"
    assert own["processes"][0]["threads"][0].keys() == {"name", "id", "ended"}
    assert cube["bound"]["gpu_busy_ns"] > 0


def test_the_schema_describes_every_family():
    names = (ROOT / "exporter/formats/json_families.c").read_text()
    schema = json.loads((ROOT / "api/http/profile.schema.json").read_text())
    described = schema["$defs"]["tree"]["properties"].keys()
    assert set(re.findall(r'NAME\(\w+, "(\w+)"', names)) == described
