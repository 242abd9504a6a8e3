// The table of files, and the page of one.

/** @import { Page, PageChanged, PageCoverage, PageFile, PageStatements } from "parity-evidence" */
/** @import { Column } from "./table.js" */
import { html } from "./dom.js";
import { count, grouped, percent } from "./format.js";
import { barLegend, coverageBar, fileName, linesOfRun, looksCoveredTag, testLink } from "./lines.js";
import { badge, heading, icon, link, meter, notFound, pathText, prose, rowList, tile } from "./parts.js";
import { address } from "./route.js";
import { sourceListing } from "./source.js";
import { dataTable } from "./table.js";

/** @param {PageCoverage} coverage */
export function filesView(coverage) {
  /** @type {(Column<PageFile> | false)[]} */
  const columns = [
    { title: "File", kind: "main", key: (file) => file.path, cell: fileCell },
    {
      title: "Lines",
      kind: "number wide",
      hint: "Executable lines",
      key: executableLines,
      cell: (file) => (file.measured ? grouped(executableLines(file)) : "–"),
    },
    { title: "Coverage", kind: "wider", cell: (file) => coverageBar(coverage, file) },
    coverage.tells_own && {
      title: "Own",
      kind: "number",
      hint: "Covered by its own tests",
      key: (file) => file.own,
      cell: (file) => percent(file.own),
    },
    {
      title: "All",
      kind: "number",
      hint: "Covered by all tests",
      key: (file) => file.all,
      cell: (file) => percent(file.all),
    },
    ...coverage.columns.map(ruleColumn),
  ];
  const table = dataTable({
    noun: "file",
    rows: coverage.files,
    columns,
    text: (file) => `${file.path} ${file.structure ?? ""}`,
    filters: [
      ["Failed", (file) => file.status === "failed"],
      ["Only look covered", (file) => file.looks_covered],
      ["In baseline", (file) => file.status === "tolerated"],
      ["Passed", (file) => file.status === "passed"],
    ],
  });
  return { title: "Files", content: [heading("Files", barLegend(coverage)), table] };
}

/** @param {PageFile} file */
function executableLines(file) {
  return file.lines.length + file.unlisted;
}

/** @param {PageFile} file */
function fileCell(file) {
  const errors = file.rules.map(({ error }) => error && html("p", "muted small", prose(error)));
  return html(
    "div",
    "with-icon",
    file.status !== "unjudged" && icon(file.status),
    html("div", {}, fileName(file), errors),
  );
}

/**
 * @param {PageCoverage["columns"][number]} column
 * @returns {Column<PageFile>}
 */
function ruleColumn({ rule, part, title }) {
  const outcome = (/** @type {PageFile} */ file) => file.rules.find(({ name }) => name === rule);
  const value = (/** @type {PageFile} */ file) => outcome(file)?.value.split("|")[part] ?? "-";
  return {
    title,
    hint: rule,
    kind: "number wider",
    key: (file) => (value(file) === "-" ? null : parseFloat(value(file)) || Number(value(file) === "Y")),
    cell: (file) =>
      html("span", outcome(file)?.error ? "bad" : "muted", { Y: "Yes", N: "No", "-": "–" }[value(file)] ?? value(file)),
  };
}

/**
 * @param {Page} page
 * @param {PageCoverage} coverage
 * @param {URLSearchParams} parameters
 */
