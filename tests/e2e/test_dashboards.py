"""The dashboards as files: current, conventional, of Grafana's types, and right on known series."""

import itertools
import json
import re
import sys

import pytest
import yaml

import npm
from dashboards import NAMES, SHARE, board, expanded, panels, promtool_test, query_of, series
from harness import ROOT, VKPULSE, run
from profiles import app, node, write

each_board = pytest.mark.parametrize("name", NAMES)


def test_the_committed_files_are_what_the_generator_writes(tmp_path):
    run(sys.executable, ROOT / "dashboards/generator", tmp_path)
    written = {path.relative_to(tmp_path): path.read_text() for path in tmp_path.glob("*/*")}
    assert len(written) == len(NAMES) + 1
    for path, text in written.items():
        assert (ROOT / "dashboards" / path).read_text() == text, "run python3 dashboards/generator"


@each_board
def test_a_dashboard_has_the_variables_and_links_to_the_others(name):
    source, *others = board(name)["templating"]["list"]
    assert (source["name"], source["type"], source["query"]) == (
        "datasource", "datasource", "prometheus")
    assert [variable["name"] for variable in others] == ["job", "instance", "app"]
    assert all(variable["multi"] and variable["allValue"] == ".+" for variable in others)
    text = json.dumps(board(name))
    assert set(re.findall(r'"datasource": {[^}]*"uid": "([^"]*)"', text)) == {"${datasource}"}
    [link] = board(name)["links"]
    assert link["includeVars"] and link["keepTime"]
    assert all(link["tags"] == board(other)["tags"] for other in NAMES)
    assert set(re.findall(r'"/d/([\w-]+)', text)) <= {board(other)["uid"] for other in NAMES}


@each_board
def test_panels_explain_themselves_and_do_not_overlap(name):
    for panel in panels(name):
        assert panel["title"] and panel["fieldConfig"]["defaults"]["unit"]
        assert len(panel["description"].split()) >= 8, panel["title"]
    cells = [cell for panel in board(name)["panels"] for at in [panel["gridPos"]]
             for cell in itertools.product(range(at["x"], at["x"] + at["w"]),
                                           range(at["y"], at["y"] + at["h"]))]
    assert len(cells) == len(set(cells)) and max(cells)[0] == 23


@each_board
def test_queries_follow_the_variables_and_take_rates_of_counters(name):
    for target in (target for panel in panels(name) for target in panel["targets"]):
        selectors = re.findall(r"(\w*\()?\b(vkpulse_\w+|up)\b({[^}]*})?(\[[^]]*])?", target["expr"])
        assert selectors
        for function, metric, matchers, window in selectors:
            assert 'job=~"$job", instance=~"$instance"' in matchers
            assert metric in ("up", "vkpulse_build_info") or 'app=~"$app"' in matchers
            # A count of rare events also takes a new series whole.
            if "unless" in target["expr"] and f"increase({metric}" in target["expr"]:
                continue
            if metric.endswith(("_total", "_sum", "_count", "_bucket", "_duration_seconds")):
                assert function in ("rate(", "increase(")
                assert window in ("[$__rate_interval]", "[$__range]")


def test_a_panel_that_needs_counting_says_so_when_empty():
    needy = [panel for panel in panels("shaders") if "_total" in json.dumps(panel["targets"])]
    assert needy
    assert all("--shaders" in panel["fieldConfig"]["defaults"]["noValue"] for panel in needy)


def test_provisioning_matches_the_installed_files():
    def read(path):
        return yaml.safe_load((SHARE / path).read_text())
    [provider] = read("provisioning/dashboards/vkpulse.yml")["providers"]
    folder = SHARE / provider["options"]["path"].partition("/share/vkpulse/")[2]
    assert {path.stem for path in folder.glob("*.json")} == set(NAMES)
    [source] = read("provisioning/datasources/vkpulse.yml")["datasources"]
    assert (source["jsonData"]["timeInterval"]
            == read("prometheus/prometheus.yml")["global"]["scrape_interval"])


def steady(metric, each_second, **labels):
    return series(f"vkpulse_{metric}", f"0+{each_second * 60}x10", **labels)


def expect(query, *values):
    """A check that a query's results are `values`, to six places, whatever their labels."""
    rounded = f"round(({expanded(query, '5m')}) * 1e6)"
    return {"expr": f'count_values("v", {rounded})', "eval_time": "10m",
            "exp_samples": [{"labels": f'{{v="{round(value * 1e6)}"}}', "value": 1}
                            for value in values]}


def test_panels_work_out_known_quantities(tmp_path):
    estimated = "gpu_pipeline_estimated_seconds_total"
    promtool_test(tmp_path, [
        series("vkpulse_build_info", "1x10"),
        series("up", "1x10"),
        series("up", "0x10", instance="twin"),
        series("up", "0x10", job="node"),
        steady("frame_duration_seconds_count", 50),
        steady("cpu_section_self_seconds_total", 0.2, section="physics"),
        steady("gpu_busy_seconds_total", 0.6, device="a", queue="0.0"),
        steady("gpu_busy_seconds_total", 0.3, device="a", queue="1.0"),
        steady(estimated, 0.5, device="a", pipeline="blur"),
        steady(estimated, 0.4, device="a", pipeline="(untimed)"),
        steady("spirv_executed_instructions_total", 700, opcode="OpFAdd"),
        steady("spirv_estimated_instructions_total", 200, opcode="OpFAdd", app="other"),
        series("vkpulse_spirv_static_instructions", "12x10", opcode="OpLoad"),
        series("vkpulse_spirv_static_instructions", "12x10", opcode="OpLoad", instance="twin"),
    ], promql_expr_test=[
        expect(query_of("overview", "Exporters down"), 1),
        expect(query_of("overview", "Frame rate"), 50),
        expect(query_of("overview", "GPU busy"), 0.6),
        expect(query_of("cpu", "Self time in each frame"), 0.004),
        expect(query_of("gpu", "Time by pipeline"), 0.5),
        expect(query_of("gpu", "Costliest pipelines"), 150),
        expect(query_of("shaders", "Executed opcode mix"), 700, 200),
        expect(query_of("shaders", "Static opcode mix"), 12),
    ])


