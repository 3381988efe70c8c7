// The graph of the recent past: each frame's time, or for a program without frames, its load.
import { Plot, axis } from "./charts.js";
import { byId, colour, make, setAttributes, setText, showList } from "./dom.js";
import { duration, percent, whole } from "./format.js";

const SHOWN_FRAMES = 240;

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

/** @param {Process} process */
function showFrames({ recent_frames_ns: recent = [], frame_count: last = 0 }) {
    const times = recent.slice(-SHOWN_FRAMES);
    const sorted = [...times].sort((a, b) => a - b);
    const [median, tail] = [0.5, 0.99].map(share => sorted[Math.ceil(share * sorted.length) - 1]);
    setText(byId("timeline-title"), "Frame time");
    setText(
        byId("timeline-note"),
        `Last ${times.length} frames: median ${duration(median)}, 99th percentile ${duration(tail)}`,
    );
    const [usual, slow] = [colour("frame"), colour("slow")];
    plot.show({
        type: "bar",
        data: {
            labels: times.map((_, index) => whole(last - times.length + 1 + index)),
            datasets: [
                {
                    data: times,
                    backgroundColor: times.map(ns => (ns > 2 * median ? slow : usual)),
                    barPercentage: 0.8,
                    categoryPercentage: 1,
                    maxBarThickness: 24,
                },
            ],
        },
        options: {
            interaction: { mode: "index", intersect: false },
            scales: { x: { display: false }, y: axis(duration) },
            plugins: {
                legend: { display: false },
                tooltip: {
                    displayColors: false,
                    callbacks: {
                        title: ([item]) => `Frame ${item.label}`,
                        label: item => duration(item.parsed.y),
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
 */
export function showTimeline(app, loads) {
    const process = chooseProcess(app);
    if (process) showFrames(process);
    else showLoad(loads);
}
