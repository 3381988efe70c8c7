"""What the four dashboards show."""

from grafana import (EXPORTERS, NOW, RANGE, TOTAL, WHO, column, dashboard, graph, heat_map, leaders,
                     named_values, ranking, row, stat, states, table)
from queries import APP, BOUND_BY, FRAMES

NO_FRAMES = "No frames: the program neither presents nor calls vkp_frame()"
NO_SECTIONS = "No CPU sections: add VKP_SCOPE() to the program"
NO_GPU = "No GPU samples: run the program with VKPULSE=1"
NEEDS_SHADERS = "Needs --shaders sampled or --shaders exact (VKPULSE_SHADERS)"
NEEDS_STATIC = "No shaders were loaded, or the program runs with --shaders off"

DROPPED = "vkpulse_dropped_samples_total"
BOUND_NAMES = named_values(
    BOUND_BY, {"Unknown": "gray", "CPU": "orange", "GPU": "blue", "Presentation": "green",
               "Idle": "purple"})


def _waits():
    return graph(
        "Time spent waiting", "Seconds in each second that threads sat in a Vulkan call; several "
        "threads can pass 100%. Acquire and present wait for the display, and the others "
        "for the GPU.", "percentunit",
        (NOW.growth("vkpulse_vulkan_wait_seconds_total", f"{APP}, call"), "{{call}} · " + WHO),
        empty="No waits", stacked=True)


def _frame_percentiles():
    return graph(
        "Frame time", "The median is the usual frame. A 99th percentile far above it is stutter: "
        "the exporter's live page shows what the slowest frames did.", "s",
        (NOW.quantile(0.5, FRAMES), "median · " + WHO),
        (NOW.quantile(0.99, FRAMES), "99th · " + WHO), empty=NO_FRAMES)


def _count(counter):
    """`increase` misses what came before a series' first scrape, so a new one counts whole."""
    series = TOTAL.series(counter)
    new = (f"(last_over_time({series}[$__range]) unless {series} offset $__range) "
           f"and on (job, instance) {EXPORTERS.series('up')} offset $__range == 1")
    return f"round(sum({new} or increase({series}[$__range])))"


def overview():
    # With every job chosen, `up` alone would count other exporters too.
    ours = f"last_over_time({EXPORTERS.series('vkpulse_build_info')}[1d])"
    up = f"({EXPORTERS.series('up')} and on (job) {ours})"
    return dashboard(
        "Overview", "Every app and host: how fast it runs, and what holds it back.",
        stat("Apps running", "Apps with a live process, counted once for each host.", "none",
             f"count({NOW.level('vkpulse_processes')} > 0)"),
        stat("Exporters up", "Hosts that answered their last scrape, with or without apps.", "none",
             f"sum{up}"),
        stat("Exporters down", "Hosts that did not answer their last scrape. Their apps are "
             "missing from every panel.", "none", f"sum(1 - {up})", True),
        stat("Devices lost", "Times that a process lost its device in the chosen time.", "none",
             _count("vkpulse_device_lost_total"), True),
        stat("Failed allocations", "Allocations of device memory that failed in the chosen time.",
             "none", _count("vkpulse_device_allocation_failures_total"), True),
        stat("Samples lost", "Samples dropped in the chosen time. Above zero, totals are too low.",
             "short", _count(DROPPED), True),
        table("Apps", "Each app on each host, at the end of the chosen time. Click a name, and "
              "open the dashboard for whatever it is bound by.", ["app", "instance"],
              column("GPU busy", "percentunit", NOW.busy_share(), decimals=0),
              column("Bound by", "none", NOW.bound_by(), **BOUND_NAMES,
                     **{"custom.cellOptions": {"type": "color-text"}}),
              column("Frames a second", "none", NOW.calls(FRAMES), decimals=1),
              column("Median frame", "s", NOW.quantile(0.5, FRAMES)),
              column("99th percentile", "s", NOW.quantile(0.99, FRAMES)),
              column("Processes", "none", NOW.level("vkpulse_processes")),
              column("Samples lost a second", "short", NOW.growth(DROPPED)),
              empty="No apps: start a program with VKPULSE=1", linked=True, height=8),
        graph("Frame rate", "Frames a second, summed over an app's processes. A process with "
              "several windows counts its fastest.", "hertz",
              (NOW.calls(FRAMES), WHO), empty=NO_FRAMES),
        _frame_percentiles(),
        graph("GPU busy", "The share of time in which an app's busiest queue had work. It includes "
              "other programs' time slices, and is not utilisation. Processes add up.",
              "percentunit", (NOW.busy_share(), WHO), empty=NO_GPU),
        states("Bound by", "GPU: a queue is nearly always busy, or the app mostly waits for one. "
               "Presentation: it waits for the display. Idle: it mostly sleeps. CPU: none of "
               "these. Unknown: no GPU work.",
               NOW.bound_by(), WHO, BOUND_NAMES),
        graph("Lost samples", "Samples a second that could not be measured or stored, by reason. "
              "What remains is right, but totals are too low.", "ops",
              (NOW.growth(DROPPED, "reason"), "{{reason}}")),
        graph("Timing errors", "Misuses of the C API a second, such as an end without a begin, "
              "and faults of the clock.", "ops",
              (NOW.growth("vkpulse_timing_errors_total", "reason"), "{{reason}}")))


