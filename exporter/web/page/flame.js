// The flame graph: one lane each for the CPU, the GPU and Vulkan's calls, all on one scale.
import { make, onItemClick, setAttributes, setText, setTexts, showList } from "./dom.js";
import { duration, percent, whole } from "./format.js";
import { pathOf } from "./tree.js";

const LEVEL_PIXELS = 22;

// Narrower siblings are drawn as one block, which bounds the work however many there are.
const NARROWEST = 1 / 400;

// However little of a frame is measured, the longest lane keeps enough room to be read.
const MOST_STRETCH = 1.5;

/**
 * @typedef {import("./tree.js").Section} Section
 * @typedef {{key: string, side: "cpu" | "gpu", has: (section: Section) => boolean}} Lane
 * @typedef {{key: string, name: string, ns: number, left: number, depth: number,
 *            section?: Section}} Block
 */

/** @type {Lane[]} */
const LANES = [
    { key: "CPU", side: "cpu", has: section => !section.call },
    { key: "GPU", side: "gpu", has: () => true },
    { key: "Waits", side: "cpu", has: section => Boolean(section.call) },
];

/**
 * @param {Section[]} sections
 * @param {Lane["side"]} side
 */
const timeOf = (sections, side) => sections.reduce((all, one) => all + (one[side]?.total ?? 0), 0);

/**
 * @param {Section[]} roots
 * @param {Lane["side"]} side
 * @param {number} scaleNs the time that the whole width stands for
 * @returns {(Block & {width: number})[]}
 */
function layOut(roots, side, scaleNs) {
    /** @type {(Block & {width: number})[]} */
    const blocks = [];
    /** @type {(sections: Section[], left: number, room: number, depth: number) => void} */
    const place = (sections, left, room, depth) => {
        // Children end before their parent does, so in a short span they can outweigh it.
        const perNs = Math.min(1 / scaleNs, room / timeOf(sections, side));
        const narrow = [];
        for (const section of sections) {
            const ns = section[side]?.total ?? 0;
            const width = ns * perNs;
            if (width >= NARROWEST) {
                blocks.push({
                    key: section.key,
                    name: section.name,
                    ns,
                    left,
                    width,
                    depth,
                    section,
                });
                place(section.children, left, width, depth + 1);
                left += width;
            } else if (ns) {
                narrow.push(section);
            }
        }
        const ns = timeOf(narrow, side);
        if (ns * perNs < NARROWEST || !ns) return;
        const name = `${whole(narrow.length)} small sections`;
        blocks.push({
            key: `//${narrow[0].parent?.key}`,
            name,
            ns,
            left,
            width: ns * perNs,
            depth,
        });
    };
    place(roots, 0, 1, 0);
    return blocks;
}

/**
 * From 0 to 1, the same for a name on every run.
 * @param {string} name
 */
const shadeOf = name =>
    [...name].reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) % 1009, 7) / 1009;

export class Flame {
    /** The key of the section that fills the width, if any. */
    zoomed = "";

    #lanes = make("div.lanes");
    #ruler = make("div.ruler");
    #trail = make("nav.trail", { "aria-label": "Zoom" });

    /**
     * @param {HTMLElement} element
     * @param {(key: string) => void} onChoose with an empty key for the whole graph
     */
    constructor(element, onChoose) {
        element.append(this.#trail, this.#ruler, this.#lanes);
        onItemClick(element, key => onChoose(key === "//" ? "" : key));
    }

    /**
     * @param {import("./tree.js").Tree} tree
     * @param {string} selected
     * @param {string} search
     * @param {number} [frameNs] which sets the scale, so that what no section covers shows as a gap
     */
    show(tree, selected, search, frameNs = 0) {
        const top = tree.byKey.get(this.zoomed);
        this.#showTrail(top);
        const lanes = LANES.map(lane => {
            // The waits' own row would only repeat the lane's label.
            const all = tree.roots.flatMap(root => (root.call === "wait" ? root.children : [root]));
            const roots = (top ? [top] : all).filter(lane.has);
            return { ...lane, roots, ns: timeOf(roots, lane.side) };
        }).filter(lane => lane.ns);
        const rulerNs = top ? 0 : frameNs;
        const longestNs = Math.max(0, ...lanes.map(lane => lane.ns));
        const scaleNs = Math.max(longestNs, Math.min(rulerNs, longestNs * MOST_STRETCH)) || rulerNs;
        const isCut = rulerNs > scaleNs;
        this.#ruler.hidden = !rulerNs;
        setText(
            this.#ruler,
            `${isCut ? `${duration(scaleNs)} of a ` : ""}frame of ${duration(rulerNs)}`,
        );
        this.#ruler.classList.toggle("cut", isCut);
        this.#ruler.style.setProperty("--share", `${Math.min(1, rulerNs / scaleNs) || 0}`);
        const create = () =>
            make(
                "div.lane",
                {},
                make("div.label", {}, make("b"), make("span")),
                make("div.blocks"),
            );
        showList(this.#lanes, lanes, create, (element, { key, roots, side, ns }) => {
            const [label, area] = /** @type {HTMLElement[]} */ ([...element.children]);
            setTexts(label, key, duration(ns));
            const blocks = layOut(roots, side, scaleNs);
            const levels = Math.max(0, ...blocks.map(block => block.depth)) + 1;
            area.style.height = `${levels * LEVEL_PIXELS}px`;
            showList(area, blocks, createBlock, (shown, block) => {
                drawBlock(shown, block, ns, side);
                shown.classList.toggle("selected", block.key === selected);
                shown.classList.toggle("dimmed", !block.name.toLowerCase().includes(search));
            });
        });
    }

    /** @param {Section | undefined} top */
    #showTrail(top) {
        const steps = [];
        for (let section = top; section; section = section.parent) steps.unshift(section);
        showList(
            this.#trail,
            top ? [{ key: "//", name: "All" }, ...steps] : [],
            () => make("button", { "data-item": "" }),
            (button, step) => setText(button, step.name),
        );
    }
}

/** @param {Block} block */
function createBlock(block) {
    const element = block.section ? make("div.block", { "data-item": "" }) : make("div.block.rest");
    element.append(make("span"), make("small"));
    element.style.setProperty("--shade", `${shadeOf(block.name)}`);
    return element;
}

/**
 * @param {HTMLElement} element
 * @param {Block & {width: number}} block
 * @param {number} laneNs
 * @param {Lane["side"]} side
 */
function drawBlock(element, { name, ns, left, width, depth, section }, laneNs, side) {
    const time = `${section?.[side]?.estimated ? "≈ " : ""}${duration(ns)}`;
    const hasRoom = width > 0.02;
    setTexts(element, hasRoom ? name : "", hasRoom ? time : "");
    setAttributes(element, {
        title: `${section ? pathOf(section) : name}\n${time}, ${percent(ns / laneNs)} of this lane`,
    });
    element.style.left = `${left * 100}%`;
    element.style.width = `${width * 100}%`;
    element.style.top = `${depth * LEVEL_PIXELS}px`;
}
