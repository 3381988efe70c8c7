// Numbers for people: three significant digits, in the unit that suits them.

/**
 * @param {number} value
 * @param {number} step
 * @param {string[]} units each `step` times the one before
 */
function scaled(value, step, units) {
    let index = 0;
    for (; value >= 999.5 && index < units.length - 1; index++) value /= step;
    const isExact = index === 0 && Number.isInteger(value);
    return (isExact || value >= 99.95 ? value.toFixed(0) : value.toPrecision(3)) + units[index];
}

/** @param {number} ns */
export const duration = ns => scaled(Math.round(ns), 1000, [" ns", " µs", " ms", " s"]);

/** @param {number} value */
export const count = value =>
    value > 0 && value < 0.01 ? "< 0.01" : scaled(value, 1000, ["", " k", " M", " G", " T", " P"]);

/** @param {number} value */
export const bytes = value => scaled(value, 1024, [" B", " KiB", " MiB", " GiB", " TiB"]);

/** @param {number} share */
export function percent(share) {
    if (share > 0 && share < 0.001) return "< 0.1%";
    return `${(share * 100).toFixed(share > 0 && share < 0.0995 ? 1 : 0)}%`;
}

/** @param {number} value */
export const whole = value => value.toLocaleString("en");

/** @param {number} ns */
export function age(ns) {
    const seconds = Math.max(0, Math.round(ns / 1e9));
    if (seconds < 100) return `${seconds} s`;
    return seconds < 6000 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 3600)} h`;
}