def _section_table(title, description, prefix, by, first, empty):
    """The 50 sections that lead in the first column, which is a title and a counter."""
    histogram, ranked = f"{prefix}_duration_seconds", f"topk(50, {RANGE.growth(first[1], by)})"
    return table(
        title, description, [label for label in reversed(by.split(", ")) if label != "job"],
        column(first[0], "percentunit", ranked),
        *(column(name, unit, f"{query} and on ({by}) {ranked}") for name, unit, query in [
            ("Timed calls", "ops", RANGE.calls(histogram, by)),
            ("Average", "s", RANGE.mean(histogram, by)),
            ("Median", "s", RANGE.quantile(0.5, histogram, by)),
            ("99th percentile", "s", RANGE.quantile(0.99, histogram, by))]),
        empty=empty, height=12)


def cpu():
    by, legend = f"{APP}, section", "{{section}} · " + WHO
    own = "vkpulse_cpu_section_self_seconds_total"
    histogram = "vkpulse_cpu_section_duration_seconds"
    return dashboard(
        "CPU", "Which sections take the threads' time.",
        graph("Costliest sections by self time", "Time in a section and in none of its children; "
              "100% is one thread. It is elapsed time, so sleeps and waits count. The ten largest "
              "of the chosen time.", "percentunit", (leaders(NOW.growth(own, by), own, by), legend),
              empty=NO_SECTIONS, stacked=True),
        graph("Self time in each frame", "The same sections, as time in an average frame. A band "
              "that grows when frames get slower is the cause.", "s",
              (leaders(NOW.per_frame(NOW.growth(own, by)), own, by), legend),
              empty="Needs both frames and CPU sections", stacked=True),
        _section_table("Sections", "The 50 with the most self time in the chosen time. The average "
                       "and percentiles are of one call, children included.", "vkpulse_cpu_section",
                       by, ("Self time", own), NO_SECTIONS),
        graph("Average call", "The mean time of one call, children included. If self time rose "
              "and this did not, the section is called more often.", "s",
              (leaders(NOW.mean(histogram, by), own, by), legend), empty=NO_SECTIONS),
        graph("99th percentile of a call", "One call in a hundred is slower than this. It is "
              "within 5% with native histograms, and coarse without them.", "s",
              (leaders(NOW.quantile(0.99, histogram, by), own, by), legend), empty=NO_SECTIONS),
        row("Frames and waits"),
        heat_map("Frame-time heat map", "Frames a second, by their duration. One thin band is "
                 "smooth; a second band is missed refreshes; specks above are hitches.", FRAMES,
                 NO_FRAMES, width=24),
        _frame_percentiles(),
        _waits())


