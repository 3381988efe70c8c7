"""Real scrapers: Prometheus in each protocol, and its agent writing to VictoriaMetrics."""

import os
import random
import statistics
import subprocess

import pytest
import yaml

from harness import ROOT, eventually, run, started
from servers import (CALLS, HOSTILE_NAMES, SCRIPTED, Database, listening_port, prometheus, scripted,
                     serve)

GPU = "vkpulse_gpu_section_duration_seconds"


def test_prometheus_reads_openmetrics_and_native_histograms(tmp_path):
    chance = random.Random(6)
    durations = [int(chance.lognormvariate(14, 1.5)) for _ in range(20_000)] + [0] * 10
    run(SCRIPTED, "device", "known", input="".join(f"{ns}\n" for ns in durations))
    words = [word for name in HOSTILE_NAMES for word in ("count", os.fsdecode(name), 1)]
    # A scrape may take no longer than its interval, and a busy machine must not fail it.
    job = {"scrape_interval": "1s"}
    with scripted(*words), serve() as server, \
            prometheus(tmp_path / "classic", server, job=job) as classic, \
            prometheus(tmp_path / "native", server, job=job,
                       flags=["--enable-feature=native-histograms"]) as native:
        assert classic.value(f"max_over_time({GPU}_count[5m])") == len(durations)
        assert classic.value(f'max_over_time({GPU}_bucket{{le="0.0009765625"}}[5m])') == sum(
            ns <= 976_562 for ns in durations)

        assert native.value(f"histogram_count({GPU})") == len(durations)
        assert native.value(f"histogram_sum({GPU})") == sum(durations) / 1e9
        assert native.value(f"histogram_fraction(0, 0.0009765625, {GPU})") == pytest.approx(
            sum(ns <= 976_562 for ns in durations) / len(durations))
        percentiles = statistics.quantiles(durations, n=1000)
        for permille in (10, 100, 500, 900, 990, 999):
            assert native.value(f"histogram_quantile({permille / 1000}, {GPU})") == pytest.approx(
                percentiles[permille - 1] / 1e9, rel=0.05)

        for database in (classic, native):
            found = database.query("last_over_time(vkpulse_cpu_section_self_seconds_total[5m])")
            assert {s["metric"]["section"] for s in found} == {*HOSTILE_NAMES.values(), "known"}
            assert database.value("max_over_time(vkpulse_processes[5m])") == 1


def test_the_remote_write_example_gathers_several_machines(tmp_path):
    machines = [{"VKPULSE_DIR": str(tmp_path / name)} for name in ("first", "second")]
    run(SCRIPTED, "count", "s", 100, env=machines[0])
    run(SCRIPTED, "count", "s", 23, env=machines[1])
    example = yaml.safe_load((ROOT / "examples/remote-write/agent.yml").read_text())
    with serve(env=machines[0]) as first, serve(env=machines[1]) as second, \
            started("victoria-metrics", "-httpListenAddr=127.0.0.1:0", "-search.latencyOffset=1ms",
                    f"-storageDataPath={tmp_path}/victoria", "-search.disableCache",
                    stderr=subprocess.DEVNULL) as process:
        store = Database(f"http://127.0.0.1:{listening_port(process)}")
        example["global"]["scrape_interval"] = "1s"
        [job] = example["scrape_configs"]
        job["static_configs"][0]["targets"] = [first.address, second.address]
        [writing] = example["remote_write"]
        writing["url"] = writing["url"].replace("127.0.0.1:8428", store.address)
        assert writing["url"].startswith(store.url)
        writing["queue_config"] = {"batch_send_deadline": "100ms"}

        def gathered():
            store.get("/internal/force_flush")
            found = store.query(f'last_over_time({CALLS}{{app="scripted",site="example"}}[5m])')
            return len(found) == 2 and {s["metric"]["instance"]: s["value"][1] for s in found}
        with prometheus(tmp_path / "agent", agent=True, config=example):
            assert eventually(gathered) == {first.address: "100", second.address: "23"}
        process.kill()
