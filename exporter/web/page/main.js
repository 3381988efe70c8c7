// The live page: what the user has chosen, the polling, and the controls.
import { PipelinesView, SectionsView } from "./costs.js";
import { byId, onItemClick, setAttributes, setText } from "./dom.js";
import { Watched, likeliest, readApps } from "./feed.js";
import { age, duration, whole } from "./format.js";
import { oneFrame, wholeRun } from "./history.js";
import { ShadersView } from "./shaders.js";
import { showStutters, stuttersOf } from "./stutter.js";
import { keyOf, showApps, showNotices, showSummary } from "./summary.js";
import { showTimeline } from "./timeline.js";

const PERIOD_MS = 1000;
const SETTLING_MS = 250;
const VIEWS = ["sections", "pipelines", "shaders"];

const link = new URLSearchParams(location.hash.slice(1));
const search = byId("search", HTMLInputElement);
const sections = new SectionsView();
const pipelines = new PipelinesView();
const shaders = new ShadersView(() => {
    showDetail();
    attempt(() => watched.readShader(shaders.selected));
});

let watched = new Watched(link.get("app") ?? "");
let view = VIEWS.find(name => name === link.get("view")) ?? VIEWS[0];
let isAppChosen = link.has("app");
let wantsWholeRun = false;
let isPaused = false;
let failure = "";
let scrolledMs = -Infinity;

/** @type {Profile | undefined} */
let profile;

/** @type {import("./stutter.js").Stutter[]} */
let stutters = [];

/**
 * The slow frame that is open. It stays so after the program has replaced it with slower ones.
 * @type {import("./stutter.js").Stutter | undefined}
 */
let opened;

/** @param {App} app */
function chosenSpan(app) {
    const { recent } = watched.history;
    return !wantsWholeRun && app.running_processes && recent ? recent : wholeRun(app);
}

/**
 * @param {string} id of a group of buttons
 * @param {string} value
 */
function press(id, value) {
    for (const button of byId(id).querySelectorAll("button")) {
        setAttributes(button, { "aria-pressed": button.value === value });
    }
}

/** @param {import("./history.js").Span} span */
function describe(span) {
    if (view === "shaders") return "Counts cover the whole run";
    if (!opened) {
        const frames = span.unit === "frame" ? `${whole(span.divisor)} frames in ` : "";
        return `Time in each ${span.unit}, over ${frames}${age(span.elapsedNs)}`;
    }
    const { duration_ns, complete } = opened.frame;
    return `One frame of ${duration(duration_ns)}${complete ? "" : "; only part of it was kept"}`;
}

function showDetail() {
    const { app } = watched;
    if (!app) return;
    const span = opened ? oneFrame(opened.frame) : chosenSpan(app);
    press("views", view);
    press("spans", opened ? "frame" : span.work === app ? "whole" : "recent");
    const [recent, , frame] = byId("spans").querySelectorAll("button");
    recent.disabled = !app.running_processes;
    frame.hidden = !opened;
    setText(frame, opened ? `Frame ${whole(opened.frame.number)}` : "");
    setText(byId("span-note"), describe(span));
    byId("spans").hidden = view === "shaders";
    for (const name of VIEWS) byId(name).hidden = name !== view;

    const words = search.value.trim().toLowerCase();
    if (view === "shaders") shaders.show(watched.shaders, watched.shader, words);
    else (view === "sections" ? sections : pipelines).show(span, words);
}

function show() {
    const { app } = watched;
    const status = failure ? "Offline" : isPaused ? "Paused" : profile ? "Live" : "Connecting";
    setText(byId("status"), status);
    byId("status").className = status.toLowerCase();
    setText(byId("pause"), isPaused ? "Resume" : "Pause");
    showNotices(failure, profile, app);
    if (!profile) return;

    showApps(profile, watched.key);
    byId("welcome").hidden = profile.apps.length > 0;
    byId("app").hidden = !app;
    document.title = app ? `${app.name} · vkpulse` : "vkpulse";
    for (const anchor of byId("downloads").querySelectorAll("a")) {
        anchor.search =
            app && "ofApp" in anchor.dataset ? `app=${encodeURIComponent(app.name)}` : "";
    }
    if (!app) return;
    showSummary(app, chosenSpan(app));
    showStutters(stutters, profile.taken_unix_ns, opened?.key);
    showTimeline(app, watched.history.loads, { stutters, opened, open: openFrame });
    showDetail();
}

