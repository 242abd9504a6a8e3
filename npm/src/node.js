// The entry point for Node, which loads the module on import and can read the disk.

/** @import { Files } from "../dist/types.js" */

import { readFileSync, readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { failure } from "./error.js";
import { initFrom } from "./module.js";

export * from "./index.js";

initFrom(readFileSync(new URL("../dist/parity_bg.wasm", import.meta.url)));

/**
 * Reads a file, or a folder with everything in it. Problems will call the artifact by this path.
 * @param {string | {href: string}} path A path or a file URL.
 * @returns {Uint8Array | Record<string, Uint8Array>}
 */
export function readArtifact(path) {
  return reading(path, (name) => {
    const read = (/** @type {string} */ file) => [file, readFileSync(join(name, file))];
    const artifact = statSync(name).isDirectory() ? Object.fromEntries(list(name, []).map(read)) : readFileSync(name);
    return Object.defineProperty(artifact, Symbol.for("parity-evidence.path"), { value: name });
  });
}

/**
 * A project's folder, for `files` and `projectFiles`. A file is read only when it is needed.
 * @param {string | {href: string}} path A path or a file URL.
 * @returns {Files}
 */
export function readProject(path) {
  return reading(path, (name) => {
    const root = resolve(name);
    const lazily = (/** @type {string} */ file) => [file, { enumerable: true, get: () => readFileSync(join(root, file)) }];
    return Object.defineProperties({}, Object.fromEntries(list(root, [".git", "node_modules"]).map(lazily)));
  });
}

/**
 * @template T
 * @param {unknown} path
 * @param {(name: string) => T} read
 * @returns {T}
 */
function reading(path, read) {
  const name = path instanceof URL && path.protocol === "file:" ? fileURLToPath(path) : path;
  if (typeof name !== "string") throw failure("invalid-argument", "`path`: expected a string or a file URL", {});
  try {
    return read(name);
  } catch (cause) {
    throw failure("unreadable", `cannot be read: ${/** @type {Error} */ (cause).message}`, { file: name, cause });
  }
}

/**
 * The files at any depth. As on the command line, links to files count and links to folders are not followed.
 * @param {string} root
 * @param {string[]} skipped Names to pass over.
 * @returns {string[]}
 */
function list(root, skipped, prefix = "") {
  return readdirSync(join(root, prefix), { withFileTypes: true }).flatMap((entry) => {
    const path = prefix + entry.name;
    if (skipped.includes(entry.name)) return [];
    if (entry.isDirectory()) return list(root, skipped, `${path}/`);
    return entry.isFile() || (entry.isSymbolicLink() && leadsToFile(join(root, path))) ? [path] : [];
  });
}

/** @param {string} link */
function leadsToFile(link) {
  try {
    return statSync(link).isFile();
  } catch {
    // The link dangles, or loops.
    return false;
  }
}
