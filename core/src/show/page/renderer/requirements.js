// The requirement matrix: each requirement, its tests and the code behind it.

/** @import { Page, PageLinkedTest, PageRequirement, PageRequirements } from "parity-evidence" */
/** @import { Child } from "./dom.js" */
/** @import { Status } from "./parts.js" */
import { html } from "./dom.js";
import { count, grouped } from "./format.js";
import { fileLink } from "./lines.js";
import {
  badge,
  card,
  definitions,
  emptyNote,
  heading,
  icon,
  link,
  notFound,
  pathText,
  prose,
  rowList,
  statusWord,
} from "./parts.js";
import { address } from "./route.js";
import { dataTable } from "./table.js";

const WORST_FIRST = /** @type {const} */ (["failing", "suspect", "gap", "unconfirmed", "reviewed", "confirmed"]);
/** The table shows this many further columns, of those whose values are all short. A requirement's own view has the rest. */
const FURTHER_COLUMNS = 3;
const SHORT_VALUE = 24;

/** @param {PageRequirements} requirements */
export function requirementsView(requirements) {
  const { list, headline, advice, unlinked, csv } = requirements;
  const content = [
    heading("Requirements", html("span", "muted", headline), csvButton(csv)),
    advice && html("p", "muted", advice),
    ...findingCards(requirements),
    html("div", "unprinted", requirementsTable(list)),
    unlinked > 0 && html("p", "muted", `Linked to no requirement: ${count(unlinked, "test")}.`),
    originCard(requirements),
  ];
  return { title: "Requirements", content };
}

/**
 * What the trace found beside the requirements' statuses.
 * @param {PageRequirements} requirements
 */
export function findingCards({ unknown, removed, faults, touched, overdue, enforces_deadlines }) {
  const sentences = (/** @type {string} */ title, /** @type {Status | null} */ status, /** @type {string[]} */ items) =>
    items.length > 0 &&
    card(title, null, rowList(items.map((text) => [status && icon(status), html("span", "main", prose(text))])));
  const unknownRows = unknown.map(({ id, tests }) => [
    icon("error"),
    html(
      "div",
      "main",
      html("strong", {}, id),
      tests.map((test) => html("p", "muted", "named by ", linkedTestName(test))),
    ),
  ]);
  return [
    sentences("Faults that may hide linked tests", "error", faults),
    unknown.length > 0 && card("Named by a test, and not in the requirements file", null, rowList(unknownRows)),
    sentences("Accepted, and no longer listed", "error", removed),
    sentences("Tests over their deadline", enforces_deadlines ? "failed" : "warning", overdue),
    touched && sentences(touched.title, null, touched.items),
  ];
}

/** @param {PageRequirements} requirements */
export function originCard({ made_from }) {
  return card("Made from", null, definitions(made_from.map(({ label, text }) => [label, text])));
}

/** @param {PageRequirement[]} list */
function requirementsTable(list) {
  const lines = (/** @type {PageRequirement} */ { code }) => code.reduce((sum, file) => sum + file.lines.length, 0);
  const cells = list.flatMap(({ columns }) => columns);
  const long = new Set(cells.filter(({ text }) => text.length > SHORT_VALUE).map(({ label }) => label));
  const labels = [...new Set(cells.map(({ label }) => label))]
    .filter((label) => !long.has(label))
    .slice(0, FURTHER_COLUMNS);
  const further = labels.map((title) => {
    const value = (/** @type {PageRequirement} */ { columns }) => columns.find(({ label }) => label === title)?.text;
    return { title, kind: "wide unbroken", key: value, cell: value };
  });
  return dataTable({
    noun: "requirement",
    rows: list,
    text: (one) => [one.id, one.title ?? one.text, ...one.parents, ...further.map(({ cell }) => cell(one))].join(" "),
    filters: WORST_FIRST.map((status) => [
      statusWord(status),
      (/** @type {PageRequirement} */ one) => one.status === status,
    ]),
    columns: [
      { title: "Requirement", kind: "main", key: ({ id }) => id, cell: requirementName },
      ...further,
      { title: "Status", key: ({ status }) => WORST_FIRST.indexOf(status), cell: ({ status }) => badge(status) },
      {
        title: "Tests",
        kind: "number wide",
        key: ({ tests }) => tests.length,
        cell: ({ tests }) => grouped(tests.length),
      },
      list.some(lines) && {
        title: "Code",
        kind: "number wide",
        key: lines,
        cell: (one) => (one.code.length ? `${count(lines(one), "line")} in ${count(one.code.length, "file")}` : "–"),
      },
    ],
  });
}

