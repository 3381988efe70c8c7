"""Each alert fires and stays quiet, under `promtool test rules`. A sample comes every minute."""

import pytest

from dashboards import SHARE, promtool_test, rules, series
from harness import run

FRAMES = "vkpulse_frame_duration_seconds"
UP = series("up", "1x40", app=None)


def two_days(today_ms):
    """60 frames a second that took 10 ms yesterday, at one sample in 2 minutes."""
    return [series(f"{FRAMES}_count", "0+7200x800"),
            series(f"{FRAMES}_sum", f"0+72x719 {72 * 720}+{7.2 * today_ms}x80")]


def frames(**counts):
    """Frames in each minute that took at most 4, 8, 17, 52 and 105 ms."""
    inputs, total = [], 0
    for name, limit in dict(ms4=0.004, ms8=0.008, ms17=0.017, ms52=0.052, ms105=0.105,
                            longer="+Inf").items():
        total += counts.get(name, 0)
        inputs.append(series(f"{FRAMES}_bucket", f"0+{total}x40", le=limit))
    return [*inputs, series(f"{FRAMES}_count", f"0+{total}x40")]


def memory(values):
    return [series("vkpulse_device_memory_bytes", values, device="gpu", heap="0"),
            series("vkpulse_device_memory_budget_bytes", "1000x40", device="gpu", heap="0")]


def pending(values):
    return [series("vkpulse_gpu_oldest_pending_seconds", values, device="gpu")]


def dropped(values):
    return [series("vkpulse_dropped_samples_total", values, reason="backlog")]


def events(alert, counter):
    def counted(values, up=UP):
        return [series(counter, values, device="gpu"), up]
    return [
        (alert, "fires-on-a-rise", True, counted("0x24 1x15")),
        (alert, "fires-before-the-first-scrape", True, counted("_x25 1x15")),
        (alert, "quiet-at-zero", False, counted("0x40")),
        (alert, "quiet-long-after", False, counted("0x5 1x35")),
        (alert, "quiet-on-a-new-exporter's-past", False,
         counted("_x25 1x15", series("up", "_x25 1x15", app=None))),
    ]


CASES = [
    ("FrameTimeRegressed", "fires-at-30%", True, two_days(13)),
    ("FrameTimeRegressed", "quiet-at-10%", False, two_days(11)),
    ("Stutter", "fires", True, frames(ms17=3500, ms105=100)),
    ("Stutter", "quiet-when-rare", False, frames(ms17=3590, ms105=10)),
    ("Stutter", "quiet-when-evenly-slow", False, frames(ms105=600)),
    ("Stutter", "quiet-when-too-fast-to-see", False, frames(ms4=3500, ms17=100)),
    ("Stutter", "quiet-when-nearly-idle", False, frames(ms17=20, ms105=5)),
    ("DeviceHung", "fires", True, pending("0x25 50+60x15")),
    ("DeviceHung", "quiet-under-long-work", False, pending("5x40")),
    ("DeviceHung", "quiet-after-one-reading", False, pending("0x29 45 0x10")),
    *events("DeviceLost", "vkpulse_device_lost_total"),
    *events("AllocationsFailing", "vkpulse_device_allocation_failures_total"),
    ("MemoryNearBudget", "fires", True, memory("950x40")),
    ("MemoryNearBudget", "quiet-below", False, memory("850x40")),
    ("MemoryNearBudget", "quiet-on-a-peak", False, memory("500x28 990x3")),
    ("SamplesDropped", "fires", True, dropped("0+5x40")),
    ("SamplesDropped", "quiet-after-a-burst", False, dropped("0x25 900x15")),
    ("ExporterDown", "fires", True, [series("up", "1x20 0x20", app=None)]),
    ("ExporterDown", "quiet-on-a-restart", False, [series("up", "1x28 0x2 1x9", app=None)]),
    ("ExporterDown", "quiet-for-other-jobs", False, [series("up", "0x40", job="node", app=None)]),
]


@pytest.mark.parametrize("alert, fires, inputs", [
    pytest.param(alert, fires, inputs, id=f"{alert}-{name}")
    for alert, name, fires, inputs in CASES])
def test_an_alert_fires_only_when_it_should(tmp_path, alert, fires, inputs):
    """It is the only one that fires, and names the host."""
    interval, when = ("2m", "1600m") if alert == "FrameTimeRegressed" else ("1m", "30m")
    firing = [{"labels": f'{{alertname="Vkpulse{alert}",instance="host"}}', "value": 1}]
    promtool_test(tmp_path, inputs, interval, promql_expr_test=[{
        "expr": 'sum by (alertname, instance) (ALERTS{alertstate="firing"})', "eval_time": when,
        "exp_samples": firing if fires else []}])


def test_every_alert_has_a_case_of_each_kind():
    alerts = [rule["alert"] for rule in rules() if "alert" in rule]
    assert ({(f"Vkpulse{alert}", fires) for alert, _, fires, _ in CASES}
            == {(alert, fires) for alert in alerts for fires in (True, False)})


def test_an_alert_says_who_and_how_much(tmp_path):
    promtool_test(tmp_path, memory("950x40"), alert_rule_test=[{
        "alertname": "VkpulseMemoryNearBudget", "eval_time": "30m", "exp_alerts": [{
            "exp_labels": {"job": "vkpulse", "instance": "host", "app": "game", "device": "gpu",
                           "heap": "0", "severity": "warning"},
            "exp_annotations": {
                "summary": "Device memory is close to the driver's budget.",
                "description": "game on host holds 95% of the budget of heap 0 on gpu."}}]}])


def test_the_installed_configuration_is_valid_and_loads_the_rules():
    said = run("promtool", "check", "config", "--lint-fatal", SHARE / "prometheus/prometheus.yml")
    assert f"{len(rules())} rules found" in said.stdout
