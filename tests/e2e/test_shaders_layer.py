"""Counting in the layer: an unmodified program's shaders, in each mode, on real drivers."""

import subprocess

import jsonschema
import pytest
import yaml

from harness import CURRENT_LAVAPIPE, DRIVERS, LAVAPIPE, ROOT, VKPULSE, eventually, run, started
from servers import serve
from shader_tools import (KNOWN, RUN_SHADERS, STAGES, VALIDATED, assembled, compiled, disassembled,
                          opcodes_of, run_shaders, runs_of, shaders_of, stage_cases)

EXECUTED = "vkpulse_spirv_executed_instructions_total"
ESTIMATED = "vkpulse_spirv_estimated_instructions_total"
UNCOUNTED = "vkpulse_spirv_uncounted_shaders_total"
ALU_WORDS = ["size=2", "constant=8"]
ALU_RUNS = [128, 9 * 128, 9 * 128, 8 * 128, 8 * 128, 128]

ROUTES = [(LAVAPIPE, "inline", "kill.frag"), (LAVAPIPE, "libraries", "kill.frag")] + [
    pytest.param(CURRENT_LAVAPIPE, *case, marks=pytest.mark.extra)
    for case in [("libraries", "kill.frag"), ("objects", "kill.frag"), ("objects", "wide.comp")]]


@pytest.fixture
def server():
    with serve() as running:
        yield running


@pytest.fixture
def alu(tmp_path):
    return compiled(tmp_path, "alu.comp")


def in_mode(mode):
    return [VKPULSE, "run", "--no-serve", "--shaders", mode, "--"]


def count(mode, *words, driver=LAVAPIPE):
    """Runs under validation, which stands below vkpulse, and requires the output of a plain run."""
    counted = run_shaders(*words, env={**driver, **VALIDATED}, under=in_mode(mode))
    assert counted == run_shaders(*words, env=driver)


def reasons(shader):
    return [note["reason"] for note in shader["not_counted"]]


def times(factor, runs):
    return [factor * each for each in runs]


@pytest.mark.parametrize("driver", DRIVERS)
@pytest.mark.parametrize("name", KNOWN)
def test_exact_counts_are_the_known_ones(tmp_path, server, driver, name):
    companions, words, expected = KNOWN[name]
    files = [compiled(tmp_path, each) for each in [*companions, name]]
    count("exact", *words, *files, driver=driver)
    assert runs_of(shaders_of(server)[name]) == expected


@pytest.mark.parametrize("driver, words, expected", stage_cases())
def test_exact_counts_cover_every_stage(tmp_path, server, driver, words, expected):
    count("exact", *words, *(compiled(tmp_path, name) for name in expected), driver=driver)
    assert {name: runs_of(shader) for name, shader in shaders_of(server).items()} == expected


@pytest.mark.parametrize("mode, counting", [("exact", "executed"), ("sampled", "estimated")])
@pytest.mark.parametrize("driver, route, name", ROUTES)
def test_code_is_counted_by_every_route(tmp_path, server, driver, route, name, mode, counting):
    companions, words, expected = KNOWN[name]
    files = [compiled(tmp_path, each) for each in [*companions, name]]
    count(mode, f"route={route}", "submits=3", *words, *files, driver=driver)

    [shader] = [each for each in shaders_of(server).values()
                if each["opcodes"] == opcodes_of(disassembled(files[-1]))]
    assert runs_of(shader, counting) == times(3, expected)


@pytest.mark.parametrize("words, executions", [
    (["submits=70", "times=3"], 210), (["submits=70", "recording=once"], 70),
    (["submits=1500", "recording=overlapping"], 1500), (["submits=5", "recording=secondary"], 5),
    (["pipelines=20"], 20), (["submits=3", "cleanup=0"], 3), (["stores=1"], 1)])
def test_exact_counts_take_in_every_execution(server, alu, words, executions):
    count("exact", *ALU_WORDS, *words, alu)
    shader = shaders_of(server)["alu.comp"]
    assert runs_of(shader) == times(executions, ALU_RUNS) and not reasons(shader)


def test_a_block_that_runs_over_four_billion_times_is_counted(server, alu):
    run_shaders("size=1024", "constant=33000", "submits=2", alu, env={}, under=in_mode("exact"))
    iterations = 2 * 65536 * 33000
    assert runs_of(shaders_of(server)["alu.comp"])[3] == iterations > 2**32
    assert server.metrics().sum(EXECUTED, opcode="OpIMul") == iterations


def test_counts_arrive_while_the_program_is_idle(server, alu):
    with started(*in_mode("exact"), RUN_SHADERS, "linger=1", *ALU_WORDS, alu,
                 stdin=subprocess.PIPE):
        assert eventually(lambda: server.metrics().by("opcode", EXECUTED).get("OpIMul")) == 8 * 128


def test_only_exact_mode_says_that_times_include_the_counting(tmp_path, server, alu):
    for mode in ("off", "static", "sampled", "exact"):
        report = tmp_path / f"{mode}.txt"
        run(*in_mode(mode)[:-1], "--app", mode, "--report", report, RUN_SHADERS, alu)
        assert ("include the counting" in report.read_text()) == (mode == "exact")

    apps, metrics = server.json("/shaders.json")["apps"], server.metrics()
    assert [app["name"] for app in apps if app["gpu_times_include_counting"]] == ["exact"]
    assert [app["name"] for app in apps if not app["shaders"]] == ["off"]
    assert list(metrics.by("app", EXECUTED)) == ["exact"]
    assert list(metrics.by("app", ESTIMATED)) == ["sampled"]
    assert metrics.by("opcode", "vkpulse_spirv_static_instructions", app="static") == \
        opcodes_of(disassembled(alu))


