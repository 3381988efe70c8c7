// The exporter gives totals. The page gets the recent past by subtracting an earlier reading.

const RECENT_NS = 5e9;
const LOAD_NS = 120e9;

const COUNTERS = /** @type {const} */ ([
    "calls",
    "total_ns",
    "self_ns",
    "untimed_calls",
    "untimed_ns",
    "draws",
    "dispatches",
    "busy_ns",
    "count",
]);
const LISTS = /** @type {const} */ ([
    "cpu_sections",
    "gpu_sections",
    "gpu_pipelines",
    "gpu_queues",
    "commands",
    "waits",
]);

/**
 * Some work, and how to show it: divided by `divisor`, it is an amount for each `unit`.
 * @typedef {{work: Work, elapsedNs: number, divisor: number, unit: "frame" | "second",
 *            frameNs?: number}} Span
 * @typedef {{takenNs: number, cpu: number, gpu: number, waits: number}} Load
 */

/**
 * @param {ProfileNode[] | undefined} nodes
 * @param {(node: ProfileNode) => number | undefined} read
 */
export const sum = (nodes, read) => (nodes ?? []).reduce((all, one) => all + (read(one) ?? 0), 0);

/** @param {ProfileNode[] | undefined} devices */
export const onAllDevices = devices => (devices ?? []).flatMap(device => device.children ?? []);

/**
 * The time in some sections. Their totals would leave out all that ran inside one that is open.
 * @type {(nodes: ProfileNode[] | undefined) => number}
 */
export const inSectionsNs = nodes =>
    sum(nodes, node => (node.self_ns ?? 0) + inSectionsNs(node.children));

/** @param {Work} work */
export const busiestQueueNs = work =>
    Math.max(0, ...onAllDevices(work.gpu_queues).map(queue => queue.busy_ns ?? 0));

/**
 * @param {ProfileNode} now
 * @param {ProfileNode} [then]
 * @returns {ProfileNode}
 */
function growth(now, then) {
    if (!then) return now;
    const node = { ...now, children: now.children && growthOfEach(now.children, then.children) };
    for (const key of COUNTERS) {
        const value = now[key];
        if (value) node[key] = Math.max(0, value - (then[key] ?? 0));
    }
    return node;
}

/**
 * @param {ProfileNode[]} now
 * @param {ProfileNode[]} [then]
 */
function growthOfEach(now, then = []) {
    const earlier = new Map(then.map(node => [node.name, node]));
    return now.map(node => growth(node, earlier.get(node.name)));
}

/**
 * @param {Work} work
 * @param {number} elapsedNs
 * @returns {Span}
 */
function spanOf(work, elapsedNs) {
    const frames = work.frames?.calls;
    if (frames) {
        const frameNs = (work.frames?.total_ns ?? 0) / frames;
        return { work, elapsedNs, divisor: frames, unit: "frame", frameNs };
    }
    return { work, elapsedNs, divisor: Math.max(elapsedNs, 1) / 1e9, unit: "second" };
}

/** @param {App} app */
export const wholeRun = app => spanOf(app, app.elapsed_ns);

/**
 * @param {SlowFrame} frame
 * @returns {Span}
 */
export const oneFrame = frame => ({
    work: frame,
    elapsedNs: frame.duration_ns,
    divisor: 1,
    unit: "frame",
    frameNs: frame.duration_ns,
});

/** @typedef {{app: App, takenNs: number}} Reading */

/**
 * @param {Reading} now
 * @param {Reading} then
 */
function between({ app, takenNs }, then) {
    /** @type {Work} */
    const work = {};
    for (const key of LISTS) work[key] = growthOfEach(app[key] ?? [], then.app[key]);
    for (const key of /** @type {const} */ (["frames", "secondary_frames", "pipeline_compiles"])) {
        work[key] = app[key] && growth(app[key], then.app[key]);
    }
    return spanOf(work, takenNs - then.takenNs);
}

/** The latest readings of one app. */
export class History {
    /** @type {Reading[]} */
    #readings = [];

    /**
     * The shares of time from each reading to the next.
     * @type {Load[]}
     */
    loads = [];

    /**
     * The last seconds, once there are two readings.
     * @type {Span | undefined}
     */
    recent;

    /** @param {Reading} reading */
    add(reading) {
        const { app, takenNs } = reading;
        const last = this.#readings.at(-1);
        if (last?.app.first_seen_unix_ns !== app.first_seen_unix_ns || last.takenNs >= takenNs) {
            this.#readings = [reading];
            this.loads = [];
            this.recent = undefined;
            return;
        }
        // After a pause only the last reading is left, and the span says how long it really is.
        const young = this.#readings.filter(one => takenNs - one.takenNs < RECENT_NS * 1.1);
        this.#readings = [...young, reading];
        this.recent = between(reading, young[0] ?? last);

        /** @param {(work: Work) => number} read */
        const share = read => Math.max(0, read(app) - read(last.app)) / (takenNs - last.takenNs);
        this.loads = [
            ...this.loads.filter(load => takenNs - load.takenNs < LOAD_NS),
            {
                takenNs,
                cpu: share(work => inSectionsNs(work.cpu_sections)),
                gpu: share(busiestQueueNs),
                waits: share(work => sum(work.waits, node => node.total_ns)),
            },
        ];
    }
}
