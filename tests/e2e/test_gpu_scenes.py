"""What real programs rarely do, on real drivers and under the validation layer."""

import subprocess

import pytest

from gpu_runs import BUILT, INSTALLED_LAYER, PASS, SCENES, Measured, validated
from harness import DRIVERS, LAVAPIPE, LAVAPIPES, SWIFTSHADER, eventually, started
from servers import cpu_ns, serve


@pytest.mark.parametrize("driver", LAVAPIPES)
def test_no_time_is_exported_from_inside_a_pass_where_it_means_nothing(tmp_path, driver):
    measured = Measured(tmp_path, SCENES, "draws", 5, env=driver, options=["--detail", "draw"])
    assert measured.by_section("executions_total")[f"{PASS}/draw"] == 5
    assert set(measured.by_section("estimated_seconds_total")) == {PASS, f"{PASS}/(untimed)"}


@pytest.mark.parametrize("driver", DRIVERS)
def test_nothing_waits_for_a_batch_that_waits_for_the_host(tmp_path, driver):
    measured = Measured(tmp_path, SCENES, "semaphore", 5, env=driver, options=["--detail",
                                                                               "submit"])
    assert measured.node("submit")["calls"] == 6


@pytest.mark.parametrize("driver", DRIVERS)
@pytest.mark.parametrize("scene, detail, timed, executed", [
    ("secondaries", "pass", {"once": 50, "often": 100, PASS: 50}, {f"{PASS}/often": 100}),
    ("suspended", "draw", {PASS: 50}, {f"{PASS}/half": 100}),
    ("multiview", "draw", {PASS: 50, f"{PASS}/(untimed)": 50}, {f"{PASS}/eyes": 50}),
    ("repeated", "pass", {"again": 100}, {}),
    ("threads", "pass", {"threaded": 100}, {}),
], ids=lambda value: value if isinstance(value, str) else "")
def test_each_execution_counts_once_and_is_valid(tmp_path, driver, scene, detail, timed, executed):
    _, measured = validated(tmp_path, SCENES, scene, 50, env=driver, options=["--detail", detail])
    assert timed.items() <= measured.by_section("duration_seconds_count").items()
    assert {**timed, **executed}.items() <= measured.by_section("executions_total").items()


@pytest.mark.parametrize("driver", DRIVERS)
def test_a_fence_of_ours_after_the_last_submit_is_not_destroyed_while_pending(tmp_path, driver):
    _, measured = validated(tmp_path, SCENES, "fenced", 32, env=driver)
    assert measured.node("fenced")["calls"] == 32


@pytest.mark.parametrize("driver", LAVAPIPES)
def test_libraries_and_inline_code_get_the_names_of_whole_pipelines(tmp_path, driver):
    _, measured = validated(tmp_path, SCENES, "libraries", env=driver, options=["--detail", "draw"])
    [compute, graphics] = [name for name in sorted(measured.by_section("executions_total"))
                           if "compute " in name or "graphics " in name]
    assert measured.node(compute)["dispatches"] == 2
    assert measured.node(graphics)["draws"] == 2


@pytest.mark.parametrize("driver", LAVAPIPES)
def test_pipeline_statistics_are_exact_and_left_out_where_they_crash_the_driver(tmp_path, driver):
    old = driver is LAVAPIPE
    _, measured = validated(tmp_path, SCENES, "counted", 3,
                            losses={"no_statistics": 3} if old else {},
                            env={**driver, "VKPULSE_STATISTICS": "1"})
    assert measured.node("groups")["compute_invocations"] == (0 if old else 3 * 5 * 64)
    drawn = measured.node(PASS)
    assert (drawn["vertices"], drawn["primitives"], drawn["vertex_invocations"]) == (9, 3, 9)
    # A driver may count helper invocations too.
    assert 3 * 64 * 64 <= drawn["fragment_invocations"] <= 3 * 68 * 68


def test_a_device_without_statistics_says_so_and_is_still_timed(tmp_path):
    measured = Measured(tmp_path, SCENES, "counted", env={**SWIFTSHADER, "VKPULSE_STATISTICS": "1"})
    assert "no pipeline statistics: the device has none" in measured.result.stderr
    assert measured.node(PASS)["calls"] == 1


@pytest.mark.parametrize("driver", DRIVERS)
def test_the_last_results_survive_an_exit_without_clean_up(tmp_path, driver):
    measured = Measured(tmp_path, SCENES, "abrupt_exit", env=driver)
    assert measured.node("last")["calls"] == 1
    assert measured.losses() == {}


@pytest.mark.parametrize("driver", DRIVERS)
def test_instances_come_and_go_in_one_process(tmp_path, driver):
    measured = Measured(tmp_path, SCENES, "instances", env=driver)
    assert measured.node("instance")["calls"] == 3
    assert len(measured.apps[0]["processes"]) == 1


def test_pending_work_ages_and_an_idle_program_s_results_arrive():
    with serve() as server, \
            started(SCENES, "idle", env=INSTALLED_LAYER, stdin=subprocess.PIPE) as program:
        def value(name, **labels):
            return sum(sample.value for sample in server.metrics().select(name, **labels))

        eventually(lambda: value("vkpulse_gpu_oldest_pending_seconds") > 0.2)
        assert value("vkpulse_device_memory_bytes", heap="0 (device)") == 2 << 20
        print(file=program.stdin, flush=True)
        eventually(lambda: value("vkpulse_gpu_section_executions_total", section="last"))
        eventually(lambda: value("vkpulse_gpu_oldest_pending_seconds") == 0)


def test_a_sleeping_program_is_idle_and_its_processor_time_is_seen_without_a_submit():
    with serve() as server, \
            started(SCENES, "idle", env=INSTALLED_LAYER, stdin=subprocess.PIPE) as program:
        def bound():
            return next((app["bound"] for app in server.json("/profile.json")["apps"]), {})

        print(file=program.stdin, flush=True)
        eventually(lambda: bound().get("by") == "idle")
        before_ns, idle_ns = bound()["cpu_ns"], bound()["elapsed_ns"]
        print(file=program.stdin, flush=True)
        eventually(lambda: bound()["cpu_ns"] >= before_ns + 0.2e9)
        assert server.metrics().sum("vkpulse_cpu_seconds_total") < cpu_ns(program) / 1e9
        # Its lifetime, and so its app's expiry, counts from its end and not from its last sample.
        program.kill()
        program.wait()
        assert bound()["elapsed_ns"] > idle_ns + 0.1e9


@pytest.mark.parametrize("driver", DRIVERS)
@pytest.mark.parametrize("layer", ["on", "off"])
def test_the_c_api_needs_no_layer_and_counts_nothing_twice_with_one(tmp_path, driver, layer):
    without_layer = ["env", "-u", "XDG_CONFIG_DIRS"] if layer == "off" else []
    program = ["env", "VK_LOADER_DEBUG=layer", *without_layer,
               BUILT / "tests/programs/gpu/explicit"]
    _, measured = validated(tmp_path, *program, env=driver)
    assert ("libVkLayer_vkpulse" in measured.result.stderr) == (layer == "on")
    samples = measured.printed("sample")
    assert [dispatches for _, dispatches in samples] == [2, 2, 2]
    assert measured.node("halves")["total_ns"] == sum(duration_ns for duration_ns, _ in samples)
    assert measured.node("frame/scoped")["calls"] == 6
    assert measured.metrics.sum("vkpulse_cpu_section_duration_seconds_count",
                                section="frame/scoped") == 6
    assert measured.commands("dispatch") == 12
