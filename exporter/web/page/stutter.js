// The slowest recent frames, each with what took longer in it than it usually does.
import { byId, make, setAttributes, setTexts, showList } from "./dom.js";
import { age, duration, whole } from "./format.js";
import { oneFrame, wholeRun } from "./history.js";
import { pathOf, sectionsOf } from "./tree.js";

const SHOWN_FRAMES = 16;

/**
 * @typedef {{key: string, kind: string, extraNs: number}} Suspect
 * @typedef {{key: string, frame: SlowFrame, culprit?: Suspect}} Stutter
 */

/**
 * A slow compile or GPU pass also lengthens the CPU section that waits for it, and that section
 * holds the wait. So of kinds that explain about as much, the first is nearest to the cause.
 */
const KINDS = ["compile", "gpu", "cpu", "wait"];

/**
 * @param {SlowFrame} frame
 * @param {import("./tree.js").Tree} usual
 * @param {number} usualNs
 * @returns {Suspect | undefined} nothing if no section explains much of the delay
 */
function culpritOf(frame, usual, usualNs) {
    const suspects = [...sectionsOf(oneFrame(frame)).byKey.values()]
        .flatMap(section =>
            /** @type {const} */ (["cpu", "gpu"]).map(side => ({
                key: section.key,
                kind: section.call ?? side,
                extraNs:
                    (section[side]?.self ?? 0) - (usual.byKey.get(section.key)?.[side]?.self ?? 0),
            })),
        )
        .sort((a, b) => b.extraNs - a.extraNs);
    const enoughNs = Math.max(
        (suspects.at(0)?.extraNs ?? 0) / 2,
        (frame.duration_ns - usualNs) / 5,
    );
    return KINDS.map(kind => suspects.find(one => one.kind === kind)).find(
        one => one && one.extraNs > enoughNs && one.extraNs > 0,
    );
}

/**
 * @param {Process} process
 * @param {number} number
 */
export const frameKey = (process, number) => `${process.pid} ${process.started_unix_ns} ${number}`;

/**
 * @param {App} app
 * @returns {Stutter[]} slowest first
 */
export function stuttersOf(app) {
    const frames = app.processes.flatMap(process =>
        (process.slow_frames ?? []).map(frame => ({
            key: frameKey(process, frame.number),
            frame,
        })),
    );
    if (!frames.length) return [];
    const usual = sectionsOf(wholeRun(app));
    const usualNs = (app.frames?.total_ns ?? 0) / (app.frames?.calls || 1);
    return frames
        .sort((a, b) => b.frame.duration_ns - a.frame.duration_ns)
        .slice(0, SHOWN_FRAMES)
        .map(one => ({ ...one, culprit: culpritOf(one.frame, usual, usualNs) }));
}

/**
 * @param {Stutter[]} stutters
 * @param {number} nowUnixNs
 * @param {string} [chosen]
 */
export function showStutters(stutters, nowUnixNs, chosen) {
    byId("stutter").hidden = !stutters.length;
    const create = () =>
        make(
            "button",
            { "data-item": "" },
            make("b"),
            make("span.extra"),
            make("span.culprit"),
            make("small"),
        );
    showList(byId("slow-frames"), stutters, create, (button, { key, frame, culprit }) => {
        const where = culprit ? pathOf(culprit) : "no one section";
        setTexts(
            button,
            duration(frame.duration_ns),
            culprit ? `+${duration(culprit.extraNs)}` : "",
            where,
            `${age(nowUnixNs - frame.end_unix_ns)} ago`,
        );
        setAttributes(button, {
            "aria-pressed": key === chosen,
            "data-kind": culprit?.kind,
            title: `Frame ${whole(frame.number)}. Most above its average: ${where}`,
        });
    });
}