def test_a_shader_that_cannot_be_rewritten_runs_unchanged_and_says_why(tmp_path, server):
    huge = compiled(tmp_path, "huge.frag", source="""#version 450
        layout(location = 0) out vec4 o;
        void main() { o = vec4(1); }""")
    text = disassembled(huge).replace("OpReturn", "%4194300 = OpUndef %6\nOpReturn")
    count("exact", compiled(tmp_path, "fs.vert"), assembled(huge, text))

    shaders = shaders_of(server)
    assert reasons(shaders["huge.frag"]) == ["too_large"] and "executed" not in shaders["huge.frag"]
    assert runs_of(shaders["fs.vert"]) == [3]
    uncounted = server.metrics().by("reason", UNCOUNTED)
    assert uncounted["too_large"] == sum(uncounted.values()) == 1 and uncounted["reused"] == 0


@pytest.mark.parametrize("driver", DRIVERS)
@pytest.mark.parametrize("way", ["recording=", "recording=unflagged", "recording=secondary",
                                 "dispatch=base"])
def test_a_few_samples_estimate_steady_work_of_changing_size(server, alu, driver, way):
    count("sampled", *ALU_WORDS, "sizes=3", "submits=600", way, alu, driver=driver)

    shader, metrics = shaders_of(server)["alu.comp"], server.metrics()
    assert runs_of(shader, "estimated") == pytest.approx(times(1200, ALU_RUNS), rel=0.001)
    samples = metrics.sum("vkpulse_spirv_shader_samples_total", shader="alu.comp.spv")
    assert 1 <= samples == shader["estimated"]["samples"] <= 600 / 32
    assert metrics.sum("vkpulse_spirv_shader_executions_total") == 600
    assert metrics.sum("vkpulse_gpu_untimed_executions_total", reason="shader_sampling") == samples
    assert metrics.sum("vkpulse_gpu_section_duration_seconds_count") == 600 - samples
    assert not reasons(shader) and not metrics.select(EXECUTED)


def test_a_shader_that_is_costly_to_count_is_sampled_more_rarely(tmp_path, server, alu):
    for module in (alu, compiled(tmp_path, "wide.comp")):
        run_shaders("constant=256", "submits=3000", module, env={}, under=in_mode("sampled"))
    samples = server.metrics().by("shader", "vkpulse_spirv_shader_samples_total")
    assert samples["alu.comp.spv"] >= 3 and samples["wide.comp.spv"] == 1


@pytest.mark.parametrize("words, reason", [
    (["recording=once", "submits=300"], "reused"), (["recording=unflagged"], "not_sampled")])
def test_work_that_cannot_be_sampled_is_reported_and_keeps_its_times(server, alu, words, reason):
    count("sampled", *ALU_WORDS, *words, alu)
    shader, metrics = shaders_of(server)["alu.comp"], server.metrics()
    assert reasons(shader) == [reason] and "estimated" not in shader
    assert metrics.sum("vkpulse_gpu_untimed_executions_total", reason="shader_sampling") == 0


@pytest.mark.extra
def test_ray_tracing_is_reported_as_not_sampled(tmp_path, server):
    words, expected = STAGES["rays"]
    count("sampled", *words, *(compiled(tmp_path, name) for name in expected),
          driver=CURRENT_LAVAPIPE)
    assert {name: reasons(shader) for name, shader in shaders_of(server).items()} == \
        dict.fromkeys(expected, ["sampled_rays"])


@pytest.mark.extra
def test_a_device_that_generates_commands_keeps_its_own_pipelines(server, alu):
    run_shaders("extension=VK_EXT_device_generated_commands", alu, env=CURRENT_LAVAPIPE,
                under=in_mode("exact"))
    shader = shaders_of(server)["alu.comp"]
    assert reasons(shader) == ["pipeline"] and "executed" not in shader


def test_totals_stay_right_under_a_small_limit_on_series(tmp_path, server):
    run_shaders(*(compiled(tmp_path, name) for name in STAGES["tessellation"][1]), env={},
                under=in_mode("exact"))
    by_shader = "vkpulse_spirv_shader_executed_instructions_total"
    with serve("--max-series", "50") as limited:
        assert "(other)" in limited.metrics().by("shader", by_shader)
        for name in (EXECUTED, by_shader, "vkpulse_spirv_static_instructions"):
            assert limited.metrics().sum(name) == server.metrics().sum(name)
        assert shaders_of(limited) == shaders_of(server)


def test_the_detail_fits_its_description(tmp_path, server):
    for mode in ("exact", "sampled"):
        run_shaders(compiled(tmp_path, "lines.comp", "-g"), env={}, under=in_mode(mode))
    shader = shaders_of(server)["lines.comp"]
    assert all({"executed", "estimated"} <= set(line) for line in shader["lines"])
    description = yaml.safe_load((ROOT / "api/http/openapi.yaml").read_text())
    jsonschema.validate(server.json(f"/shaders/{shader['id']}.json"),
                        {**description, "$ref": "#/components/schemas/shaders"})


def test_an_unknown_shader_is_not_found(server, alu):
    count("static", alu)
    known = shaders_of(server)["alu.comp"]
    assert known["blocks"] == known["lines"] == []
    for path in ("0123456789abcdef.json", known["id"], f"{known['id']}.json?app=other", ""):
        assert server.request(f"/shaders/{path}").status == 404
    assert server.request(f"/shaders/{known['id']}.json?depth=1").status == 400
