// Loads the WebAssembly module, and turns its replies into values and errors.

/** @import { Diagnostic } from "../dist/types.js" */

import load, { __wbg_reset_state as restart, initSync } from "../dist/parity.js";
import { ParityError, failure } from "./error.js";

let isLoaded = false;

/** @type {Promise<void> | undefined} */
let loading;

/**
 * Loads the module. A browser, worker or bundle must await this once; in Node it does nothing.
 * @param {string | object} [source] The `.wasm` as a URL, a `Response`, bytes or a `WebAssembly.Module`.
 *   By default it is fetched from beside the script.
 * @returns {Promise<void>}
 */
export async function init(source) {
  if (isLoaded) return;
  loading ??= load({ module_or_path: /** @type {any} */ (source) }).then(
    () => void (isLoaded = true),
    (cause) => {
      loading = undefined;
      const help = "pass the URL of `parity-evidence/parity.wasm` to `init`, and allow 'wasm-unsafe-eval'";
      throw failure("load-failed", `the WebAssembly module cannot be loaded: ${cause}`, { help, cause });
    },
  );
  return loading;
}

/** @param {Uint8Array} bytes */
export function initFrom(bytes) {
  initSync({ module: /** @type {any} */ (bytes) });
  isLoaded = true;
}

/**
 * Calls an export of the module.
 * @param {() => {value: any, error: Diagnostic | null, summary: string, problems: Diagnostic[]}} work
 * @param {{onWarning?: (warning: Diagnostic) => void}} [options]
 */
export function call(work, options) {
  if (!isLoaded) throw failure("not-loaded", "the module is not loaded: `await init()` first", {});
  let reply;
  try {
    reply = work();
  } catch (cause) {
    // An exception skips Rust's clean-up, so only a new instance is sure to be sound.
    restart();
    const help = "if the input is very large, use the command line, which can have more memory";
    throw failure("internal", `the call was cut short: ${cause}`, { help, cause });
  }
  if (reply.error) throw new ParityError(reply.summary, [reply.error, ...reply.problems]);
  for (const warning of reply.problems) options?.onWarning?.(warning);
  return reply.value;
}