def _gpu_time():
    by, legend = f"{APP}, device, section", "{{section}} · " + WHO
    own = "vkpulse_gpu_section_self_seconds_total"
    whole = "vkpulse_gpu_section_estimated_seconds_total"
    piped, by_pipeline = "vkpulse_gpu_pipeline_estimated_seconds_total", f"{APP}, device, pipeline"
    no_pipelines = "No pipeline times: draws need --detail draw, dispatches --detail pass"
    return [
        graph("Time by pass and label", "The ten costliest passes and debug labels, children "
              "included; 100% is one busy queue. Where only some executions were timed, it is "
              "scaled to all.", "percentunit", (leaders(NOW.growth(whole, by), whole, by), legend),
              empty=NO_GPU),
        graph("Self time by pass and label", "Time in a section and in none of its children, so "
              "the bands add up. An (untimed) band is children that had no time of their own.",
              "percentunit", (leaders(NOW.growth(own, by), own, by), legend), empty=NO_GPU,
              stacked=True),
        _section_table("Passes and labels", "The 50 costliest in the chosen time, children "
                       "included. The average and percentiles are of one timed execution.",
                       "vkpulse_gpu_section", by, ("GPU time", whole), NO_GPU),
        graph("Time by pipeline", "The ten costliest pipelines, wherever they ran; 100% is one "
              "busy queue. Where only some executions were timed, it is scaled to all.",
              "percentunit", (leaders(NOW.growth(piped, by_pipeline), piped, by_pipeline),
                              "{{pipeline}} · " + WHO), empty=no_pipelines, stacked=True),
        ranking("Costliest pipelines", "GPU time over the chosen time. Start at the top; the "
                "Shaders dashboard says what the time is made of.", "s",
                TOTAL.growth(piped, "app, pipeline"), "{{pipeline}} · {{app}}", no_pipelines),
        graph("Average execution", "The mean time of one execution, children included. It needs "
              "no frames, and does not change with how often the work is submitted.", "s",
              (leaders(NOW.mean("vkpulse_gpu_section_duration_seconds", by), whole, by), legend),
              empty=NO_GPU),
        graph("Executions timed only from outside", "Executions a second with no time of their "
              "own, by reason. Their time is in an (untimed) remainder, so sums stay exact.", "ops",
              (NOW.growth("vkpulse_gpu_untimed_executions_total", "reason"), "{{reason}}"),
              empty=NO_GPU),
    ]


def _queues():
    return [
        graph("Queues busy", "The share of time in which each queue had work. Well below 100%, "
              "the GPU is waiting for the program.", "percentunit",
              (NOW.growth("vkpulse_gpu_busy_seconds_total", f"{APP}, device, queue"),
               "{{device}} queue {{queue}} · " + WHO), empty=NO_GPU),
        graph("Oldest unfinished submit", "How long the oldest pending work has been out. A line "
              "that climbs is a hung device.", "s",
              (NOW.level("vkpulse_gpu_oldest_pending_seconds", f"{APP}, device", "max"),
               "{{device}} · " + WHO), empty=NO_GPU),
        graph("Commands", "Commands a second, as submitted. Without frames, submits and "
              "dispatches are the measure of throughput.", "ops",
              (NOW.growth("vkpulse_vulkan_commands_total", f"{APP}, command"),
               "{{command}} · " + WHO), empty=NO_GPU),
        _waits(),
    ]


