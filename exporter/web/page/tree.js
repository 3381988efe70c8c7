// One tree from a span's CPU sections, GPU sections, waits and compiles. A CPU and a GPU section
// with the same path share a row.
import { sum } from "./history.js";

const UNTIMED = "(untimed)";
const WAITS = "Vulkan waits";
const COMPILES = "Pipeline compiles";

/**
 * Amounts for each unit of the span, with the node that they come from.
 * @typedef {object} Cost
 * @property {number} total
 * @property {number} self
 * @property {number} calls
 * @property {boolean} estimated
 * @property {ProfileNode} node
 *
 * @typedef {object} Section
 * @property {string} key its path
 * @property {string} name
 * @property {Section[]} children
 * @property {Section} [parent]
 * @property {"wait" | "compile"} [call] for time in Vulkan calls, which CPU sections also cover
 * @property {Cost} [cpu]
 * @property {Cost} [gpu]
 */

/** @param {ProfileNode} node */
const scaledNs = node => (node.total_ns ?? 0) + (node.untimed_ns ?? 0);

/**
 * The time of each of some siblings, scaled to all executions. What that adds to the others it
 * takes from their `(untimed)` remainder, so that nothing counts twice.
 * @param {ProfileNode[]} nodes
 */
function timesOf(nodes) {
    const estimated = sum(nodes, node => (node.name === UNTIMED ? 0 : node.untimed_ns));
    return nodes.map(node =>
        node.name === UNTIMED ? Math.max(0, scaledNs(node) - estimated) : scaledNs(node),
    );
}

export class Tree {
    /** @type {Section[]} */
    roots = [];

    /** @type {Map<string, Section>} */
    byKey = new Map();

    #divisor;

    /** @param {number} divisor */
    constructor(divisor) {
        this.#divisor = divisor;
    }

    /**
     * @param {"cpu" | "gpu"} side
     * @param {ProfileNode[]} nodes
     * @param {Section} [parent]
     * @param {Section["call"]} [call]
     * @returns {number} their time together, in nanoseconds
     */
    add(side, nodes, parent, call) {
        const times = timesOf(nodes);
        let allNs = 0;
        nodes.forEach((node, index) => {
            if (node.name === UNTIMED && !times[index]) return;
            const section = this.#section(node.name, parent, call);
            const childrenNs = this.add(side, node.children ?? [], section, call);
            // A device, or a section that is still open, has only its children's time.
            const isOpen = side === "cpu" && childrenNs > times[index];
            const hasCalls = node.calls || node.untimed_calls;
            const totalNs = hasCalls && !isOpen ? times[index] : childrenNs;
            const estimated = times[index] !== (node.total_ns ?? 0);
            const selfNs = estimated ? Math.max(0, totalNs - childrenNs) : (node.self_ns ?? 0);
            section[side] = {
                total: totalNs / this.#divisor,
                self: selfNs / this.#divisor,
                calls: ((node.calls ?? 0) + (node.untimed_calls ?? 0)) / this.#divisor,
                estimated,
                node,
            };
            allNs += totalNs;
        });
        return allNs;
    }

    /**
     * With one device, its name would only take up a level.
     * @param {ProfileNode[]} [devices]
     */
    addDevices(devices = []) {
        this.add("gpu", devices.length === 1 ? (devices[0].children ?? []) : devices);
    }

    /**
     * @param {string} name
     * @param {Section | undefined} parent
     * @param {Section["call"]} call
     */
    #section(name, parent, call) {
        // No section's path starts with a bare slash.
        const key = parent ? `${parent.key}/${name}` : `${call ? "/" : ""}${name}`;
        let section = this.byKey.get(key);
        if (!section) {
            section = { key, name, parent, call, children: [] };
            this.byKey.set(key, section);
            (parent?.children ?? this.roots).push(section);
        }
        return section;
    }
}

/** @param {import("./history.js").Span} span */
export function sectionsOf({ work, divisor }) {
    const tree = new Tree(divisor);
    tree.add("cpu", work.cpu_sections ?? []);
    tree.addDevices(work.gpu_sections);
    const waits = work.waits?.filter(call => call.p99_ns || call.calls);
    if (waits?.length) tree.add("cpu", [{ name: WAITS, children: waits }], undefined, "wait");
    const compiles = work.pipeline_compiles;
    if (compiles?.p99_ns || compiles?.calls) {
        tree.add("cpu", [{ ...compiles, name: COMPILES }], undefined, "compile");
    }
    return tree;
}

/** @param {{key: string}} section */
export const pathOf = ({ key }) => key.replace(/^\//, "");

/**
 * The key of a cause in the tree of its frame.
 * @param {Cause} cause
 * @param {Work} frame
 */
export function keyOfCause({ family, path }, frame) {
    if (family === "pipeline_compiles") return `/${COMPILES}`;
    if (family === "waits") return `/${WAITS}/${path[0]}`;
    return path
        .slice(family === "gpu_sections" && frame.gpu_sections?.length === 1 ? 1 : 0)
        .join("/");
}
