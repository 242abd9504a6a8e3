// Runs the core off the page's thread: one question, news of its progress, and one answer.

/** @import { Entry } from "./picking.js" */
import { download, init, inspect, ParityError } from "../src/index.js";

/** @typedef {{ files: Entry[], to?: Parameters<typeof download>[1]["to"] }} Question With `to`, a download. */

/** @type {new () => { readAsArrayBuffer(blob: Blob): ArrayBuffer }} Only a worker has it. */
const SyncReader = Reflect.get(globalThis, "FileReaderSync");
const UNREADABLE = "it has changed or moved since it was chosen, or is too large for the browser; open it again";
const NEWS_EVERY_MS = 100;
/** A file of this many bytes takes long enough to be named whenever it is opened. */
const LARGE = 1 << 20;

addEventListener("message", async (/** @type {MessageEvent<Question>} */ { data: { files, to } }) => {
  try {
    await init();
    // The core may pass over a file that it cannot read, and a download must not lack what the page showed.
    const folder = lazyFolder(files, (path) => to && postMessage({ failure: `${path}: ${UNREADABLE}` }));
    postMessage({ answer: to ? download(folder, { to }) : inspect(folder) });
  } catch (error) {
    postMessage({ failure: describe(error) });
  }
});

/**
 * The package words these for a programmer who calls it.
 * @param {unknown} error
 */
function describe(error) {
  const code = error instanceof ParityError && error.code;
  if (code === "load-failed") return "the viewer's own files did not load; is its server still running?";
  if (code === "internal") return "the browser could not finish, most likely for lack of memory; use the command line";
  return error instanceof Error ? error.message : String(error);
}

/**
 * A file is read only when the core opens it, so a project's build output costs nothing.
 * @param {Entry[]} files
 * @param {(path: string) => void} onUnreadable
 * @returns {Record<string, Uint8Array>}
 */
function lazyFolder(files, onUnreadable) {
  /** @type {Record<string, Uint8Array>} */
  const folder = {};
  const opened = new Set();
  let told = -Infinity;
  for (const [path, content] of files) {
    if (Object.hasOwn(folder, path)) throw new Error(`two files are called ${path}; put them in folders of their own`);
    const get = () => {
      opened.add(path);
      if (content.size >= LARGE || performance.now() - told >= NEWS_EVERY_MS) {
        postMessage({ reading: path, opened: opened.size });
        told = performance.now();
      }
      try {
        return new Uint8Array(new SyncReader().readAsArrayBuffer(content));
      } catch (cause) {
        onUnreadable(path);
        throw new Error(UNREADABLE, { cause });
      }
    };
    Object.defineProperty(folder, path, { enumerable: true, get });
  }
  return folder;
}