def test_a_device_that_is_lost_before_its_program_is_first_scraped_is_counted(tmp_path):
    lost = "vkpulse_device_lost_total"
    promtool_test(tmp_path, [
        series("up", "1x10", app=None),
        series(lost, "_x8 1x2", app="new"),
        series(lost, "5x7 7x2", app="old"),
        series(lost, "_x8 40x2", instance="a host that is new itself"),
    ], promql_expr_test=[expect(query_of("overview", "Devices lost"), 1 + 2)])


def bound_by():
    """The panel's query, and the code of each verdict."""
    [panel] = [panel for panel in panels("overview") if panel["title"] == "Bound by"]
    [mapping] = panel["fieldConfig"]["defaults"]["mappings"]
    return panel["targets"][0]["expr"], {
        shown["text"].lower(): int(code) for code, shown in mapping["options"].items()}


def test_the_overview_and_the_command_agree_on_what_an_app_is_bound_by(tmp_path):
    """Shares of a second on both sides of each threshold, for one process and for two."""
    apps, inputs = [], [series("up", "1x10", app=None)]
    for index, (processes, second, busy, fence, acquire, cpu) in enumerate(itertools.product(
            (1, 2), (0, 0.35), (0, 0.2, 0.49, 0.51, 0.79, 0.81), (0, 0.39, 0.41, 0.7),
            (0, 0.01, 0.24, 0.26), (0, 0.095, 0.6))):
        name = f"app{index}"
        waits = {call: share for call, share in (("fence", fence), ("acquire", acquire)) if share}
        apps.append(app(
            name, elapsed_ns=processes * 10**9,
            gpu_queues=[node("a", None, node("0.0", busy_ns=round(busy * 1e9)),
                             node("1.0", busy_ns=round(second * 1e9)))],
            cpu_time=[node("user", used_ns=round(cpu * 1e9))],
            waits=[node(call, [round(share * 1e9)]) for call, share in waits.items()]))
        inputs += [series("vkpulse_processes", f"{processes}x10", app=name),
                   steady("gpu_busy_seconds_total", second, app=name, device="a", queue="1.0"),
                   steady("gpu_busy_seconds_total", busy, app=name, device="a", queue="0.0"),
                   steady("cpu_seconds_total", cpu, app=name, mode="user"),
                   *(steady("vulkan_wait_seconds_total", share, app=name, call=call)
                     for call, share in waits.items())]
    judged = run(VKPULSE, "report", write(tmp_path / "p.json", *apps), "--format", "json")
    verdicts = {one["name"]: one["bound"]["by"] for one in json.loads(judged.stdout)["apps"]}
    query, codes = bound_by()
    assert set(verdicts.values()) == set(codes) and len(verdicts) == len(apps)
    promtool_test(tmp_path, inputs, rules=[], promql_expr_test=[{
        "expr": f"sum by (app) ({expanded(query, '5m')})", "eval_time": "10m",
        "exp_samples": [{"labels": f'{{app="{name}"}}', "value": codes[verdict]}
                        for name, verdict in verdicts.items()]}])


@pytest.mark.parametrize("processes, busy", [
    pytest.param("1x7 0x2", "0+60x7 420x2", id="ended"),
    pytest.param("0x7 1x2", "0x7 60+60x2", id="started-again"),
    pytest.param("_x8 1x2", "_x8 30+60x2", id="new")])
def test_an_app_is_judged_by_the_part_of_the_window_in_which_it_ran(tmp_path, processes, busy):
    query, codes = bound_by()
    promtool_test(tmp_path, [
        series("up", "1x10", app=None), series("vkpulse_processes", processes),
        series("vkpulse_gpu_busy_seconds_total", busy, device="a", queue="0.0"),
    ], promql_expr_test=[expect(query, codes["gpu"])])


def check_types(tmp_path, boards):
    npm.installed()
    (tmp_path / "boards.json").write_text(json.dumps(boards))
    return run("node", ROOT / "tests/e2e/grafana_types.js", tmp_path / "boards.json", status=None)


@pytest.mark.extra
def test_the_dashboards_are_of_grafanas_types(tmp_path):
    result = check_types(tmp_path, [board(name) for name in NAMES])
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.extra
def test_the_check_of_types_finds_mistakes(tmp_path):
    wrong = board("gpu")
    first, second = wrong["panels"][:2]
    wrong["graphTooltipp"] = 1
    first["options"]["legend"]["placement"] = "sideways"
    first["fieldConfig"]["defaults"]["unit"] = "furlongs"
    first["fieldConfig"]["defaults"]["custom"]["drawStyle"] = "squiggle"
    first["targets"][0]["format"] = "scroll"
    second["type"] = "plugin-panel"
    result = check_types(tmp_path, [wrong])
    assert result.returncode != 0
    for word in ("graphTooltipp", "sideways", "furlongs", "squiggle", "scroll", "plugin-panel"):
        assert word in result.stdout
