// Test results: each case's status, time and output.

/** @import { Page, PageCase, PageResults } from "parity-evidence" */
import { html } from "./dom.js";
import { count, duration } from "./format.js";
import { testLink } from "./lines.js";
import { badge, card, definitions, emptyNote, heading, icon, link, notFound, statusWord } from "./parts.js";
import { address } from "./route.js";
import { dataTable } from "./table.js";

/** A terminal's colour codes, which say nothing on a page. */
// eslint-disable-next-line no-control-regex
const COLOUR_CODE = /\x1b\[[\d;]*m/g;

/** @param {PageResults} results */
export function resultsView(results) {
  const suite = (/** @type {PageCase} */ one) => results.suites[one.suite];
  const table = dataTable({
    noun: "result",
    rows: results.cases,
    text: (one) => `${one.name} ${suite(one)} ${one.file ?? ""} ${one.message ?? ""} ${one.confirms.join(" ")}`,
    filters: results.counts.map(({ status }) => [statusWord(status), (/** @type {PageCase} */ one) => one.status === status]),
    columns: [
      { title: "Test", kind: "main", key: (one) => one.name, cell: (one) => html("div", "with-icon", icon(one.status), caseSummary(one)) },
      { title: "Suite", kind: "wide secondary", key: suite, cell: suite },
      { title: "Time", kind: "number", key: (one) => one.duration_ms, cell: caseTime },
    ],
  });
  const omitted = results.omitted > 0 && html("p", "note", `The page leaves out ${count(results.omitted, "result")}, none worse than those listed.`);
  const printed = results.output.map(({ label, text }) => html("details", {}, html("summary", {}, label), outputBlock(text)));
  return { title: "Results", content: [heading("Results"), omitted, table, printed.length > 0 && card("Outside any test", null, printed)] };
}

/**
 * @param {PageResults} results
 * @param {PageCase} one
 */
export function resultRow(results, one) {
  return [icon(one.status), caseSummary(one), html("span", "muted secondary wide", results.suites[one.suite]), html("span", "number", caseTime(one))];
}

/** @param {PageCase} one */
function caseSummary({ number, name, message }) {
  const reason = message && html("p", "muted small one-line", message.replace(COLOUR_CODE, "").slice(0, 300));
  return html("div", "main", link(address("result", { number }), name), reason);
}

/** @param {string} text */
export function outputBlock(text) {
  return html("pre", {}, text.replace(COLOUR_CODE, "").replace(/^\n+/, "").trimEnd());
}

/** @param {PageCase} one */
function caseTime({ duration_ms, estimated }) {
  return [duration(duration_ms), estimated && html("span", { class: "muted small", title: "Inferred from timestamps" }, " estimated")];
}

/**
 * @param {Page} page
 * @param {PageResults} results
 * @param {URLSearchParams} parameters
 */
export function resultView({ coverage, requirements }, results, parameters) {
  const one = results.cases.find(({ number }) => String(number) === parameters.get("number"));
  if (!one) return notFound("such result");
  const test = coverage?.tests.find(({ file }) => file !== null && file === one.file);
  const confirms = one.confirms.map((id) => (requirements?.list.some((known) => known.id === id) ? link(address("requirement", { id }), id) : html("span", {}, id)));
  const facts = definitions([
    ["Suite", results.suites[one.suite]],
    ["File", one.file],
    ["Time", one.duration_ms === null ? "Not recorded" : html("span", {}, caseTime(one))],
    ["Confirms", confirms.length > 0 && html("span", "name", confirms)],
    ["Coverage", test && testLink(test)],
    ...one.facts.map(({ label, text }) => /** @type {[string, string]} */ ([label, text])),
  ]);
  // Most runners start their account of a failure with its message.
  const message = one.message?.trim() ?? "";
  const isRepeated = !message || one.output[0]?.text.trimStart().startsWith(message);
  const texts = [...(isRepeated ? [] : [{ label: "Message", text: message }]), ...one.output];
  const output = texts.map(({ label, text }) => card(label, null, outputBlock(text)));
  return { title: one.name, content: [heading(one.name, badge(one.status)), html("div", "card", facts), ...output, !texts.length && emptyNote("No output was recorded.")] };
}
