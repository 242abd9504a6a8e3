import js from "@eslint/js";
import globals from "globals";

export default [
  // The projects that other tools' reports were recorded from must keep their exact lines.
  { ignores: ["target/", "tests/.tools/", "npm/dist/", "fixtures/compat/", "fixtures/projects/", "**/.parity/"] },
  js.configs.recommended,
  {
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
    rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" },
  },
  { files: ["fixtures/recipes/**", "fixtures/runners/**", "fixtures/sample/**"], languageOptions: { globals: { ...globals.jest, ...globals.mocha } } },
];
