// Runs the core off the page's thread: one question, one answer.

/** @import { Picked } from "./picking.js" */
import { download, init, inspect } from "../src/index.js";

/** @typedef {{ picked: Picked, to?: Parameters<typeof download>[1]["to"] }} Question With `to`, a download. */

/** @type {new () => { readAsArrayBuffer(blob: Blob): ArrayBuffer }} Only a worker has it. */
const SyncReader = Reflect.get(globalThis, "FileReaderSync");

addEventListener("message", async (/** @type {MessageEvent<Question>} */ { data: { picked, to } }) => {
  try {
    await init();
    const files = lazyFolder(picked);
    postMessage({ answer: to ? download(files, { to }) : inspect(files) });
  } catch (error) {
    postMessage({ failure: error instanceof Error ? error.message : String(error) });
  }
});

/**
 * A file is read only when the core opens it, so a project's build output costs nothing.
 * @param {Picked} picked
 * @returns {Record<string, Uint8Array>}
 */
function lazyFolder(picked) {
  /** @type {Record<string, Uint8Array>} */
  const folder = {};
  for (const [path, content] of picked) {
    if (Object.hasOwn(folder, path)) throw new Error(`two files are called ${path}; put them in folders of their own`);
    Object.defineProperty(folder, path, { enumerable: true, get: () => new Uint8Array(new SyncReader().readAsArrayBuffer(content)) });
  }
  return folder;
}
