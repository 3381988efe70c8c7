// The views of time: sections, as a flame graph over a tree, and pipelines.
import { byId } from "./dom.js";
import { Flame } from "./flame.js";
import { count, duration, percent } from "./format.js";
import { Grid } from "./grid.js";
import { Tree, pathOf, sectionsOf } from "./tree.js";

/**
 * @typedef {import("./tree.js").Section} Section
 * @typedef {import("./tree.js").Cost} Cost
 * @typedef {import("./history.js").Span} Span
 * @typedef {import("./grid.js").Column<Section>} Column
 */

/**
 * @param {string} key
 * @returns {Column}
 */
const nameColumn = key => ({ key, style: "name", value: row => row.name, text: row => row.name });

/**
 * Makes the columns of one side.
 * @param {"cpu" | "gpu"} side
 * @param {Section[]} roots
 */
function columnsOf(side, roots) {
    /** @param {boolean} areCalls */
    const timeOf = areCalls =>
        roots.reduce(
            (all, root) => all + (Boolean(root.call) === areCalls ? (root[side]?.total ?? 0) : 0),
            0,
        );
    const allNs = Math.max(timeOf(false), timeOf(true)) || 1;

    /**
     * @param {string} key
     * @param {string} hint
     * @param {(cost: Cost) => number | undefined} read
     * @param {(value: number) => string} format
     * @returns {Column}
     */
    const plain = (key, hint, read, format) => {
        /** @param {Section} row */
        const value = row => row[side] && read(row[side]);
        /** @param {Section} row */
        const text = row => {
            const shown = value(row);
            return shown ? format(shown) : row[side] ? "–" : "";
        };
        return { key, hint, value, text, style: side };
    };

    /** @type {typeof plain} */
    const scaled = (...words) => {
        const column = plain(...words);
        /** @param {Section} row */
        const mark = row => (row[side]?.estimated && column.value(row) ? "≈ " : "");
        return { ...column, text: row => mark(row) + column.text(row) };
    };

    /**
     * @param {string} key
     * @param {string} hint
     * @param {"total" | "self"} part
     * @returns {Column}
     */
    const time = (key, hint, part) => ({
        ...scaled(key, hint, cost => cost[part], duration),
        style: `${side} bar ${part}`,
        leads: part === "total",
        bar: row => (row[side]?.[part] ?? 0) / allNs,
    });
    return { plain, scaled, time, allNs };
}

/**
 * @param {"cpu" | "gpu"} side
 * @param {Section[]} roots
 * @param {string} unit
 */
function sectionColumns(side, roots, unit) {
    if (!roots.some(root => root[side])) return [];
    const { plain, time } = columnsOf(side, roots);
    const name = side.toUpperCase();
    return [
        time(`${name} time`, `In each ${unit}, children included`, "total"),
        time(`${name} self`, `In each ${unit}, children left out`, "self"),
        plain(`${name} calls`, `In each ${unit}`, cost => cost.calls, count),
        plain(`${name} p99`, "Of one call, over the whole run", cost => cost.node.p99_ns, duration),
    ];
}

export class SectionsView {
    /** @type {Grid<Section>} */
    #grid = new Grid(byId("tree"), "Sections");

    #flame = new Flame(byId("flame"), key => this.zoom(key));
    #flat = byId("flat", HTMLInputElement);
    #tree = new Tree(1);
    #search = "";
    #unit = "";
    #frameNs = 0;

    /** @type {Work | undefined} */
    #work;

    constructor() {
        this.#grid.onSelect = () => this.#showFlame();
        this.#grid.onEnter = key => this.zoom(key);
        this.#flat.addEventListener("change", () => this.#showGrid());
    }

    /**
     * @param {Span} span
     * @param {string} search
     */
    show(span, search) {
        if (span.work !== this.#work) this.#tree = sectionsOf(span);
        this.#work = span.work;
        this.#search = search;
        this.#unit = span.unit;
        this.#frameNs = span.frameNs ?? 0;
        this.#showFlame();
        this.#showGrid();
    }

    /**
     * Fills the flame graph with a section and selects it; without one, shows everything.
     * @param {string} key
     */
    zoom(key) {
        this.#flame.zoomed = key;
        if (key) this.select(key);
        else this.#showFlame();
    }

    /** @param {string} key */
    select(key) {
        const ancestors = [];
        for (let up = this.#tree.byKey.get(key)?.parent; up; up = up.parent) ancestors.push(up.key);
        this.#grid.select(key, ancestors);
    }

    get isZoomed() {
        return this.#tree.byKey.has(this.#flame.zoomed);
    }

    #showFlame() {
        this.#flame.show(this.#tree, this.#grid.selected, this.#search, this.#frameNs);
    }

    #showGrid() {
        const { roots, byKey } = this.#tree;
        const rows = this.#flat.checked
            ? [...byKey.values()].map(one => ({ ...one, name: pathOf(one), children: [] }))
            : roots;
        const columns = [
            nameColumn("Section"),
            ...sectionColumns("cpu", roots, this.#unit),
            ...sectionColumns("gpu", roots, this.#unit),
        ];
        if (this.#flat.checked) {
            for (const column of columns) column.leads = column.key.endsWith(" self");
        }
        this.#grid.show(
            rows,
            columns,
            this.#search,
            "No sections yet. They come from GPU work, and from VKP_SCOPE() in the program.",
        );
    }
}

export class PipelinesView {
    /** @type {Grid<Section>} */
    #grid = new Grid(byId("pipelines"), "Pipelines");

    /**
     * @param {Span} span
     * @param {string} search
     */
    show({ work, divisor, unit }, search) {
        const tree = new Tree(divisor);
        tree.addDevices(work.gpu_pipelines);
        const { plain, scaled, time, allNs } = columnsOf("gpu", tree.roots);
        /** @type {(title: string, key: "draws" | "dispatches") => Column} */
        const commands = (title, key) =>
            plain(title, `In each ${unit}`, cost => (cost.node[key] ?? 0) / divisor, count);
        this.#grid.show(
            tree.roots,
            [
                nameColumn("Pipeline"),
                { ...time("GPU time", `In each ${unit}`, "total"), style: "gpu bar total wide" },
                scaled("Share", "Of all pipelines' time", cost => cost.total / allNs, percent),
                commands("Draws", "draws"),
                commands("Dispatches", "dispatches"),
                plain(
                    "Average",
                    "Of one timed run of its commands",
                    ({ node }) => node.calls && (node.total_ns ?? 0) / node.calls,
                    duration,
                ),
                plain("p99", "Of one run, over the whole run", cost => cost.node.p99_ns, duration),
                plain("Slowest", "Over the whole run", cost => cost.node.max_ns, duration),
            ],
            search,
            "No pipeline has been timed. Draws are put down to pipelines with --detail draw.",
        );
    }
}