def _resources():
    heap, legend = f"{APP}, device, heap", "{{device}} heap {{heap}} · " + WHO
    compiles = "vkpulse_pipeline_compile_duration_seconds"
    return [
        graph("Memory by heap", "Device memory that running processes hold. A line that only "
              "climbs is a leak.", "bytes",
              (NOW.level("vkpulse_device_memory_bytes", heap), legend), empty=NO_GPU),
        graph("Memory against its budget", "Near 100%, the driver starts to evict memory or to "
              "fail allocations.", "percentunit", (NOW.memory_share(), legend),
              empty="The driver reports no budget"),
        graph("Pipeline compiles", "Compiles a second. After start-up, each one risks a hitch.",
              "ops", (NOW.calls(compiles), WHO), empty="No compiles"),
        graph("Time spent compiling", "Seconds in each second that threads spent compiling "
              "pipelines. Compare its spikes with those of the frame time.", "percentunit",
              (NOW.seconds(compiles), WHO), empty="No compiles"),
        table("Devices", "The devices and drivers in use now. Check these first when one host is "
              "slower than the others.", ["instance", "device", "name", "driver"],
              column("Apps", "none",
                     NOW.level("vkpulse_device_info", "instance, device, name, driver", "count")),
              empty=NO_GPU, height=6),
    ]


def gpu():
    return dashboard("GPU", "Which passes and pipelines take the GPU's time. It needs no frames.",
                     *_gpu_time(), row("Queues"), *_queues(), row("Memory and compiles"),
                     *_resources())


def _instructions(scope, family, by):
    """Exact counts and estimates, each under its own name."""
    return " or ".join(
        f'label_replace({scope.growth(f"vkpulse_{family}_{kind}_instructions_total", by)}, '
        f'"kind", "{kind}", "", "")' for kind in ("executed", "estimated")).join("()")


def shaders():
    samples, executions = (RANGE.growth(f"vkpulse_spirv_shader_{name}_total", "app, shader")
                           for name in ("samples", "executions"))
    by_shader = _instructions(RANGE, "spirv_shader", "app, shader")
    static = NOW.level("vkpulse_spirv_static_instructions", "app, opcode", "max")
    return dashboard(
        "Shaders", "What shaders contain, and what they execute.",
        ranking("Costliest shaders", "SPIR-V instructions a second in the chosen time. They count "
                "work before the driver optimises it, so confirm with the time by pipeline.", "ops",
                by_shader, "{{shader}} · {{app}} ({{kind}})", NEEDS_SHADERS),
        graph("Executed instructions by class", "What kind of work the shaders do. Much memory or "
              "image work beside little arithmetic points to bandwidth.", "ops",
              (_instructions(NOW, "spirv_shader", "class"), "{{class}} ({{kind}})"),
              empty=NEEDS_SHADERS, stacked=True),
        ranking("Executed opcode mix", "The opcodes that ran most in the chosen time. Unlike the "
                "static mix, a loop's body counts once for each turn.", "ops",
                _instructions(RANGE, "spirv", "opcode"), "{{opcode}} ({{kind}})", NEEDS_SHADERS),
        ranking("Static opcode mix", "Instructions in the loaded shaders, whether or not they "
                "run. An app on several hosts counts once.", "short",
                f"sum by (opcode) ({static})", "{{opcode}}", NEEDS_STATIC),
        table("Shaders and their sample sizes", "An estimate is as good as its sample: trust it "
              "from a few hundred counted executions on.", ["shader", "app"],
              column("Executions", "ops", executions),
              column("Share counted", "percentunit", f"{samples} / ({executions} > 0)"),
              column("Counted in this time", "short",
                     TOTAL.growth("vkpulse_spirv_shader_samples_total", "app, shader"), decimals=0),
              empty=NEEDS_SHADERS),
        graph("Shaders not counted", "Shaders a second that began to run without counting, by "
              "reason. Their work is missing from the panels above.", "ops",
              (NOW.growth("vkpulse_spirv_uncounted_shaders_total", "reason"), "{{reason}}"),
              empty="None. Counting needs --shaders sampled or --shaders exact", width=24))


BOARDS = (overview, cpu, gpu, shaders)
