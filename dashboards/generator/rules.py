"""Prometheus' recording and alerting rules."""

from queries import APP, FRAMES, Scope

RECENT = Scope((), "[5m]")
HOUR = Scope((), "[1h]")

FRAME_RATE = "app:vkpulse_frames:rate5m"
MEAN = "app:vkpulse_frame_duration_seconds:mean1h"
MEDIAN = "app:vkpulse_frame_duration_seconds:p50_5m"
TAIL = "app:vkpulse_frame_duration_seconds:p99_5m"
MEMORY = "heap:vkpulse_device_memory_bytes:budget_ratio"
DROPPED = "reason:vkpulse_dropped_samples:rate5m"

RECORDS = {
    FRAME_RATE: RECENT.calls(FRAMES),
    MEAN: HOUR.mean(FRAMES),
    MEDIAN: RECENT.quantile(0.5, FRAMES),
    TAIL: RECENT.quantile(0.99, FRAMES),
    "app:vkpulse_gpu_busy_seconds:max_rate5m": RECENT.busy_share(),
    "app:vkpulse_bound_by:code5m": RECENT.bound_by(),
    MEMORY: RECENT.memory_share(),
    DROPPED: RECENT.growth("vkpulse_dropped_samples_total", f"{APP}, reason"),
}

WHO = "{{ $labels.app }} on {{ $labels.instance }}"


def _happened(counter):
    """
    A program that fails before its first scrape gives a series that starts above zero, which
    `increase` misses. Such a series counts if it is new and its exporter is not.
    """
    new = f"({counter} > 0 unless {counter} offset 10m) and on (job, instance) up offset 10m == 1"
    return f"increase({counter}[10m]) > 0 or ({new})"


def _alert(name, severity, query, duration, summary, description):
    return {"alert": f"Vkpulse{name}", "expr": query, **({"for": duration} if duration else {}),
            "labels": {"severity": severity},
            "annotations": {"summary": summary, "description": description}}


ALERTS = [
    _alert("FrameTimeRegressed", "warning",
           f"{MEAN} / {MEAN} offset 1d > 1.2 and {FRAME_RATE} > 1", "30m",
           "Frames are slower than at this time yesterday.",
           f"Frames of {WHO} take {{{{ $value | humanizePercentage }}}} of yesterday's time. "
           "Compare the two days in the CPU and GPU dashboards."),
    _alert("Stutter", "warning", f"{TAIL} > 3 * {MEDIAN} and {TAIL} > 0.035 and {FRAME_RATE} > 1",
           "10m", "One frame in a hundred takes three times as long as usual.",
           f"The 99th percentile of {WHO} is {{{{ $value | humanizeDuration }}}}. "
           "The exporter's live page shows what the slowest frames did."),
    _alert("DeviceHung", "critical", "vkpulse_gpu_oldest_pending_seconds > 30", "1m",
           "Submitted GPU work is not finishing.",
           f"A submit of {WHO} has been pending on {{{{ $labels.device }}}} for "
           "{{ $value | humanizeDuration }}."),
    _alert("DeviceLost", "critical", _happened("vkpulse_device_lost_total"), None,
           "A program lost its Vulkan device.",
           f"{WHO} lost {{{{ $labels.device }}}}. The kernel's log may say why."),
    _alert("MemoryNearBudget", "warning", f"{MEMORY} > 0.9", "5m",
           "Device memory is close to the driver's budget.",
           f"{WHO} holds {{{{ $value | humanizePercentage }}}} of the budget of heap "
           "{{ $labels.heap }} on {{ $labels.device }}."),
    _alert("AllocationsFailing", "warning", _happened("vkpulse_device_allocation_failures_total"),
           None, "Allocations of device memory failed.",
           f"{WHO} could not allocate memory on {{{{ $labels.device }}}}."),
    _alert("SamplesDropped", "info", f"{DROPPED} > 0", "15m",
           "vkpulse keeps dropping samples, so totals are too low.",
           f"{WHO} loses {{{{ $value | humanize }}}} samples a second: {{{{ $labels.reason }}}}."),
    _alert("ExporterDown", "warning", 'up{job="vkpulse"} == 0', "5m",
           "The vkpulse exporter does not answer.",
           "{{ $labels.instance }} cannot be scraped, so no other alert can fire for it."),
]


def groups():
    """One group, so that alerts see the records of the same evaluation."""
    records = [{"record": name, "expr": query} for name, query in RECORDS.items()]
    return {"groups": [{"name": "vkpulse", "rules": records + ALERTS}]}