/** @param {string} csv */
function csvButton(csv) {
  const button = html("button", "button at-end", "Download CSV");
  button.addEventListener("click", () => {
    const href = URL.createObjectURL(new Blob([csv], { type: "text/csv" }));
    html("a", { href, download: "requirements-matrix.csv" }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });
  return button;
}

/** @param {PageRequirement} requirement */
export function requirementName({ id, title, text, parents, remarks }) {
  const name = html(
    "p",
    "name",
    link(address("requirement", { id }), html("strong", "id", id)),
    (title ?? text) && html("span", title ? {} : "one-line", title ?? text),
    parents.length > 0 && html("span", "muted small", `part of ${parents.join(", ")}`),
  );
  return html(
    "div",
    "main",
    name,
    remarks.map(({ label, text }) => html("p", "muted small", `${label}: ${text}`)),
  );
}

/**
 * @param {PageRequirement} requirement
 * @returns {[Child, Child][]}
 */
export function requirementFacts({ parents, columns, remarks }) {
  const named = (/** @type {string} */ label, /** @type {string} */ text) =>
    /** @type {[Child, Child]} */ ([label, text]);
  return [
    named("Part of", parents.join(", ")),
    ...columns.map(({ label, text }) => named(label, text)),
    ...remarks.map(({ label, text }) => named(label[0].toUpperCase() + label.slice(1), text)),
  ];
}

/** @param {PageLinkedTest} test */
function linkedTestName({ name, number }) {
  return number === null ? name : link(address("result", { number }), name);
}

/**
 * @param {Page} page
 * @param {PageRequirements} requirements
 * @param {URLSearchParams} parameters
 */
export function requirementView({ coverage }, { list }, parameters) {
  const requirement = list.find(({ id }) => id === parameters.get("id"));
  if (!requirement) return notFound(`requirement ${parameters.get("id") ?? ""}`);
  const { id, title, text, status, tests, code } = requirement;
  const facts = requirementFacts(requirement);
  const parts = list
    .filter(({ parents }) => parents.includes(id))
    .map((part) => [requirementName(part), badge(part.status)]);
  const testRows = tests.map((test) => [
    icon(test.status),
    html(
      "div",
      "main",
      html("p", {}, linkedTestName(test)),
      test.result !== test.status && html("p", "muted small", test.result),
    ),
  ]);
  const shown = new Set(coverage?.files.map(({ path }) => path));
  const codeRows = code.map(({ path, lines }) => [
    html("span", "main", shown.has(path) ? fileLink(path, { requirement: id }) : pathText(path)),
    html("span", "number muted", count(lines.length, "line")),
  ]);
  const content = [
    heading(title ? `${id}: ${title}` : id, badge(status)),
    text && html("p", "requirement-text", text),
    facts.some(([, value]) => value) && card("Details", null, definitions(facts)),
    parts.length > 0 && card("Parts", null, rowList(parts)),
    (tests.length > 0 || !parts.length) &&
      card("Tests", null, tests.length ? rowList(testRows) : emptyNote("No test is linked to this requirement.")),
    code.length > 0 &&
      card("Code", html("span", "muted", "What the files of its passing tests run"), rowList(codeRows)),
  ];
  return { title: id, content };
}
