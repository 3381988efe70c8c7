import js from "@eslint/js";
import globals from "globals";

export default [
    { ignores: ["bazel-*/", "build/"] },
    js.configs.recommended,
    {
        rules: {
            eqeqeq: "error",
            "no-shadow": "error",
            "prefer-const": "error",
        },
    },
    {
        files: ["exporter/web/**"],
        languageOptions: { globals: { ...globals.browser, Chart: "readonly" } },
        rules: {
            "no-restricted-properties": [
                "error",
                ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map(property => ({
                    property,
                    message: "Names from programs must stay text.",
                })),
            ],
        },
    },
    { ignores: ["exporter/web/**"], languageOptions: { globals: globals.node } },
];
