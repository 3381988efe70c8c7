// What the page knows, and how it asks the exporter for more.
import { History } from "./history.js";
import { keyOf } from "./summary.js";

const PATIENCE_MS = 20000;

/**
 * @param {string} path relative, so that the page works behind a proxy's prefix
 * @param {Record<string, string>} parameters
 */
async function get(path, parameters) {
    const url = new URL(`${path}?${new URLSearchParams(parameters)}`, location.href);
    const reply = await fetch(url, { signal: AbortSignal.timeout(PATIENCE_MS) });
    if (!reply.ok) throw new Error((await reply.text()).trim());
    return reply.json();
}

/** One app, from when the user chose it. Answers that come late go to an object nobody shows. */
export class Watched {
    history = new History();

    /** @type {App | undefined} */
    app;

    /** @type {Shader[] | undefined} */
    shaders;

    /** @type {Shader | undefined} */
    shader;

    /** @param {string} key */
    constructor(key) {
        this.key = key;
        this.name = key.split("\n")[0];
    }

    /**
     * @template {Identity} T
     * @param {{apps: T[]}} answer
     */
    #findIn(answer) {
        return answer.apps.find(app => keyOf(app) === this.key);
    }

    /**
     * Whether what was read is from after the app's end, and no process has come since.
     * @param {App} [listed] the app as the latest list has it
     */
    isFinal(listed) {
        const { app } = this;
        return (
            app?.running_processes === 0 &&
            listed?.running_processes === 0 &&
            app.active_unix_ns === listed.active_unix_ns &&
            app.elapsed_ns === listed.elapsed_ns
        );
    }

    async readProfile() {
        /** @type {Profile} */
        const profile = await get("profile.json", { brief: "1", app: this.name });
        this.app = this.#findIn(profile);
        if (this.app) this.history.add({ app: this.app, takenNs: profile.taken_ns });
    }

    async readShaders() {
        /** @type {ShaderList} */
        const list = await get("shaders.json", { app: this.name });
        this.shaders = this.#findIn(list)?.shaders ?? [];
    }

    /** @param {string} id */
    async readShader(id) {
        if (!this.shaders?.some(shader => shader.id === id)) return;
        /** @type {ShaderList} */
        const list = await get(`shaders/${id}.json`, { app: this.name });
        this.shader = this.#findIn(list)?.shaders[0];
    }
}

/**
 * Every app, with next to none of its sections.
 * @returns {Promise<Profile>}
 */
export const readApps = () => get("profile.json", { brief: "1", section: "(none)" });

/**
 * The app to show at first: the newest that runs, else the last to end.
 * @param {App[]} apps
 */
export const likeliest = apps =>
    [...apps]
        .sort(
            (a, b) =>
                Math.sign(b.running_processes) - Math.sign(a.running_processes) ||
                (a.running_processes
                    ? b.first_seen_unix_ns - a.first_seen_unix_ns
                    : b.active_unix_ns - a.active_unix_ns),
        )
        .at(0);
