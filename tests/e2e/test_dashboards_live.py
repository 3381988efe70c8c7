"""Every query of every panel, variable and rule, on real programs that Prometheus scrapes."""

import contextlib
import json
import re
import subprocess
import urllib.parse
from types import SimpleNamespace

import pytest

import npm
from dashboards import NAMES, RULES, board, expanded, panels, query_of, rules
from harness import BUILT, LAVAPIPE, ROOT, VKPULSE, eventually, run, started
from servers import SCRIPTED, prometheus, serve

PARTICLES = BUILT / "examples/particles/particles"
FLAGS = {"classic": [], "native": ["--enable-feature=native-histograms"]}
WINDOW = "1h"  # longer than the test, however slow the machine


def feed(program, databases, samples):
    """Gives a scripted program device times of exactly 2 ms, and waits until they are scraped."""
    program.stdin.write("2000000\n" * 50)
    program.stdin.flush()
    counted = f'vkpulse_gpu_section_executions_total{{app="known"}} >= {samples}'
    eventually(lambda: all(one.query(counted) for one in databases))


@pytest.fixture(scope="module")
def scraped(tmp_path_factory, xvfb):
    """Two servers that have watched programs work: one with classic histograms, one with native."""
    folder = tmp_path_factory.mktemp("live")
    env = {**LAVAPIPE, "VKPULSE_DIR": str(folder / "segments"), "DISPLAY": xvfb}
    config = {"rule_files": [str(RULES)]}
    with contextlib.ExitStack() as stack:
        exporter = stack.enter_context(serve(env=env))
        databases = {kind: stack.enter_context(
            prometheus(folder / kind, exporter, config=config, flags=flags))
            for kind, flags in FLAGS.items()}

        def profiled(app, *words):
            return [VKPULSE, "run", "--no-serve", "--quiet", "--app", app, *words]

        known = stack.enter_context(started(SCRIPTED, "device", "step", stdin=subprocess.PIPE,
                                            env={**env, "VKPULSE_APP": "known"}))
        cube = profiled("cube", "--", "nice", "vkcube", "--width", 64, "--height", 64)
        stack.enter_context(started(*cube, env=env, stdout=subprocess.DEVNULL))

        eventually(lambda: all(one.query('rate(vkpulse_gpu_busy_seconds_total{app="cube"}[1h]) > 0')
                               for one in databases.values()))

        # Twice, with scrapes between, so that every counter is seen to rise.
        for turn in (1, 2):
            for mode in ("exact", "sampled"):
                run(*profiled(mode, "--shaders", mode, "--", PARTICLES, 20), env=env)
            feed(known, databases.values(), 50 * turn)

        # On a busy machine any later scrape may time out, so questions are about this one.
        for one in databases.values():
            one.moment = one.value("timestamp(up) and up == 1")
        yield SimpleNamespace(exporter=exporter, **databases)


@pytest.fixture(params=FLAGS)
def database(request, scraped):
    return getattr(scraped, request.param)


def ask(database, path, **parameters):
    reply = database.request(path, "POST", {"Content-Type": "application/x-www-form-urlencoded"},
                             urllib.parse.urlencode(parameters))
    assert reply.status == 200, reply.body
    return json.loads(reply.body)["data"]


def results(database, targets):
    """What Grafana would get for a panel, whose queries all end at one time."""
    return [result(database, target, database.moment) for target in targets]


def result(database, target, now):
    query = expanded(target["expr"], WINDOW)
    if target["instant"]:
        return ask(database, "/api/v1/query", query=query, time=now)["result"]
    return ask(database, "/api/v1/query_range", query=query, start=now - 4, end=now,
               step=2)["result"]


