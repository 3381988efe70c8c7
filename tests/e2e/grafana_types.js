// Checks dashboards against the types and units that Grafana publishes, and prints each mistake.
//
//     node grafana_types.js FILE      a JSON array of dashboards
import { spawnSync } from "node:child_process";
import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const MODULES = fileURLToPath(new URL("../../node_modules", import.meta.url));

// The whole of @grafana/data needs a window; its table of units only a language.
globalThis.navigator ??= { languages: ["en"] };
const { getValueFormats } = await import(
    join(MODULES, "@grafana/data/dist/cjs/valueFormats/valueFormats.cjs")
);
const units = getValueFormats().flatMap(group => group.submenu.map(unit => unit.value));

// Grafana fills in what is left out, and JSON spells an enumeration's members as their values.
const PRELUDE = `
import type { Dashboard, Panel, RowPanel } from "@grafana/schema";
import type { Dataquery } from "@grafana/grafana-foundation-sdk/prometheus";
type Json<T> = T extends string ? \`\${T}\` : T extends object ? { [K in keyof T]?: Json<T[K]> } : T;
type Unit = ${units.map(unit => JSON.stringify(unit)).join(" | ")};
`;

/**
 * A statement that compiles only if a value is of a type.
 * @param {unknown} value
 * @param {string} type
 */
const claim = (value, type) => `(${JSON.stringify(value)}) satisfies Json<${type}>;`;

/** @param {any} panel */
function* claimsOfPanel(panel) {
    if (panel.type === "row") {
        yield claim(panel, "RowPanel");
        return;
    }
    const kind = `import("@grafana/grafana-foundation-sdk/${panel.type}")`.replace(
        "state-timeline",
        "statetimeline",
    );
    const { custom, ...defaults } = panel.fieldConfig.defaults;
    yield claim(panel, "Panel");
    yield claim(panel.options, `${kind}.Options`);
    yield claim(defaults.unit, "Unit");
    if (custom) yield claim(custom, `${kind}.FieldConfig`);
    for (const target of panel.targets) yield claim(target, "Dataquery");
    for (const { id, value } of panel.fieldConfig.overrides.flatMap(one => one.properties)) {
        const [, own] = id.split("custom.");
        if (own) yield claim({ [own]: value }, `${kind}.FieldConfig`);
        else yield claim({ fieldConfig: { defaults: { [id]: value } } }, "Panel");
        if (id === "unit") yield claim(value, "Unit");
    }
}

const folder = dirname(process.argv[2]);
const claims = JSON.parse(readFileSync(process.argv[2], "utf8")).flatMap(({ panels, ...board }) => [
    claim(board, "Dashboard"),
    ...panels.flatMap(panel => [...claimsOfPanel(panel)]),
]);
symlinkSync(MODULES, join(folder, "node_modules"));
writeFileSync(join(folder, "claims.ts"), PRELUDE + claims.join("\n"));
const options = "--noEmit --strict --skipLibCheck --module preserve claims.ts".split(" ");
process.exit(
    spawnSync(join(MODULES, ".bin/tsc"), options, { cwd: folder, stdio: "inherit" }).status ?? 1,
);
