// Test results: each case's status, time and output.

/** @import { Page, PageCase, PageLinkedFailures, PageResults } from "parity-evidence" */
import { html } from "./dom.js";
import { count, duration, grouped } from "./format.js";
import { testLink } from "./lines.js";
import { badge, card, definitions, emptyNote, heading, icon, link, notFound, rowList, statusWord } from "./parts.js";
import { address } from "./route.js";
import { dataTable } from "./table.js";

/** A terminal's colour codes, which say nothing on a page. */
// eslint-disable-next-line no-control-regex
const COLOUR_CODE = /\x1b\[[\d;]*m/g;

/** How much of a long output stays in view at its start and at its end, in lines and in characters. */
const UNFOLDED = { lines: 15, characters: 1500 };

/** @param {PageResults} results */
export function resultsView(results) {
  const suite = (/** @type {PageCase} */ one) => results.suites[one.suite];
  const table = dataTable({
    noun: "result",
    rows: results.cases,
    text: (one) =>
      `${one.name} ${suite(one)} ${one.file ?? ""} ${one.message ?? ""} ${one.confirms.join(" ")} ${failureText(one)}`.replace(
        COLOUR_CODE,
        "",
      ),
    filters: [
      // A failed build is no test, yet it is what someone who asks for failures is looking for.
      [statusWord("failed"), (one) => one.status === "failed" || one.outside],
      ...results.counts.filter(({ status }) => status !== "failed").map(({ status }) => statusFilter(status)),
    ],
    columns: [
      {
        title: "Test",
        kind: "main",
        key: (one) => one.name,
        cell: (one) => html("div", "with-icon", icon(one.status), caseSummary(results, one)),
      },
      { title: "Suite", kind: "wide secondary", key: suite, cell: suite },
      { title: "Time", kind: "number", key: (one) => one.duration_ms, cell: caseTime },
    ],
  });
  const omitted =
    results.omitted > 0 &&
    html("p", "note", `The page leaves out ${count(results.omitted, "result")}, none worse than those listed.`);
  const printed = results.output.map(({ label, text }) =>
    html("details", {}, html("summary", {}, label), outputBlock(text)),
  );
  return {
    title: "Results",
    content: [heading("Results"), omitted, table, printed.length > 0 && card("Outside any test", null, printed)],
  };
}

/**
 * @param {PageCase["status"]} status
 * @returns {[string, (one: PageCase) => boolean]}
 */
function statusFilter(status) {
  return [statusWord(status), (one) => one.status === status && !one.outside];
}

/** @param {PageCase} one */
function failureText({ status, output }) {
  return ["failed", "error", "incomplete"].includes(status) ? output.map(({ text }) => text).join(" ") : "";
}

/**
 * The failures, without a parent whose subtests say it all.
 * @param {PageResults} results The worst come first.
 */
export function tellingFailures({ cases, failures }) {
  return cases.slice(0, failures).filter((one) => !one.by_subtest);
}

/** @param {PageLinkedFailures} failures */
export function linkedFailuresCard({ file, results }) {
  const page = `./${encodeURIComponent(file)}`;
  const rows = tellingFailures(results).map((one) => resultRow(results, one, page));
  return card(
    "Failures",
    link(
      page + address("results"),
      results.failures > results.cases.length ? `All ${grouped(results.failures)}` : "All results",
    ),
    rowList(rows),
  );
}

/**
 * @param {PageResults} results
 * @param {PageCase} one
 * @param {string} [page] The page that shows the results, if it is another.
 */
export function resultRow(results, one, page) {
  return [
    icon(one.status),
    caseSummary(results, one, page),
    html("span", "muted secondary wide", results.suites[one.suite]),
    html("span", "number", caseTime(one)),
  ];
}

/**
 * @param {PageResults} results
 * @param {PageCase} one
 * @param {string} [page]
 */
function caseSummary({ suites }, { number, name, suite, file, message }, page = "") {
  // A phone has no room for the suite's column, which is all that tells tests of one name apart.
  const origin = html("p", "muted small narrow", [...new Set([suites[suite], file])].filter(Boolean).join(" · "));
  const reason = message && html("p", "muted small reason", message.replace(COLOUR_CODE, "").slice(0, 300));
  return html("div", "main", link(page + address("result", { number }), name), origin, reason);
}

/**
 * What a test printed. The middle of a long text is folded, since a failure stands first or last.
 * @param {string} output
 */
export function outputBlock(output) {
  const text = output.replace(COLOUR_CODE, "").replace(/^\n+/, "").trimEnd();
  const head = text.slice(0, UNFOLDED.characters).split("\n").slice(0, UNFOLDED.lines).join("\n");
  const tail = text.slice(-UNFOLDED.characters).split("\n").slice(-UNFOLDED.lines).join("\n");
  const middle = text.slice(head.length, text.length - tail.length).replace(/^\n|\n$/g, "");
  const lines = middle.split("\n").length;
  if (lines <= UNFOLDED.lines && middle.length <= UNFOLDED.characters) return html("pre", {}, text);
  const amount = lines > 1 ? count(lines, "more line") : count(middle.length, "more character");
  return html(
    "div",
    "folded",
    html("pre", {}, head),
    html("details", {}, html("summary", {}, amount), html("pre", {}, middle)),
    html("pre", {}, tail),
  );
}

/** @param {PageCase} one */
function caseTime({ duration_ms, estimated }) {
  return [
    duration(duration_ms),
    estimated && html("span", { class: "muted small", title: "Inferred from timestamps" }, " estimated"),
  ];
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
  const confirms = one.confirms.map((id) =>
    requirements?.list.some((known) => known.id === id)
      ? link(address("requirement", { id }), id)
      : html("span", {}, id),
  );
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
  return {
    title: one.name,
    content: [
      heading(one.name, badge(one.status)),
      html("div", "card", facts),
      ...output,
      !texts.length && emptyNote("No output was recorded."),
    ],
  };
}
