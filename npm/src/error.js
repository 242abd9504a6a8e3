/** @import { Diagnostic } from "../dist/types.js" */

/** What every function throws when it has no result. The module stays usable. */
export class ParityError extends Error {
  /** @override */
  name = "ParityError";

  /**
   * @param {string} message
   * @param {[Diagnostic, ...Diagnostic[]]} problems
   * @param {{cause?: unknown}} [options]
   */
  constructor(message, problems, options) {
    super(message, options);
    /** The code of the first problem. Stable between releases, and the same on the command line. */
    this.code = problems[0].code;
    /** The error that stopped the work, then every other error and warning that was found. */
    this.problems = problems;
  }
}

/**
 * An error that arises outside the module.
 * @param {string} code
 * @param {string} message
 * @param {{file?: string, help?: string, cause?: unknown}} details
 */
export function failure(code, message, { file, help, ...options }) {
  /** @type {Diagnostic} */
  const problem = { severity: "error", code, message, file: file ?? null, location: null, help: help ?? null };
  return new ParityError(file === undefined ? message : `${file}: ${message}`, [problem], options);
}
