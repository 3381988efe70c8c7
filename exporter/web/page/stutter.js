// The slowest recent frames, each with what took longer in it than it usually does.
import { byId, make, setAttributes, setTexts, showList } from "./dom.js";
import { age, duration, whole } from "./format.js";
import { keyOfCause, pathOf } from "./tree.js";

const SHOWN_FRAMES = 16;

/**
 * @typedef {{key: string, family: string, extraNs: number}} Culprit
 * @typedef {{key: string, frame: SlowFrame, culprit?: Culprit}} Stutter
 */

/**
 * A slow compile or GPU pass also lengthens the CPU section that waits for it, and that section
 * holds the wait. So of causes that explain about as much, the first here is nearest to the root.
 */
const FAMILIES = ["pipeline_compiles", "gpu_sections", "cpu_sections", "waits"];

/**
 * The one of the exporter's causes that there is room to show.
 * @param {SlowFrame} frame
 * @returns {Culprit | undefined}
 */
function culpritOf(frame) {
    const causes = (frame.causes ?? []).map(cause => ({
        key: keyOfCause(cause, frame),
        family: cause.family,
        extraNs: cause.self_ns - cause.usual_ns,
    }));
    return causes
        .filter(cause => cause.extraNs >= causes[0].extraNs / 2)
        .sort((a, b) => FAMILIES.indexOf(a.family) - FAMILIES.indexOf(b.family))
        .at(0);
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
    return frames
        .sort((a, b) => b.frame.duration_ns - a.frame.duration_ns)
        .slice(0, SHOWN_FRAMES)
        .map(one => ({ ...one, culprit: culpritOf(one.frame) }));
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
            "data-kind": culprit?.family,
            title: `Frame ${whole(frame.number)}. Above its usual time: ${where}`,
        });
    });
}
