// The requirement matrix: each requirement, its tests and the code behind it.

/** @import { Page, PageRequirement, PageRequirements } from "parity-evidence" */
import { html } from "./dom.js";
import { count, grouped } from "./format.js";
import { fileLink } from "./lines.js";
import { badge, card, emptyNote, heading, icon, link, notFound, pathText, rowList, statusWord } from "./parts.js";
import { address } from "./route.js";
import { dataTable } from "./table.js";

const WORST_FIRST = /** @type {const} */ (["failing", "gap", "unconfirmed", "confirmed"]);

/** @param {PageRequirements} requirements */
export function requirementsView({ list, unknown, unlinked, overdue }) {
  const lines = (/** @type {PageRequirement} */ { code }) => code.reduce((sum, file) => sum + file.lines.length, 0);
  const table = dataTable({
    noun: "requirement",
    rows: list,
    text: ({ id, title, tests }) => [id, title, ...tests.map(({ name }) => name)].join(" "),
    filters: WORST_FIRST.map((status) => [statusWord(status), (/** @type {PageRequirement} */ one) => one.status === status]),
    columns: [
      { title: "Requirement", kind: "main", key: ({ id }) => id, cell: requirementName },
      { title: "Status", key: ({ status }) => WORST_FIRST.indexOf(status), cell: ({ status }) => badge(status) },
      { title: "Tests", kind: "number wide", key: ({ tests }) => tests.length, cell: ({ tests }) => grouped(tests.length) },
      list.some(lines) && { title: "Code", kind: "number wide", key: lines, cell: (one) => (one.code.length ? `${count(lines(one), "line")} in ${count(one.code.length, "file")}` : "–") },
    ],
  });
  const content = [
    heading("Requirements"),
    table,
    unknown.length > 0 && card("Named by a test, and not in the requirements file", null, rowList(unknown.map((id) => [icon("error"), html("span", "main", id)]))),
    overdue.length > 0 && card("Tests over their deadline", null, rowList(overdue.map((text) => [icon("warning"), html("span", "main", text)]))),
    unlinked > 0 && html("p", "muted", `Linked to no requirement: ${count(unlinked, "test")}.`),
  ];
  return { title: "Requirements", content };
}

/** @param {PageRequirement} requirement */
export function requirementName({ id, title, parent }) {
  return html("div", "main", html("p", "name", link(address("requirement", { id }), html("strong", "id", id)), title && html("span", {}, title), parent && html("span", "muted small", `part of ${parent}`)));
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
  const parts = list.filter(({ parent }) => parent === id).map((part) => [requirementName(part), badge(part.status)]);
  const testRows = tests.map(({ name, status, number }) => [icon(status), html("span", "main", number === null ? name : link(address("result", { number }), name))]);
  const shown = new Set(coverage?.files.map(({ path }) => path));
  const codeRows = code.map(({ path, lines }) => [
    html("span", "main", shown.has(path) ? fileLink(path, { requirement: id }) : pathText(path)),
    html("span", "number muted", count(lines.length, "line")),
  ]);
  const content = [
    heading(title ? `${id}: ${title}` : id, badge(status)),
    text && html("p", "requirement-text", text),
    parts.length > 0 && card("Parts", null, rowList(parts)),
    (tests.length > 0 || !parts.length) && card("Tests", null, tests.length ? rowList(testRows) : emptyNote("No test is linked to this requirement.")),
    code.length > 0 && card("Code", html("span", "muted", "What the files of its passing tests run"), rowList(codeRows)),
  ];
  return { title: id, content };
}
