// A sortable, searchable table of rows that may nest. Only the rows in view have elements. The
// selection, folds and order belong to rows' keys, so they outlive new data.
import { make, onItemClick, setAttributes, setText, showList } from "./dom.js";

const ROW_PIXELS = 26;
const SPARE_ROWS = 6;

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} key its title, which is unique
 * @property {string} [hint]
 * @property {string} [style] its cells' classes
 * @property {(row: Row) => number | string | undefined} value what it sorts by
 * @property {boolean} [leads] until the user sorts, rows go by the largest of such columns
 * @property {(row: Row) => string} text
 * @property {(row: Row) => number} [bar] a share, drawn behind the text
 */

/** @template {{key: string, name: string, children?: Row[]}} Row */
export class Grid {
    /** The selected row's key. */
    selected = "";

    /** @type {(key: string) => void} */
    onSelect = () => {};

    /** @type {(key: string) => void} */
    onEnter = () => {};

    #element;
    #head = make("div.head", { role: "row", "aria-rowindex": "1" });
    #body = make("div.body", { role: "rowgroup" });
    #empty = make("p.empty");
    #folded = new Set();
    #order = { key: "", descending: true };

    /** @type {{roots: Row[], columns: Column<Row>[], search: string, empty: string}} */
    #content = { roots: [], columns: [], search: "", empty: "" };

    /** @type {{key: string, row: Row, depth: number, open?: boolean}[]} */
    #lines = [];

