import js from "@eslint/js";
import globals from "globals";

const noRenamedImport = (context) => ({
  ImportSpecifier: (node) =>
    node.imported.name !== node.local.name && context.report({ node, message: "Keep the exported name." }),
});

export default [
  // The projects that other tools' reports were recorded from must keep their exact lines.
  {
    ignores: [
      "target/",
      "tests/.tools/",
      "npm/dist/",
      "fixtures/compat/",
      "fixtures/projects/",
      "fixtures/sites/",
      "**/.parity/",
    ],
  },
  js.configs.recommended,
  {
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
    rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" },
  },
  {
    // A page joins these files into one script, so a name must be the same in all of them.
    files: ["core/src/show/page/renderer/*.js"],
    rules: {
      "no-restricted-syntax": [
        "error",
        "ImportDefaultSpecifier",
        "ImportNamespaceSpecifier",
        "ImportExpression",
        "ExportNamedDeclaration[source]",
      ],
      "parity/no-renamed-import": "error",
    },
    plugins: { parity: { rules: { "no-renamed-import": { create: noRenamedImport } } } },
  },
  {
    files: ["fixtures/recipes/**", "fixtures/runners/**", "fixtures/sample/**"],
    languageOptions: { globals: { ...globals.jest, ...globals.mocha } },
  },
];
