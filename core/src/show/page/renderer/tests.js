// The tests that the coverage names, and the code that each one runs.

/** @import { Page, PageCase, PageCoverage, PageFile, PageResults } from "parity-evidence" */
import { html } from "./dom.js";
import { count, duration, grouped } from "./format.js";
import { fileLink, lengthOfRun, testLink } from "./lines.js";
import { card, heading, icon, meter, notFound, pathText, rowList, tile } from "./parts.js";
import { resultRow } from "./results.js";
import { dataTable } from "./table.js";

/** @typedef {{ file: PageFile, lines: number, own: boolean }} Reach What one test runs of one file. */

/**
 * For each test, the files that it runs.
 * @param {PageCoverage} coverage
 */
function reaches(coverage) {
  const found = coverage.tests.map((test) => ({ test, lines: test.other_lines, files: /** @type {Reach[]} */ ([]) }));
  const seen = new Set();
  for (const file of coverage.files) {
    if (seen.has(file.path)) continue;
    seen.add(file.path);
    for (const run of file.runs) {
      const lines = lengthOfRun(run);
      found[run[0]].files.push({ file, lines, own: file.own_tests.includes(run[0]) });
      found[run[0]].lines += lines;
    }
  }
  return found;
}

/**
 * The cases of each test file, worst first.
 * @param {PageResults | null} results
 */
function casesByFile(results) {
  /** @type {Map<string | null, PageCase[]>} */
  const found = new Map();
  for (const one of results?.cases ?? []) {
    if (one.file !== null && !found.get(one.file)?.push(one)) found.set(one.file, [one]);
  }
  return found;
}

/** @param {PageCase[]} cases Worst first. A file with some skipped cases has still passed. */
function casesIcon(cases) {
  const deciding = cases.find(({ status }) => status !== "skipped") ?? cases[0];
  return deciding && icon(deciding.status);
}

/**
 * @param {Page} page
 * @param {PageCoverage} coverage
 */
export function testsView({ results }, coverage) {
  const byFile = casesByFile(results);
  const rows = reaches(coverage).map((reach) => ({ ...reach, cases: byFile.get(reach.test.file) ?? [] }));
  const table = dataTable({
    noun: "test",
    rows,
    text: ({ test }) => test.file ?? test.name,
    filters: [["Run no line", ({ lines }) => lines === 0]],
    columns: [
      {
        title: "Test",
        kind: "main",
        key: ({ test }) => test.file ?? test.name,
        cell: ({ test, cases }) => html("div", "with-icon", casesIcon(cases), testLink(test)),
      },
      rows.some(({ cases }) => cases.length) && {
        title: "Results",
        kind: "number wide",
        key: ({ cases }) => cases.length,
        cell: ({ cases }) => grouped(cases.length),
      },
      {
        title: "Files",
        kind: "number",
        hint: "Files that it runs",
        key: ({ test, files }) => files.length + test.other_files,
        cell: ({ test, files }) => grouped(files.length + test.other_files),
      },
      {
        title: "Lines",
        kind: "number wide",
        hint: "Lines that it runs",
        key: ({ lines }) => lines,
        cell: ({ lines }) => grouped(lines),
      },
      {
        title: "Time",
        kind: "number",
        key: ({ test }) => test.duration_ms,
        cell: ({ test }) => duration(test.duration_ms),
      },
    ],
  });
  return {
    title: "Tests",
    content: [heading("Tests", html("span", "muted", "and the code that each one runs")), table],
  };
}

/**
 * @param {Page} page
 * @param {PageCoverage} coverage
 * @param {URLSearchParams} parameters
 */
export function testView({ results }, coverage, parameters) {
  const found = reaches(coverage).find(({ test }) => test.name === parameters.get("name"));
  if (!found) return notFound(`test ${parameters.get("name") ?? ""}`);
  const { test, files, lines } = found;
  const share = (/** @type {Reach} */ { file, lines }) => lines / (file.lines.length + file.unlisted);
  const kind = (/** @type {Reach} */ { own }) => (own || !coverage.tells_own ? "own" : "other");
  const table = dataTable({
    noun: "file",
    rows: files.sort((one, other) => Number(other.own) - Number(one.own) || other.lines - one.lines),
    text: ({ file }) => file.path,
    columns: [
      {
        title: "File",
        kind: "main",
        key: ({ file }) => file.path,
        cell: ({ file, own }) =>
          html("p", "name", fileLink(file.path, { test: test.name }), own && html("span", "tag good", "its own")),
      },
      {
        title: "Share",
        kind: "wider",
        key: share,
        cell: (reach) =>
          meter([
            [kind(reach), 100 * share(reach)],
            ["rest", 100 - 100 * share(reach)],
          ]),
      },
      {
        title: "Lines",
        kind: "number",
        key: ({ lines }) => lines,
        cell: ({ file, lines }) => `${grouped(lines)} of ${grouped(file.lines.length + file.unlisted)}`,
      },
    ],
  });
  const cases = casesByFile(results).get(test.file) ?? [];
  const tiles = [
    tile("Files", grouped(files.length + test.other_files), null),
    tile("Lines", grouped(lines), null),
    test.duration_ms !== null && tile("Time", duration(test.duration_ms), null),
  ];
  const content = [
    heading(test.file ? pathText(test.file) : test.name, test.file && html("span", "muted", test.name)),
    html("div", "tiles", tiles),
    files.length > 0 && table,
    test.other_files > 0 &&
      html(
        "p",
        "muted",
        `It runs ${count(test.other_lines, "line")} in ${count(test.other_files, "file")} that ${coverage.review ? "the branch leaves alone" : "no structure judges"}.`,
      ),
    results && cases.length > 0 && card("Results", null, rowList(cases.map((one) => resultRow(results, one)))),
  ];
  return { title: test.file ?? test.name, content };
}
