// Turns the schemas of the Rust types into TypeScript declarations.

import { compile } from "json-schema-to-typescript";

/**
 * @typedef {import("json-schema-to-typescript").JSONSchema} Schema
 * @typedef {Record<string, Schema>} Definitions
 */

/**
 * Rust names that say too little outside their module, or that TypeScript has taken.
 * @type {Record<string, string>}
 */
const NAMES = { Artifacts: "TestArtifacts", Entry: "ReportEntry", Outcome: "RuleOutcome", Record: "TestResult" };

// Rust sees these as opaque JavaScript values, so they have no schema.
const PREAMBLE = `// Generated from the Rust types.

/** A file: its bytes, or its text. */
export type Content = string | Uint8Array;
/** A folder: the content of each file, by its relative path. */
export type Files = { readonly [path: string]: Content };
/** A file or a folder. */
export type Artifact = Content | Files;
`;

/**
 * @param {{results: Definitions, options: Definitions, written: Schema[]}} schemas
 * @returns {Promise<string>}
 */
export async function declarations({ results, options, written }) {
  /** @type {Definitions} */
  const definitions = {};
  const stored = written.flatMap(({ $defs, ...root }) => [
    $defs,
    root.type === "array" ? {} : { [String(root.title)]: root },
  ]);
  for (const group of [results, options, ...stored]) {
    for (const [rustName, schema] of Object.entries(group ?? {})) {
      const name = NAMES[rustName] ?? rustName;
      if (name in definitions && JSON.stringify(definitions[name]) !== JSON.stringify(schema)) {
        throw new Error(`Two Rust types are called ${name}. Give one a #[schemars(rename)].`);
      }
      definitions[name] = schema;
    }
  }
  const root = JSON.parse(JSON.stringify({ type: "object", $defs: definitions }), plainReference);
  const settings = { bannerComment: PREAMBLE, unreachableDefinitions: true, additionalProperties: false };
  const text = await compile(root, "Root", { ...settings, ignoreMinAndMaxItems: true });
  return text
    .replace(/^export interface Root \{\}\n/m, "")
    .replace(/^ \*\n(?= \* This interface was referenced)/gm, "")
    .replace(/^ \* This interface was referenced .*\n.*\n/gm, "")
    .replace(/^\/\*\*\n \*\/\n/gm, "");
}

/**
 * Beside a description, a reference would make the generator declare its type a second time.
 * @param {string} _key
 * @param {any} value
 */
function plainReference(_key, value) {
  if (typeof value?.$ref !== "string") return value;
  const name = value.$ref.split("/").pop();
  return { description: value.description, tsType: NAMES[name] ?? name };
}
