import js from "@eslint/js";
import stylistic from "@stylistic/eslint-plugin";
import globals from "globals";

export default [
    { ignores: ["bazel-*/", "build/"] },
    js.configs.recommended,
    stylistic.configs.customize({ indent: 4, quotes: "double", semi: true, braceStyle: "1tbs" }),
    {
        rules: {
            "@stylistic/max-len": ["error", 100],
            "eqeqeq": "error",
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
                ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map(property => (
                    { property, message: "Names from programs must stay text." })),
            ],
        },
    },
    { ignores: ["exporter/web/**"], languageOptions: { globals: globals.node } },
];
