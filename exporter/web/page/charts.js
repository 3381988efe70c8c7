// What the page's uses of Chart.js share.
import { byId, colour } from "./dom.js";

/** @typedef {import("chart.js").ChartConfiguration<"bar" | "line", any[]>} Configuration */

/** A chart on a canvas, in the page's colours, which is made anew only when its type changes. */
export class Plot {
    /** @type {import("chart.js").Chart<"bar" | "line", any[], unknown> | undefined} */
    #chart;

    #id;
    #type = "";

    /** @param {string} id */
    constructor(id) {
        this.#id = id;
    }

    /** @param {Configuration} configuration */
    show(configuration) {
        Chart.defaults.color = colour("muted");
        Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
        Chart.defaults.font.size = 11;
        configuration.options = {
            animation: false,
            maintainAspectRatio: false,
            ...configuration.options,
        };
        if (this.#chart && this.#type === configuration.type) {
            Object.assign(this.#chart, {
                data: configuration.data,
                options: configuration.options,
            });
            this.#chart.update();
            return;
        }
        this.#chart?.destroy();
        this.#chart = new Chart(byId(this.#id, HTMLCanvasElement), configuration);
        this.#type = configuration.type;
    }
}

/**
 * An axis of amounts.
 * @param {(value: number) => string} format
 */
export const axis = format => ({
    beginAtZero: true,
    grid: { color: colour("line"), drawBorder: false, drawTicks: false },
    ticks: {
        color: colour("muted"),
        maxTicksLimit: 7,
        maxRotation: 0,
        padding: 6,
        callback: (/** @type {string | number} */ value) =>
            value ? format(Number(value)).replace(/\.0+(?!\d)/, "") : "0",
    },
});
