// The public functions. Each only gives a type to an export of the module, which checks its arguments.

/** @import * as types from "../dist/types.js" */

import * as core from "../dist/parity.js";
import { call } from "./module.js";

export * from "../dist/types.js";
export { ParityError } from "./error.js";
export { init } from "./module.js";

/**
 * The 16 hexadecimal digits that name a test's files.
 * @param {string} text
 * @returns {string}
 */
export function slug(text) {
  return call(() => core.slug(text));
}

/**
 * Replaces placeholders such as `{test}`, as `parity test` does.
 * @param {string} template
 * @param {Readonly<Record<string, string>>} values By name, without braces.
 * @param {types.ExpandOptions} [options]
 * @returns {string}
 */
export function expand(template, values, options) {
  return call(() => core.expand(template, values, options));
}

/**
 * The formats that can be read.
 * @returns {types.FormatInfo[]}
 */
export function formats() {
  return call(() => core.formats());
}

/**
 * One entry of `parity validate --format json`. Bad data gives problems, never an exception.
 * @param {types.Artifact} artifact
 * @param {types.ValidateOptions} [options]
 * @returns {types.Validated}
 */
export function validate(artifact, options) {
  return call(() => core.validate(artifact, options));
}

/**
 * `parity convert --to report`, as an object: the lines that one test covers.
 * @param {types.Artifact} artifact
 * @param {types.NormalizeOptions} options
 * @returns {types.Report}
 */
export function normalize(artifact, options) {
  return call(() => core.normalize(artifact, options), options);
}

/**
 * `parity convert`: merges artifacts, and gives a text or, for a folder format, an object of texts.
 * @template {types.ConvertOptions["to"]} To
 * @param {types.Artifact | readonly types.Artifact[]} artifacts
 * @param {types.ConvertOptions & {to: To}} options
 * @returns {To extends types.FolderFormat ? Record<string, string> : string}
 */
export function convert(artifacts, options) {
  return call(() => core.convert(artifacts, options), options);
}

/**
 * `parity convert --to results`, as an array: one object for each test of JUnit XML or Go events.
 * @param {types.Artifact | readonly types.Artifact[]} artifacts
 * @param {types.ResultsOptions} [options]
 * @returns {types.TestResult[]}
 */
export function results(artifacts, options) {
  return call(() => core.results(artifacts, options), options);
}

/**
 * `parity check --format json`. A project that fails gives `passed: false`; one that cannot be judged throws.
 * @param {types.CheckOptions} options
 * @returns {types.Verdict}
 */
export function check(options) {
  return call(() => core.check(options), options);
}

/**
 * `parity trace --format json`: the tests that confirm each requirement, and the code that they run.
 * @param {types.TraceOptions} options
 * @returns {types.Matrix}
 */
export function trace(options) {
  return call(() => core.trace(options), options);
}

/**
 * What the viewer shows for a project, a bundle or any reports. Bad data gives problems, never an exception.
 * @param {types.Files} files
 * @returns {types.Inspection}
 */
export function inspect(files) {
  return call(() => core.inspect(files));
}

/**
 * What `inspect` shows, in another format: a text or, for a folder format, an object of texts.
 * @param {types.Files} files
 * @param {types.DownloadOptions} options
 * @returns {string | Record<string, string>}
 */
export function download(files, options) {
  return call(() => core.download(files, options));
}