@pytest.mark.parametrize("name", NAMES)
def test_every_panel_has_data_with_the_labels_that_it_shows(database, name):
    for panel in panels(name):
        answers = list(zip(panel["targets"], results(database, panel["targets"])))
        if panel["type"] == "heatmap":
            answers = [(target, found) for target, found in answers if found]
            assert len(answers) == 1, "exactly one kind of histogram answers"
        for target, found in answers:
            assert found, f"{panel['title']}: {target['expr']}"
            for label in re.findall(r"{{(\w+)}}", target["legendFormat"]):
                assert all(label in one["metric"] for one in found), f"{panel['title']}: {label}"
        # Grafana joins a table's columns on their labels.
        if panel["type"] == "table":
            assert len({frozenset(one["metric"]) for _, found in answers for one in found}) == 1


@pytest.mark.parametrize("name", NAMES)
def test_every_variable_offers_what_is_there(scraped, name):
    offered = {}
    for variable in board(name)["templating"]["list"][1:]:
        selector, label = re.fullmatch(r"label_values\((.*), (\w+)\)", variable["query"]).groups()
        found = ask(scraped.classic, "/api/v1/series", **{"match[]": expanded(selector, WINDOW)})
        offered[variable["name"]] = {labels[label] for labels in found}
    assert offered == {"job": {"vkpulse"}, "instance": {scraped.exporter.address},
                       "app": {"known", "cube", "exact", "sampled"}}


def test_every_rule_finds_its_series(database):
    for rule in rules():
        if "record" in rule:
            eventually(lambda: database.query(rule["record"]))
        else:
            # Nothing is wrong here, so ask for each comparison's answer, with yesterday as now.
            query = re.sub(r" offset \w+", "", re.sub(r" (>|==) ", r" \1 bool ", rule["expr"]))
            eventually(lambda: database.query(query))
    [group] = database.json("/api/v1/rules")["data"]["groups"]
    assert not [rule for rule in group["rules"] if rule["health"] == "err"]


def shown(database, app, label, *panel):
    found = ask(database, "/api/v1/query", query=expanded(query_of(*panel), WINDOW, app),
                time=database.moment)["result"]
    return {one["metric"].get(label): float(one["value"][1]) for one in found}


def test_a_known_duration_comes_out_right(scraped, database):
    def column(title):
        return shown(database, "known", "section", "gpu", "Passes and labels", title)["step"]
    assert column("Average") == pytest.approx(0.002)
    # Classic buckets only say that it lies between 2^-9 and 2^-8 seconds.
    low, high = (0.0019, 0.00215) if database is scraped.native else (2 ** -9, 2 ** -8)
    assert low <= column("Median") <= column("99th percentile") <= high


def test_the_example_comes_out_as_it_is_written(scraped, database):
    averages = shown(database, "exact", "section", "cpu", "Sections", "Average")
    assert averages["update"] > averages["update/physics"] >= 0.00099
    [app] = scraped.exporter.json("/shaders.json?app=exact")["apps"]
    static = shown(database, "exact", "opcode", "shaders", "Static opcode mix")
    assert static["OpLoad"] == sum(shader["opcodes"].get("OpLoad", 0) for shader in app["shaders"])
    assert shown(database, ".+", None, "overview", "Apps running") == {None: 2}
    assert shown(database, ".+", None, "overview", "Exporters down") == {None: 0}


@pytest.mark.extra
def test_grafanas_own_code_makes_one_readable_row_of_a_tables_queries(scraped):
    npm.installed()

    def rows(name, title, key):
        [panel] = [panel for panel in panels(name) if panel["title"] == title]
        found = results(scraped.native, panel["targets"])
        table = json.loads(run("node", ROOT / "tests/e2e/grafana_table.js",
                               input=json.dumps({"panel": panel, "results": found})).stdout)
        assert len(table) == max(map(len, found))
        return {row[key]: row for row in table}

    apps = rows("overview", "Apps", "app")
    assert list(apps["known"])[:4] == ["app", "instance", "GPU busy", "Bound by"]
    assert (apps["known"]["Bound by"], apps["known"]["Median frame"]) == ("Unknown", "–")
    assert apps["cube"]["Bound by"] in ("CPU", "GPU", "Presentation", "Idle")
    assert rows("gpu", "Passes and labels", "section")["step"]["Average"] in ("2 ms", "2.00 ms")
