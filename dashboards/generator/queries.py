"""The PromQL that dashboards and rules share, so that a panel and an alert cannot disagree."""

from dataclasses import dataclass

APP = "job, instance, app"
FRAMES = "vkpulse_frame_duration_seconds"

# What Scope.bound_by gives.
BOUND_BY = {"Unknown": 0, "CPU": 1, "GPU": 2, "Presentation": 3, "Idle": 4}

# The estimates already hold the time of the `(untimed)` remainders, which must not count twice.
_ALWAYS = {
    "vkpulse_gpu_section_estimated_seconds_total": ('section!~"(.*/)?[(]untimed[)]"',),
    "vkpulse_gpu_pipeline_estimated_seconds_total": ('pipeline!="(untimed)"',),
}


@dataclass(frozen=True)
class Scope:
    """
    Which series a query sees, and over what time. A server stores a histogram either as classic
    buckets or as one native series, so each query on one asks for both.
    """

    matchers: tuple
    window: str
    function: str = "rate"

    def series(self, metric, *matchers):
        matchers = ", ".join(self.matchers + matchers + _ALWAYS.get(metric, ()))
        return f"{metric}{{{matchers}}}" if matchers else metric

    def level(self, metric, by=APP, combine="sum"):
        return f"{combine} by ({by}) ({self.series(metric)})"

    def growth(self, metric, by=APP, *matchers):
        """How a counter grows: each second, or in the whole window if `function` is increase."""
        return f"sum by ({by}) ({self.function}({self.series(metric, *matchers)}{self.window}))"

    def _part(self, part, histogram, by):
        native = f"histogram_{part}({self.growth(histogram, by)})"
        return f"({native} or {self.growth(f'{histogram}_{part}', by)})"

    def calls(self, histogram, by=APP):
        return self._part("count", histogram, by)

    def seconds(self, histogram, by=APP):
        return self._part("sum", histogram, by)

    def mean(self, histogram, by=APP):
        return f"({self.seconds(histogram, by)} / ({self.calls(histogram, by)} > 0))"

    def quantile(self, share, histogram, by=APP):
        """`>= 0` drops the NaN of a histogram that had no samples."""
        native = f"histogram_quantile({share}, {self.growth(histogram, by)})"
        classic = f"histogram_quantile({share}, {self.growth(f'{histogram}_bucket', f'{by}, le')})"
        return f"(({native} or {classic}) >= 0)"

    def per_frame(self, query):
        return f"({query} / on ({APP}) group_left () ({self.calls(FRAMES)} > 0))"

    def busy_share(self, combine="max"):
        """Of an app's busiest queue, or with `sum`, of all."""
        queues = self.growth("vkpulse_gpu_busy_seconds_total", f"{APP}, device, queue")
        return f"{combine} by ({APP}) ({queues})"

    def alive(self):
        """The mean number of an app's processes in the window, in which they may begin or end."""
        hosts = tuple(matcher for matcher in self.matchers if not matcher.startswith("app"))
        seen = Scope(self.matchers, self.window, "sum_over_time").growth("vkpulse_processes")
        scrapes = Scope(hosts, self.window, "sum_over_time").growth("up", "job, instance")
        return f"({seen} / on (job, instance) group_left () {scrapes} > 0)"

    def bound_by(self):
        """The rule of profile/bound/bound.h, as a number of BOUND_BY. The first case wins."""
        busy, running = f"({self.busy_share()} > 0)", f"({self.level('vkpulse_processes')} > 0)"
        elapsed = self.alive()
        gpu_wait, present_wait = (
            f"({self.growth('vkpulse_vulkan_wait_seconds_total', APP, calls)} or {busy} * 0)"
            for calls in ('call!~"acquire|present"', 'call=~"acquire|present"'))
        paced = f"({present_wait} + clamp_min({gpu_wait} - {busy}, 0)) / {elapsed}"
        ran = f"({self.growth('vkpulse_cpu_seconds_total', APP)} > 0)"
        cases = [
            (f"{busy} / {elapsed} >= 0.8", "GPU"),
            (f"{paced} >= 0.25 and {present_wait} > 0", "Presentation"),
            (f"{self.busy_share('sum')} / {elapsed} >= 0.5 and {gpu_wait} / {elapsed} >= 0.4",
             "GPU"),
            (f"({ran} + {gpu_wait} + {present_wait}) / {elapsed} < 0.5 and {busy}", "Idle"),
            (f"{busy} / {elapsed}", "CPU"),
            (running, "Unknown"),
        ]
        return " or ".join(f"(({case}) * 0 + {BOUND_BY[name]})" for case, name in cases)

    def memory_share(self):
        heap = f"{APP}, device, heap"
        budget = self.level("vkpulse_device_memory_budget_bytes", heap, "max")
        return f"{self.level('vkpulse_device_memory_bytes', heap)} / ({budget} > 0)"
