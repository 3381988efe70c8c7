// Prints the rows that a table panel shows, by Grafana's own transformations and formats.
//
// Standard input is JSON: {"panel": PANEL, "results": [Prometheus' result for each target]}.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

// Grafana's library is made for a browser, but these parts only look whether there is one.
globalThis.navigator ??= { languages: ["en"] };
const require = createRequire(import.meta.url);
const { lastValueFrom, of } = require("rxjs");
const grafana = require("@grafana/data");
const { panel, results } = JSON.parse(readFileSync(0, "utf8"));

// The shape in which the Prometheus data source gives the format `table`.
let frames = results.map((result, index) =>
    grafana.toDataFrame(
        result.map(({ metric, value }) => ({
            Time: value[0] * 1000,
            ...metric,
            [results.length > 1 ? `Value #${panel.targets[index].refId}` : "Value"]: +value[1],
        })),
    ),
);
const transformers = Object.values(grafana.standardTransformers);
for (const { id, options } of panel.transformations) {
    const { operator } = transformers.find(transformer => transformer.id === id);
    frames = await lastValueFrom(of(frames).pipe(operator(options, { interpolate: text => text })));
}

const [table] = frames;
const columns = table.fields.map(field => {
    const title = field.config.displayName ?? field.name;
    const override = panel.fieldConfig.overrides.find(one => one.matcher.options === title);
    const config = Object.fromEntries((override?.properties ?? []).map(one => [one.id, one.value]));
    const display = grafana.getDisplayProcessor({
        field: { ...field, config },
        theme: grafana.createTheme(),
    });
    return field.values.map(value => [title, grafana.formattedValueToString(display(value))]);
});
console.log(
    JSON.stringify(columns[0].map((_, row) => Object.fromEntries(columns.map(c => c[row])))),
);