export function fileView(page, coverage, parameters) {
  // Two structures can judge one file. The worse verdict comes first.
  const verdicts = coverage.files.filter(({ path }) => path === parameters.get("path"));
  const file = verdicts.find(({ structure }) => structure === parameters.get("structure")) ?? verdicts.at(0);
  if (!file) return notFound(`file ${parameters.get("path") ?? ""}`);
  const [test, id] = [parameters.get("test"), parameters.get("requirement")];
  const run = file.runs.find(([position]) => coverage.tests[position].name === test);
  const code = page.requirements?.list
    .find((requirement) => requirement.id === id)
    ?.code.find(({ path }) => path === file.path);
  const pointed = run ? linesOfRun(file, run) : (code?.lines ?? []);
  const listing = sourceListing(coverage, file, new Set(pointed));
  const errors = file.rules.flatMap(({ name, error, passed }) =>
    error
      ? [[icon(passed ? "tolerated" : "failed"), html("p", "main", prose(error)), html("span", "tag wide", name)]]
      : [],
  );
  const pointer = run ? testLink(coverage.tests[run[0]]) : link(address("requirement", { id }), id);
  const content = [
    heading(
      pathText(file.path),
      file.status !== "unjudged" && badge(file.status),
      file.structure && html("span", "tag", file.structure),
      file.looks_covered && looksCoveredTag(),
    ),
    ...verdicts
      .filter((other) => other !== file)
      .map(({ path, structure, status }) =>
        html(
          "p",
          "muted",
          "Also judged in ",
          link(address("file", { path, structure }), structure),
          " ",
          badge(status),
        ),
      ),
    fileTiles(coverage, file),
    errors.length > 0 && html("div", "card", rowList(errors)),
    pointed.length > 0 &&
      html(
        "p",
        "pointer",
        `A bar marks the ${count(pointed.length, "line")} of `,
        pointer,
        ". ",
        link(address("file", { path: file.path }), "Clear"),
      ),
    listing.element,
  ];
  return { title: file.path, content, update: listing.update };
}

/**
 * @param {PageCoverage} coverage
 * @param {PageFile} file
 */
function fileTiles(coverage, file) {
  const others = file.runs.length - file.own_tests.length;
  return html(
    "div",
    "tiles",
    coverage.review && changedTile(file.changed, coverage.tells_own, `since ${coverage.review.revision}`),
    coverage.tells_own &&
      tile("Own tests cover", percent(file.own), file.own_files.join(", ") || "It has no test of its own"),
    tile("All tests cover", percent(file.all), linesDetail(file)),
    coverage.tests.length > 0 &&
      tile(
        "Tests that run it",
        grouped(file.runs.length),
        coverage.tells_own && `${grouped(file.own_tests.length)} own, ${grouped(others)} other`,
      ),
  );
}

/** @param {PageFile} file */
function linesDetail(file) {
  if (executableLines(file) > 0) return `of ${count(executableLines(file), "executable line")}`;
  return file.all === null
    ? "It has no executable line"
    : file.measured
      ? "The coverage does not list its lines"
      : "No test loads it";
}

/**
 * @param {PageChanged | null} changed
 * @param {boolean} byOwnTests
 * @param {string} since
 */
export function changedTile(changed, byOwnTests, since) {
  if (!changed) return tile("Changed lines covered", "–", `No executable line changed ${since}`);
  const detail = `${byOwnTests ? "Own tests" : "Tests"} run ${grouped(changed.covered)} of ${count(changed.total, "line")} changed ${since}`;
  return tile("Changed lines covered", percent(changed.percent), detail, {
    tone: changed.covered < changed.total && "warn",
  });
}

/**
 * Go's coverage, which weighs statements and not lines.
 * @param {PageStatements} statements
 */
export function statementsView({ files, gap }) {
  const table = dataTable({
    noun: "file",
    rows: files,
    text: (file) => file.name,
    columns: [
      { title: "File", kind: "main", key: (file) => file.name, cell: statementFile },
      { title: "Statements", kind: "number wide", key: (file) => file.total, cell: (file) => grouped(file.total) },
      {
        title: "Missed",
        kind: "number",
        key: (file) => file.total - file.covered,
        cell: (file) => grouped(file.total - file.covered),
      },
      { title: "Coverage", kind: "wider", cell: statementBar },
      { title: "Covered", kind: "number", key: (file) => file.percent, cell: (file) => percent(file.percent) },
    ],
  });
  return {
    title: "Statements",
    content: [heading("Statement coverage"), gap && html("p", "note", `Incomplete: ${gap}.`), table],
  };
}

/** @param {PageStatements["total"]} file */
export function statementFile({ name, href }) {
  return href ? link(href, pathText(name)) : pathText(name);
}

/** @param {{ covered: number, total: number }} file */
export function statementBar({ covered, total }) {
  return meter([
    ["own", covered],
    ["missed", total - covered],
  ]);
}
