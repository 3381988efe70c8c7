// The view of shaders: a list, and the chosen one's classes, opcodes and hottest source lines.
import { Plot, axis } from "./charts.js";
import { byId, colour, make, setAttributes, setText, setTexts, showList } from "./dom.js";
import { bytes, count, percent, whole } from "./format.js";
import { Grid } from "./grid.js";

const SHOWN_OPCODES = 10;
const SHOWN_LINES = 10;

/**
 * @typedef {Shader & {key: string}} Row
 * @typedef {import("./grid.js").Column<Row>} Column
 */

/**
 * Exact counts if there are any, else estimates.
 * @template T
 * @param {{executed?: T, estimated?: T}} counted
 */
const ranOf = counted => counted.executed ?? counted.estimated;

/** @param {Shader} shader */
const stagesOf = shader => [...new Set(shader.entry_points.map(entry => entry.stage))].join(", ");

/** @param {Record<string, number>} counts */
const ranked = counts =>
    Object.entries(counts)
        .map(([key, value]) => ({ key, value }))
        .sort((a, b) => b.value - a.value);

/**
 * @param {Shader[]} shaders
 * @returns {Column[]}
 */
function columnsOf(shaders) {
    /** @type {(key: string, hint: string, read: (shader: Shader) => Counts | undefined) => Column[]} */
    const instructions = (key, hint, read) => {
        /** @param {Shader} shader */
        const value = shader => read(shader)?.instructions;
        const most = shaders.reduce((top, shader) => Math.max(top, value(shader) ?? 0), 0);
        /** @param {Shader} shader */
        const text = shader =>
            read(shader)
                ? `${read(shader) === shader.estimated ? "≈ " : ""}${count(value(shader) ?? 0)}`
                : "";
        const bar = (/** @type {Shader} */ shader) => (value(shader) ?? 0) / most;
        const leads = read === ranOf || !shaders.some(ranOf);
        return most ? [{ key, hint, value, text, bar, leads, style: "gpu bar total" }] : [];
    };
    return [
        { key: "Shader", style: "name", value: row => row.name, text: row => row.name },
        { key: "Stage", style: "word", value: stagesOf, text: stagesOf },
        ...instructions("Executed", "Instructions executed in the whole run", ranOf),
        ...instructions("Static", "Instructions in the module", shader => shader),
    ];
}

/** @param {Counts} counts */
function showMix({ classes, instructions }) {
    const parts = ranked(classes);
    showList(
        byId("mix"),
        parts,
        () => make("i"),
        (element, { key, value }) => {
            element.style.flexGrow = `${(value / instructions) * 100}`;
            element.title = `${key}: ${whole(value)}`;
        },
    );
    showList(
        byId("mix-legend"),
        parts,
        () => make("span", {}, make("span"), make("small")),
        (element, { key, value }) =>
            setTexts(element, key.replaceAll("_", " "), percent(value / instructions)),
    );
}

/**
 * @param {Shader} shader
 * @param {SourceLine[] | undefined} lines unless they are still on their way
 */
function showLines(shader, lines) {
    const all = ranOf(shader)?.instructions ?? 0;
    const hottest = ranked(
        Object.fromEntries(
            (lines ?? []).map(one => [`${one.file}:${one.line}`, ranOf(one)?.instructions ?? 0]),
        ),
    )
        .filter(one => one.value)
        .slice(0, SHOWN_LINES);
    showList(
        byId("lines"),
        hottest,
        () => make("li.gpu.bar", {}, make("code"), make("span")),
        (element, { key, value }) => {
            setTexts(element, key.slice(key.lastIndexOf("/") + 1), percent(value / all));
            element.title = `${key}: ${whole(value)} instructions`;
            element.style.setProperty("--share", `${value / hottest[0].value}`);
        },
    );
    const lack = all
        ? "This shader has no line numbers. Compile it with -g."
        : "Lines need executed counts: run with --shaders sampled or --shaders exact.";
    const notes = [
        ...shader.not_counted.map(note => `Not counted: ${note.message}.`),
        ...shader.marks.map(note => `Note: ${note.message}.`),
    ];
    const isLacking = !hottest.length && (all ? lines : !shader.not_counted.length);
    setText(byId("lines-note"), [...(isLacking ? [lack] : []), ...notes].join(" "));
}

export class ShadersView {
    /** @type {Grid<Row>} */
    #grid = new Grid(byId("shader-list"), "Shaders");

    #plot = new Plot("opcodes");

    /** @param {() => void} onSelect */
    constructor(onSelect) {
        this.#grid.onSelect = onSelect;
    }

    /** The chosen shader's id. */
    get selected() {
        return this.#grid.selected;
    }

    /**
     * @param {Shader[] | undefined} shaders unless they are still on their way
     * @param {Shader | undefined} detail the last one that came with its lines
     * @param {string} search
     */
    show(shaders, detail, search) {
        const rows = (shaders ?? []).map(shader => ({ ...shader, key: shader.id }));
        this.#grid.show(
            rows,
            columnsOf(rows),
            search,
            shaders ? "No shaders were loaded, or the program runs with --shaders off." : "",
        );
        const shader = rows.find(row => row.key === this.selected);
        byId("shader").hidden = !shader;
        if (shader) this.#showOne(shader, detail?.id === shader.id ? detail : undefined);
        else if (this.#grid.first) this.#grid.select(this.#grid.first);
    }

    /**
     * @param {Shader} listed
     * @param {Shader | undefined} detail
     */
    #showOne(listed, detail) {
        const shader = detail ?? listed;
        const counts = ranOf(shader) ?? shader;
        const kind = shader.executed ? "Executed" : shader.estimated ? "Estimated" : "Static";
        const sample =
            counts.samples === undefined
                ? ""
                : `, from ${whole(counts.samples)} of ${whole(counts.executions ?? 0)} executions`;
        setText(byId("shader-name"), shader.name);
        setText(
            byId("shader-facts"),
            [
                stagesOf(shader),
                bytes(shader.bytes),
                ...(shader.id === shader.name ? [] : [shader.id]),
            ].join(" · "),
        );
        setText(byId("mix-title"), `${kind} instructions: ${count(counts.instructions)}${sample}`);
        showMix(counts);
        showLines(shader, detail?.lines);

        const opcodes = ranked(counts.opcodes).slice(0, SHOWN_OPCODES);
        setAttributes(byId("opcodes"), {
            "aria-label": opcodes.map(({ key, value }) => `${key} ${whole(value)}`).join(", "),
        });
        this.#plot.show({
            type: "bar",
            data: {
                labels: opcodes.map(opcode => opcode.key),
                datasets: [
                    {
                        data: opcodes.map(opcode => opcode.value),
                        backgroundColor: colour("frame"),
                        borderRadius: 2,
                        maxBarThickness: 16,
                    },
                ],
            },
            options: {
                indexAxis: "y",
                scales: {
                    x: axis(count),
                    y: {
                        grid: { display: false },
                        ticks: { color: colour("text"), autoSkip: false },
                    },
                },
                plugins: { legend: { display: false } },
            },
        });
    }
}
