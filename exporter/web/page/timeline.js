// The graph of the recent past: each frame's time, or for a program without frames, its load.
import { Plot, axis } from "./charts.js";
import { byId, colour, make, setAttributes, setText, showList } from "./dom.js";
import { duration, percent, whole } from "./format.js";
import { frameKey } from "./stutter.js";

const SHOWN_FRAMES = 240;

/**
 * The frames that were kept whole, the one that is open, and how to open one.
 * @typedef {import("./stutter.js").Stutter} Stutter
 * @typedef {{stutters: Stutter[], opened?: Stutter, open: (key: string) => void}} Kept
 */

const plot = new Plot("timeline");

/**
 * The process whose frames are shown: the user's choice, else the newest that runs.
 * @param {App} app
 */
function chooseProcess(app) {
    const select = byId("process", HTMLSelectElement);
    const all = app.processes.filter(process => process.recent_frames_ns?.length);
    const running = all.filter(process => process.running);
    const offered = (running.length ? running : all)
        .reverse()
        .map(process => ({ key: `${process.pid} ${process.started_unix_ns}`, process }));
    const chosen = offered.find(one => one.key === select.value) ?? offered.at(0);
    showList(
        select,
        offered,
        () => make("option"),
        (option, { key, process }) => {
            setText(option, `pid ${process.pid}`);
            setAttributes(option, { value: key });
        },
    );
    select.value = chosen?.key ?? "";
    select.hidden = offered.length < 2;
    return chosen?.process;
}

/**
 * @param {Process} process
 * @param {Kept} kept
 */
function showFrames(process, { stutters, opened, open }) {
    const times = process.recent_frames_ns?.slice(-SHOWN_FRAMES) ?? [];
    const first = (process.frame_count ?? 0) - times.length;
    /** @param {number} index */
    const keyAt = index => frameKey(process, first + index);
    /** @param {number} index */
    const isKept = index => stutters.some(one => one.key === keyAt(index));
    const sorted = [...times].sort((a, b) => a - b);
    const [median, tail] = [0.5, 0.99].map(share => sorted[Math.ceil(share * sorted.length) - 1]);
    setText(byId("timeline-title"), "Frame time");
    setText(
        byId("timeline-note"),
        `Last ${times.length} frames: median ${duration(median)}, 99th percentile ${duration(tail)}`,
    );
    const [usual, slow, chosen] = ["frame", "slow", "text"].map(colour);
    plot.show({
        type: "bar",
        data: {
            labels: times.map((_, index) => whole(first + index)),
            datasets: [
                {
                    data: times,
                    backgroundColor: times.map((ns, index) =>
                        keyAt(index) === opened?.key ? chosen : ns > 2 * median ? slow : usual,
                    ),
                    barPercentage: 0.8,
                    categoryPercentage: 1,
                    maxBarThickness: 24,
                },
            ],
        },
        options: {
            interaction: { mode: "index", intersect: false },
            // The chart must be out of its own handler before it is given new data.
            onClick: (_, [bar]) =>
                bar && isKept(bar.index) && setTimeout(open, 0, keyAt(bar.index)),
            scales: { x: { display: false }, y: axis(duration) },
            plugins: {
                legend: { display: false },
                tooltip: {
                    displayColors: false,
                    callbacks: {
                        title: ([item]) => `Frame ${item.label}`,
                        label: item => duration(item.parsed.y),
                        footer: ([item]) => (isKept(item.dataIndex) ? "Click to see inside" : ""),
                    },
                },
            },
        },
    });
}

/** @param {import("./history.js").Load[]} loads */
function showLoad(loads) {
    setText(byId("timeline-title"), "Load");
    setText(byId("timeline-note"), "Work counts in the second in which it ends; threads add up");
    const nowNs = loads.at(-1)?.takenNs ?? 0;
    const lines = /** @type {const} */ ([
        ["gpu", "GPU busy"],
        ["cpu", "In CPU sections"],
        ["waits", "Waiting in Vulkan"],
    ]);
    plot.show({
        type: "line",
        data: {
            datasets: lines
                .filter(([key]) => loads.some(load => load[key]))
                .map(([key, label]) => ({
                    label,
                    data: loads.map(load => ({ x: (load.takenNs - nowNs) / 1e9, y: load[key] })),
                    borderColor: colour(key),
                    backgroundColor: `${colour(key)}22`,
                    borderWidth: 1.5,
                    fill: key === "gpu",
                    pointRadius: 0,
                })),
        },
        options: {
            interaction: { mode: "index", intersect: false },
            scales: {
                x: {
                    ...axis(seconds => `${seconds} s`),
                    type: "linear",
                    suggestedMin: -20,
                    max: 0,
                },
                y: { ...axis(percent), suggestedMax: 1 },
            },
            plugins: {
                legend: { position: "right", onClick: () => {}, labels: { boxWidth: 10 } },
                tooltip: {
                    callbacks: {
                        title: ([item]) => `${Math.round(-item.parsed.x)} s ago`,
                        label: item => `${item.dataset.label}: ${percent(item.parsed.y)}`,
                    },
                },
            },
        },
    });
}

/**
 * @param {App} app
 * @param {import("./history.js").Load[]} loads
 * @param {Kept} kept
 */
export function showTimeline(app, loads, kept) {
    const process = chooseProcess(app);
    if (process) showFrames(process, kept);
    else showLoad(loads);
}
