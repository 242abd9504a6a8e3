// The entry point for Node, which loads the module on import and can read the disk.

/** @import { Files } from "../dist/types.js" */

import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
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
    const read = (/** @type {string} */ file) => [
      file,
      targetOf(join(name, file)) ? readFileSync(join(name, file)) : new Uint8Array(),
    ];
    const artifact = statSync(name).isDirectory() ? Object.fromEntries(list(name).map(read)) : readFileSync(name);
    // A report or a JUnit file of a per-test folder counts only if that folder's last run passed.
    const real = realpathSync(name);
    const parts = [dirname(real), real].filter((folder) => ["junit", "reports"].includes(basename(folder)));
    const outcome = parts.map((folder) => join(folder, "../outcome.json")).find(existsSync);
    if (outcome)
      Object.defineProperty(artifact, Symbol.for("parity-evidence.outcome"), {
        value: { "outcome.json": readFileSync(outcome) },
      });
    Object.defineProperty(artifact, Symbol.for("parity-evidence.location"), { value: real });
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
    const root = realpathSync(name);
    const listing = { root, links: [], unreadable: [], misnamed: [], tracked: trackedThoughIgnored(root) };
    const lazily = (/** @type {string} */ file) => [
      file,
      { enumerable: true, get: () => readFileSync(join(root, file)) },
    ];
    // Enumerable, so that `{ ...files }` keeps it.
    const files = { [Symbol.for("parity-evidence.listing")]: listing };
    return Object.defineProperties(files, Object.fromEntries(list(root, listing).map(lazily)));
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
 * @param {{links: string[], unreadable: [string, string][], misnamed: string[]}} [project] For a project: where to note the folders that are not listed.
 * @returns {string[]}
 */
function list(root, project, prefix = "") {
  return readdirSync(join(root, prefix), { withFileTypes: true }).flatMap((entry) => {
    const path = prefix + entry.name;
    if (project && [".git", "node_modules"].includes(entry.name)) return [];
    if (!entry.isDirectory()) {
      const target = entry.isSymbolicLink() ? targetOf(join(root, path)) : entry;
      if (target?.isDirectory()) project?.links.push(path);
      if (project && path.includes("\\")) {
        // The name would be read as a Windows path, and stand for another file.
        project.misnamed.push(path);
        return [];
      }
      // In an artifact, a link that leads nowhere may stand for a report. It is listed, and reads as empty.
      return target?.isFile() || (!target && !project) ? [path] : [];
    }
    try {
      return list(root, project, `${path}/`);
    } catch (cause) {
      if (!project) throw cause;
      // Someone else's folder, such as a container's volume, matters only where sources may be.
      project.unreadable.push([path, /** @type {Error} */ (cause).message]);
      return [];
    }
  });
}

/**
 * The files that git tracks though a `.gitignore` names them, or undefined if git cannot tell.
 * @param {string} root
 */
function trackedThoughIgnored(root) {
  const listing = ["ls-files", "-z", "--cached", "--ignored", "--exclude-per-directory=.gitignore"];
  const { status, stdout } = spawnSync("git", listing, { cwd: root, encoding: "utf8", maxBuffer: Infinity });
  return status === 0 ? stdout.split("\0").filter(Boolean) : undefined;
}

/** @param {string} link */
function targetOf(link) {
  try {
    return statSync(link);
  } catch {
    // The link dangles, or loops.
    return undefined;
  }
}