/**
 * Reads something and shows the result, or else why there is none.
 * @param {() => Promise<void>} read
 */
async function attempt(read) {
    failure = await read().then(
        () => "",
        error => error.message,
    );
    show();
}

/** @param {string} key */
function watch(key) {
    watched = new Watched(key);
    stutters = [];
    opened = undefined;
}

/** Until the user chooses an app, the page leaves one that has ended for one that runs. */
async function readAll() {
    const listed = await readApps();
    const fallback = likeliest(listed.apps);
    const present = listed.apps.find(app => keyOf(app) === watched.key);
    const isStale = !isAppChosen && !present?.running_processes && fallback?.running_processes;
    if (fallback && (!present || isStale)) watch(keyOf(fallback));
    if (watched.key && !watched.isFinal(present)) await watched.readProfile();
    if (watched.app && view === "shaders") {
        await watched.readShaders();
        await watched.readShader(shaders.selected);
    }
    profile = listed;
    stutters = watched.app ? stuttersOf(watched.app) : [];
    opened = stutters.find(one => one.key === opened?.key) ?? opened;
}

/** The reading that is under way, if any. Readings take turns, so that they arrive in order. */
let reading = Promise.resolve();
const refresh = () => (reading = reading.then(() => attempt(readAll)).catch(reportError));

/** It holds back while the user scrolls, so that the rows neither stall nor change places. */
async function poll() {
    if (performance.now() - scrolledMs < SETTLING_MS) {
        setTimeout(poll, SETTLING_MS);
        return;
    }
    const due = new Promise(resolve => setTimeout(resolve, PERIOD_MS));
    if (!isPaused && !(document.hidden && profile)) await refresh();
    due.then(poll);
}

function rememberInLink() {
    if (isAppChosen) link.set("app", watched.key);
    link.set("view", view);
    history.replaceState(null, "", `#${link}`);
}

/** @param {string} name */
function chooseView(name) {
    view = name;
    rememberInLink();
    showDetail();
    if (view === "shaders" && !watched.shaders) attempt(() => watched.readShaders());
}

/**
 * Opens a slow frame at its culprit, or closes the one that is open.
 * @param {string} key
 */
function openFrame(key) {
    opened = key === opened?.key ? undefined : stutters.find(one => one.key === key);
    sections.zoom("");
    chooseView("sections");
    show();
    if (opened?.culprit) sections.select(opened.culprit.key);
}

/** It takes effect once no reading is under way, so that "Paused" means that nothing will move. */
function togglePause() {
    isPaused = !isPaused;
    reading.then(show);
}

/** Undoes the narrowest choice that is in force. */
function goBack() {
    const downloads = byId("downloads", HTMLDetailsElement);
    if (downloads.open) downloads.open = false;
    else if (search.value) search.value = "";
    else if (view === "sections" && sections.isZoomed) sections.zoom("");
    else opened = undefined;
    show();
}

/**
 * @param {string} id of a group of buttons
 * @param {(value: string) => void} callback
 */
function onPress(id, callback) {
    for (const button of byId(id).querySelectorAll("button")) {
        button.addEventListener("click", () => callback(button.value));
    }
}

onItemClick(byId("apps"), key => {
    isAppChosen = true;
    if (key !== watched.key) watch(key);
    rememberInLink();
    refresh();
});
onItemClick(byId("slow-frames"), openFrame);
onPress("views", chooseView);
onPress("spans", value => {
    if (value === "frame") return;
    wantsWholeRun = value === "whole";
    opened = undefined;
    show();
});
byId("pause").addEventListener("click", togglePause);
byId("process").addEventListener("change", show);
search.addEventListener("input", showDetail);
document.addEventListener("scroll", () => (scrolledMs = performance.now()), { capture: true });
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", show);
document.addEventListener("click", ({ target }) => {
    const downloads = byId("downloads", HTMLDetailsElement);
    if (!downloads.contains(/** @type {Node} */ (target))) downloads.open = false;
});
document.addEventListener("keydown", event => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const isTyping = event.target === search && event.key !== "Escape";
    const action = {
        Escape: goBack,
        "/": () => search.focus(),
        p: togglePause,
        ...Object.fromEntries(VIEWS.map((name, index) => [index + 1, () => chooseView(name)])),
    }[event.key];
    if (isTyping || !action) return;
    event.preventDefault();
    action();
});

poll();
