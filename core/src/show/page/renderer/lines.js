// What the views of coverage share: the three kinds of line, and which tests ran which.

/** @import { PageCoverage, PageFile, PageTest } from "parity-evidence" */
import { html } from "./dom.js";
import { link, meter, pathText } from "./parts.js";
import { address } from "./route.js";

/**
 * By the letter in a file's `marks`.
 * @type {Record<string, { kind: string, sign: string, label: string }>}
 */
export const MARKS = {
  o: { kind: "own", sign: "●", label: "Own test" },
  t: { kind: "other", sign: "◐", label: "Other tests only" },
  c: { kind: "own", sign: "●", label: "Covered" },
  n: { kind: "missed", sign: "✕", label: "Not covered" },
};

/** @param {PageCoverage} coverage */
export function markLetters(coverage) {
  return coverage.tells_own ? ["o", "t", "n"] : ["c", "n"];
}

/** @param {PageCoverage} coverage */
export function barLegend(coverage) {
  const entries = markLetters(coverage).map((letter) =>
    html("li", {}, html("span", `swatch fill ${MARKS[letter].kind}`), MARKS[letter].label),
  );
  return html("ul", "legend", entries);
}

/**
 * @param {PageCoverage} coverage
 * @param {PageFile} file
 */
export function coverageBar(coverage, { all, own }) {
  if (all === null) return null;
  const solid = coverage.tells_own ? (own ?? 0) : all;
  return meter([
    ["own", solid],
    ["other", all - solid],
    ["missed", 100 - all],
  ]);
}

/**
 * The lines of one of a file's `runs`.
 * @param {PageFile} file
 * @param {number[]} run
 */
export function linesOfRun(file, run) {
  const stretches = [];
  for (let at = 1; at < run.length; at += 2) stretches.push(file.lines.slice(run[at], run[at] + run[at + 1]));
  return stretches.flat();
}

/** @param {number[]} run */
export function lengthOfRun(run) {
  return run.reduce((sum, value, at) => (at > 0 && at % 2 === 0 ? sum + value : sum), 0);
}

/**
 * The tests that ran the line at `position` in a file's `lines`.
 * @param {PageFile} file
 * @param {number} position
 */
export function testsAt(file, position) {
  const holds = (/** @type {number[]} */ run) =>
    run.some((start, at) => at % 2 === 1 && start <= position && position < start + run[at + 1]);
  return file.runs.filter(holds).map(([test]) => test);
}

/**
 * @param {string} path
 * @param {Record<string, string>} [marked] Whose lines to point out.
 */
export function fileLink(path, marked) {
  return link(address("file", { path, ...marked }), pathText(path));
}

/**
 * A reader knows a test by its file, where there is one, and not by its identifier.
 * @param {PageTest} test
 */
export function testLink({ name, file }) {
  return link(address("test", { name }), file ? pathText(file) : name);
}

/**
 * A file's link, with the structure whose verdict this is, where several judge it.
 * @param {PageFile} file
 */
export function fileName({ path, structure, looks_covered }) {
  return html(
    "p",
    "name",
    fileLink(path, structure ? { structure } : {}),
    structure && html("span", "tag", structure),
    looks_covered && looksCoveredTag(),
  );
}

export function looksCoveredTag() {
  return html("span", "tag warn", "only looks covered");
}
