// The top of the page: the apps, what the chosen one is bound by, its figures, and any trouble.
import { byId, make, setAttributes, setText, setTexts, showList } from "./dom.js";
import { age, bytes, count, duration, percent, whole } from "./format.js";
import { busiestQueueNs, inSectionsNs, onAllDevices, sum } from "./history.js";

const LONG_PENDING_NS = 3e9;

/** @param {Identity} app */
export const keyOf = app =>
    [app.name, ...Object.entries(app.labels).map(pair => pair.join("="))].join("\n");

/**
 * @param {Profile} profile
 * @param {string} chosen
 */
export function showApps({ apps, taken_unix_ns }, chosen) {
    const create = () => make("button", { "data-item": "" }, make("b"), make("small"));
    showList(
        byId("apps"),
        apps.map(app => ({ key: keyOf(app), app })),
        create,
        (button, item) => {
            const { running_processes: running, active_unix_ns } = item.app;
            const [name, ...facts] = item.key.split("\n");
            if (running > 1) facts.push(`${running} processes`);
            if (!running) facts.push(`ended ${age(taken_unix_ns - active_unix_ns)} ago`);
            setTexts(button, name, facts.join(" · "));
            setAttributes(button, {
                "aria-pressed": item.key === chosen,
                "data-running": running > 0,
            });
        },
    );
}

/** @param {App["bound"]} bound */
function verdictOf({ by, elapsed_ns, gpu_busy_ns, gpu_wait_ns, present_wait_ns, cpu_ns }) {
    if (by === "unknown") return ["No GPU work timed", "Vulkan work appears under vkpulse run."];
    const [busy, waits, presents, ran] = [gpu_busy_ns, gpu_wait_ns, present_wait_ns, cpu_ns].map(
        ns => percent(ns / elapsed_ns),
    );
    return [
        by === "idle"
            ? "Mostly idle"
            : `Bound by ${{ cpu: "the CPU", gpu: "the GPU", presentation: "presentation" }[by]}`,
        `Over the whole run the GPU had work ${busy} of the time. Threads waited ${waits} for it` +
            (present_wait_ns ? `, and ${presents} for the display.` : ".") +
            (cpu_ns ? ` They used ${ran} of a core.` : ""),
    ];
}

/**
 * @param {App} app
 * @param {import("./history.js").Span} span
 */
function* figuresOf(app, { work, elapsedNs, divisor, unit, frameNs }) {
    const frames = work.frames?.calls ?? 0;
    if (app.frames?.calls) {
        const note = frameNs === undefined ? "stalled" : `${duration(frameNs)} a frame`;
        // The whole run's time is summed over processes, and the recent past's is the clock's.
        const whose = work === app ? " each" : " in all";
        const rate = `${count((frames / elapsedNs) * 1e9)} fps`;
        yield { key: "Frame rate", value: rate + (app.running_processes > 1 ? whose : ""), note };
    }
    if (work.secondary_frames?.calls) {
        const value = `${count((work.secondary_frames.calls / elapsedNs) * 1e9)} fps`;
        yield { key: "Secondary frames", value, note: "other windows and threads" };
    }
    if (app.gpu_queues) {
        const busyNs = busiestQueueNs(work);
        const note = unit === "frame" ? `${duration(busyNs / divisor)} a frame` : "busiest queue";
        yield { key: "GPU busy", value: percent(busyNs / elapsedNs), note };
    } else {
        const value = percent(inSectionsNs(work.cpu_sections) / elapsedNs);
        yield { key: "In sections", value, note: "of one thread" };
    }
    for (const [key, name] of [
        ["Submits", "submit"],
        ["Draws", "draw"],
        ["Dispatches", "dispatch"],
    ]) {
        /** @param {Work} of */
        const made = of => of.commands?.find(command => command.name === name)?.count ?? 0;
        if (made(app)) yield { key, value: count(made(work) / divisor), note: `a ${unit}` };
    }
    const allocated = sum(onAllDevices(app.memory), heap => heap.allocated_bytes);
    if (allocated) yield { key: "Memory", value: bytes(allocated), note: "in all heaps" };
}

/**
 * @param {App} app
 * @param {import("./history.js").Span} span
 */
export function showSummary(app, span) {
    setTexts(byId("verdict"), ...verdictOf(app.bound));
    byId("verdict").dataset.by = app.bound.by;
    showList(
        byId("figures"),
        [...figuresOf(app, span)],
        () => make("div", {}, make("dt"), make("dd.value"), make("dd.note")),
        (element, { key, value, note }) => setTexts(element, key, value, note),
    );
}

/**
 * @param {App} app
 * @param {number} nowNs on the exporter's monotonic clock
 */
function* troublesOf(app, nowNs) {
    const submitted = onAllDevices(app.gpu_pending).map(queue => queue.submitted_ns || nowNs);
    const pendingNs = nowNs - Math.min(nowNs, ...submitted);
    if (pendingNs > LONG_PENDING_NS) {
        yield `A submit has been pending for ${age(pendingNs)}. Its time counts once it ends.`;
    }
    const lost = sum(app.devices, device => device.lost);
    const failed = sum(app.devices, device => device.allocation_failures);
    if (lost) yield `Devices lost: ${whole(lost)}.`;
    if (failed) yield `Failed allocations of device memory: ${whole(failed)}.`;
    for (const [title, reasons] of /** @type {const} */ ([
        ["Samples were dropped, so totals are too low", app.dropped_samples],
        ["Timing errors", app.timing_errors],
    ])) {
        const listed = reasons?.flatMap(one =>
            one.count ? `${one.name} ${whole(one.count)}` : [],
        );
        if (listed?.length) yield `${title}: ${listed.join(", ")}.`;
    }
    if (app.shader_modes?.some(mode => mode.name === "exact" && mode.count)) {
        yield "Shaders are counted exactly, so GPU times include the counting.";
    }
}

/**
 * @param {string} failure of the last request, if it failed
 * @param {Profile} [profile]
 * @param {App} [app]
 */
export function showNotices(failure, profile, app) {
    const haveAllEnded = app && !profile?.apps.some(one => one.running_processes);
    const notices = [
        ...(failure ? [`The exporter does not answer (${failure}). Trying again.`] : []),
        ...(haveAllEnded
            ? ["No program is running. Start one with: vkpulse run --no-serve -- PROGRAM"]
            : []),
        ...Object.entries(profile?.rejected_segments ?? {}).map(
            ([reason, files]) => `Files in the segment folder passed over: ${reason} ${files}.`,
        ),
        ...(app && profile ? troublesOf(app, profile.taken_ns) : []),
    ];
    showList(
        byId("notices"),
        notices.map((text, index) => ({ key: `${index}`, text })),
        () => make("li"),
        (element, { text }) => setText(element, text),
    );
}