    /**
     * @param {HTMLElement} element
     * @param {string} label
     */
    constructor(element, label) {
        this.#element = element;
        element.classList.add("grid");
        element.style.setProperty("--row", `${ROW_PIXELS}px`);
        setAttributes(element, { role: "treegrid", tabindex: 0, "aria-label": label });
        element.append(this.#head, this.#body, this.#empty);
        element.addEventListener("scroll", () => this.#draw());
        element.addEventListener("keydown", event => this.#onKey(event));
        new ResizeObserver(() => this.#draw()).observe(element);
        this.#body.addEventListener("dblclick", () => this.onEnter(this.selected));
        onItemClick(this.#head, key => this.sortBy(key));
        onItemClick(this.#body, (key, target) => {
            if (target.matches(".fold")) this.#fold(key, !this.#folded.has(key));
            this.select(key);
        });
    }

    /**
     * The first column holds the names.
     * @param {Row[]} roots
     * @param {Column<Row>[]} columns
     * @param {string} search in lower case
     * @param {string} empty what to say without rows
     */
    show(roots, columns, search, empty) {
        if (search !== this.#content.search) this.#element.scrollTop = 0;
        this.#content = { roots, columns, search, empty };
        this.#list();
    }

    /** The key of the top row. */
    get first() {
        return this.#lines.at(0)?.key;
    }

    /**
     * Selects a row and scrolls to it.
     * @param {string} key
     * @param {string[]} [ancestors] the keys of the rows to unfold
     */
    select(key, ancestors = []) {
        this.selected = key;
        if (ancestors.filter(one => this.#folded.delete(one)).length) this.#list();
        const top = this.#lines.findIndex(line => line.key === key) * ROW_PIXELS;
        const { scrollTop, clientHeight } = this.#element;
        const lowest = top + ROW_PIXELS + this.#head.offsetHeight - clientHeight;
        if (top >= 0) this.#element.scrollTop = Math.min(top, Math.max(scrollTop, lowest));
        this.#draw();
        this.onSelect(key);
    }

    /**
     * By a column, or the other way round if it is the present one.
     * @param {string} key
     */
    sortBy(key) {
        const { columns, descending } = this.#sorting();
        const isPresent = columns.length === 1 && columns[0].key === key;
        const isName = key === this.#content.columns[0].key;
        this.#order = { key, descending: isPresent ? !descending : !isName };
        this.#list();
    }

    #sorting() {
        const { columns } = this.#content;
        const chosen = columns.filter(column => column.key === this.#order.key);
        if (chosen.length) return { columns: chosen, descending: this.#order.descending };
        return { columns: columns.filter(column => column.leads), descending: true };
    }

    /**
     * Rows without a value come last.
     * @param {Row[]} rows
     */
    #sorted(rows) {
        const { columns, descending } = this.#sorting();
        /** @param {Row} row */
        const valueOf = row =>
            columns.length === 1
                ? columns[0].value(row)
                : Math.max(...columns.map(column => Number(column.value(row) ?? 0)));
        return rows
            .map(row => ({ row, value: valueOf(row) }))
            .sort(({ value: a }, { value: b }) => {
                if (a === b) return 0;
                if (a === undefined || b === undefined) return a === undefined ? 1 : -1;
                return a < b === descending ? 1 : -1;
            });
    }

    /** A search shows what matches, with all that is above and below it. */
    #list() {
        const { roots, search } = this.#content;

        const lines = this.#lines;
        /** @type {(rows: Row[], depth: number, isWanted: boolean) => void} */
        const visit = (rows, depth, isWanted) => {
            for (const { row } of this.#sorted(rows)) {
                const matches = isWanted || row.name.toLowerCase().includes(search);
                const isFolded = matches && this.#folded.has(row.key);
                const open = row.children?.length ? !isFolded : undefined;
                const length = lines.push({ key: row.key, row, depth, open });
                if (open) visit(row.children ?? [], depth + 1, matches);
                if (!matches && lines.length === length) lines.pop();
            }
        };
        lines.length = 0;
        visit(roots, 0, !search);
        this.#drawHead();
        this.#draw();
    }

    #drawHead() {
        const { columns, roots, empty } = this.#content;
        const sorting = this.#sorting();
        const create = () => make("div", { role: "columnheader", "data-item": "" }, make("button"));
        showList(this.#head, columns, create, (cell, column) => {
            const direction = sorting.descending ? "descending" : "ascending";
            setAttributes(cell, {
                class: column.style,
                title: column.hint,
                "aria-sort": sorting.columns.includes(column) ? direction : undefined,
            });
            setText(cell.children[0], column.key);
        });
        setText(this.#empty, this.#lines.length ? "" : roots.length ? "Nothing matches." : empty);
        setAttributes(this.#element, { "aria-rowcount": this.#lines.length + 1 });
    }

    #draw() {
        this.#body.style.height = `${this.#lines.length * ROW_PIXELS}px`;
        const { scrollTop, clientHeight, id } = this.#element;
        const first = Math.max(0, Math.floor(scrollTop / ROW_PIXELS) - SPARE_ROWS);
        const end = Math.ceil((scrollTop + clientHeight) / ROW_PIXELS) + SPARE_ROWS;
        const lines = this.#lines.slice(first, end);
        const create = () => make("div.row", { role: "row", "data-item": "" });
        showList(this.#body, lines, create, (element, { key, row, depth, open }, index) => {
            element.style.top = `${(first + index) * ROW_PIXELS}px`;
            element.style.setProperty("--depth", `${depth}`);
            setAttributes(element, {
                id: key === this.selected ? `${id}-selected` : undefined,
                "aria-selected": key === this.selected,
                "aria-expanded": open,
                "aria-level": depth + 1,
                "aria-rowindex": first + index + 2,
            });
            this.#drawCells(element, row);
        });
        const isInView = lines.some(line => line.key === this.selected);
        setAttributes(this.#element, {
            "aria-activedescendant": isInView ? `${id}-selected` : undefined,
        });
    }

    /**
     * @param {HTMLElement} element
     * @param {Row} row
     */
    #drawCells(element, row) {
        const { columns } = this.#content;
        /** @param {Column<Row>} column */
        const create = column =>
            make(
                "div",
                { role: "gridcell", class: column.style ?? "" },
                ...(column === columns[0] ? [make("i.fold")] : []),
                make("span"),
            );
        showList(element, columns, create, (cell, column, index) => {
            const text = column.text(row);
            setText(cell.children[index ? 0 : 1], text);
            if (!index) cell.title = text;
            if (column.bar) cell.style.setProperty("--share", `${Math.min(1, column.bar(row))}`);
        });
    }

    /**
     * @param {string} key
     * @param {boolean} isFolded
     */
    #fold(key, isFolded) {
        if (isFolded) this.#folded.add(key);
        else this.#folded.delete(key);
        this.#list();
    }

    /** @param {KeyboardEvent} event */
    #onKey(event) {
        const lines = this.#lines;
        if (event.target !== this.#element || event.altKey || !lines.length) return;
        const at = lines.findIndex(line => line.key === this.selected);
        const { key, open, depth } = lines[Math.max(at, 0)];
        const page = Math.floor(this.#element.clientHeight / ROW_PIXELS) - 2;
        /** @param {number} to */
        const move = to => this.select(lines[Math.max(0, Math.min(lines.length - 1, to))].key);
        const parent = () =>
            lines
                .slice(0, at)
                .map(line => line.depth)
                .lastIndexOf(depth - 1);
        const action = {
            ArrowUp: () => move(at - 1),
            ArrowDown: () => move(at + 1),
            PageUp: () => move(at - page),
            PageDown: () => move(at + page),
            Home: () => move(0),
            End: () => move(lines.length),
            ArrowLeft: () => (open ? this.#fold(key, true) : move(depth ? parent() : at)),
            ArrowRight: () => (open === false ? this.#fold(key, false) : move(open ? at + 1 : at)),
            Enter: () => this.onEnter(key),
        }[event.key];
        if (!action) return;
        event.preventDefault();
        action();
    }
}
