// The first view: the verdict, then the worst of each kind of evidence.

/** @import { Page, PageCoverage, PageRequirements, PageResults, PageStatements } from "parity-evidence" */
/** @import { Status } from "./parts.js" */
import { html } from "./dom.js";
import { changedTile, statementBar, statementFile } from "./files.js";
import { count, grouped, percent } from "./format.js";
import { barLegend, coverageBar, fileName } from "./lines.js";
import {
  badge,
  card,
  definitions,
  icon,
  link,
  prose,
  rowList,
  statusTone,
  statusWord,
  tile,
  verdictWord,
} from "./parts.js";
import { plot } from "./plot.js";
import { problemsCard } from "./problems.js";
import { requirementName } from "./requirements.js";
import { linkedFailuresCard, outputBlock, resultRow, tellingFailures } from "./results.js";
import { address } from "./route.js";

const ROWS_IN_CARD = 6;
/** The overview gives the reasons of this many failing files, and the output of this many failed tests. */
const FAILURES_IN_CARD = 20;

/**
 * @param {Page} page
 * @param {Status} status
 * @param {Node} [evidence] What the viewer found out about the files that it was given.
 */
export function overview(page, status, evidence) {
  const { coverage, results, requirements, statements, problems, facts, links } = page;
  const findings = page.findings.map((finding) =>
    html("li", {}, icon(finding.status), html("span", {}, prose(finding.text))),
  );
  const word = verdictWord(status);
  const failedRun = page.is_failed_run && results;
  const tiles = [
    coverage && coverageTiles(coverage),
    results && !failedRun && (coverage ? resultsTile(results) : statusTiles(results)),
    statements && statementsTile(statements),
    requirements && requirementsTile(requirements),
  ].flat();
  const content = [
    html(
      "section",
      `verdict ${statusTone(status)}`,
      icon(status, false),
      html("h1", { tabindex: -1 }, word),
      html("ul", {}, findings),
    ),
    failedRun && failedRunCard(failedRun),
    page.status === "error" && problems.length > 0 && problemsCard(problems),
    evidence,
    page.linked_failures && linkedFailuresCard(page.linked_failures),
    tiles.some(Boolean) && html("div", "tiles", tiles),
    results && !failedRun && results.failures > 0 && failuresCard(results),
    coverage &&
      html(
        "div",
        "pair",
        worstFilesCard(coverage),
        coverage.tells_own && coverage.files.length > 0 && card("Own tests against all tests", null, plot(coverage)),
      ),
    requirements && requirementsCard(requirements),
    statements && statementsCard(statements),
    results && !failedRun && !coverage && slowestCard(results),
    page.status !== "error" && problems.length > 0 && problemsCard(problems),
    links.length > 0 &&
      card(
        "Files of this run",
        null,
        definitions(links.map(({ label, text }) => [link(`./${encodeURIComponent(label)}`, label), text])),
      ),
    facts.length > 0 && card("Run", null, definitions(facts.map(({ label, text }) => [label, text]))),
  ];
  return { title: word, content };
}

/** @param {PageCoverage} coverage */
function coverageTiles({ files, global, own, review, tells_own, looks_covered_gap }) {
  const flagged = files.filter((file) => file.looks_covered).length;
  const flaggedOptions = flagged
    ? { href: address("files", { show: "Only look covered" }), tone: /** @type {const} */ ("warn") }
    : {};
  return [
    review && changedTile(review.changed, tells_own, `since ${review.revision}`),
    tile("All tests cover", percent(global), "of the measured lines", { href: "#/files" }),
    tells_own &&
      tile("Own tests cover", percent(own), review ? "of a changed file, on average" : "of a file, on average", {
        href: address("files", { sort: "Own" }),
      }),
    tells_own &&
      tile(
        "Only look covered",
        count(flagged, "file"),
        `own tests trail by ${looks_covered_gap}+ points`,
        flaggedOptions,
      ),
  ];
}

/** @param {PageStatements} statements */
function statementsTile({ total, gap }) {
  if (gap) return tile("Statements covered", "Incomplete", gap, { href: "#/statements", tone: "warn" });
  return tile("Statements covered", percent(total.percent), `${grouped(total.covered)} of ${grouped(total.total)}`, {
    href: "#/statements",
  });
}

/** @param {PageResults} results */
function resultsTile({ counts, total, failures }) {
  const parts = counts.map(({ status, amount }) => `${grouped(amount)} ${statusWord(status).toLowerCase()}`);
  return tile("Test results", failures ? count(failures, "failure") : grouped(total), parts.join(", "), {
    href: "#/results",
    tone: failures > 0 && "bad",
  });
}

/**
 * Where there is room, each status has a tile that leads to its results.
 * @param {PageResults} results
 */
function statusTiles({ counts, total }) {
  return counts.map(({ status, amount }) => {
    const word = statusWord(status);
    return tile(word, grouped(amount), `of ${count(total, "test")}`, {
      href: address("results", { show: word }),
      tone: statusTone(status),
    });
  });
}

/** @param {PageRequirements} requirements */
function requirementsTile({ list }) {
  const confirmed = list.filter(({ status }) => status === "confirmed").length;
  const reviewed = list.filter(({ status }) => status === "reviewed").length;
  const detail = `confirmed by a test${reviewed ? `, and ${grouped(reviewed)} reviewed` : ""}`;
  return tile("Requirements", `${grouped(confirmed)} of ${grouped(list.length)}`, detail, {
    href: "#/requirements",
    tone: confirmed + reviewed < list.length && "warn",
  });
}

/** @param {PageCoverage} coverage */
function worstFilesCard(coverage) {
  const failing = coverage.files.filter(({ status }) => status === "failed").length;
  const rows = coverage.files.slice(0, Math.max(ROWS_IN_CARD, Math.min(failing, FAILURES_IN_CARD))).map((file) => {
    const figures = [
      coverage.tells_own && [html("strong", {}, percent(file.own)), " own · "],
      [html("strong", {}, percent(file.all)), " all"],
    ];
    const reasons = file.rules.map(({ error }) => error && html("p", "muted small", prose(error)));
    const measure = html("p", "measure", coverageBar(coverage, file), html("span", "number muted small", ...figures));
    return [file.status !== "unjudged" && icon(file.status), html("div", "main", fileName(file), reasons, measure)];
  });
  return (
    rows.length > 0 &&
    card(
      "Worst files first",
      link("#/files", `All ${count(coverage.files.length, "file")}`),
      rowList(rows),
      html("div", "card-foot", barLegend(coverage)),
    )
  );
}

/** @param {PageResults} results Only failures. */
function failedRunCard(results) {
  const failures = results.cases
    .slice(0, FAILURES_IN_CARD)
    .flatMap((one) => [rowList([resultRow(results, one)]), ...one.output.map(({ text }) => outputBlock(text))]);
  return card(
    "Failures of the last run",
    link("#/results", results.cases.length > FAILURES_IN_CARD ? `All ${grouped(results.failures)}` : "With all output"),
    html("div", "failures", failures),
  );
}

/** @param {PageResults} results The worst come first. */
function failuresCard(results) {
  const rows = tellingFailures(results)
    .slice(0, ROWS_IN_CARD)
    .map((one) => resultRow(results, one));
  return card(
    "Failures",
    link("#/results", results.failures > rows.length ? `All ${grouped(results.failures)}` : "All results"),
    rowList(rows),
  );
}

/** @param {PageResults} results */
function slowestCard(results) {
  const timed = results.cases
    .filter((one) => one.duration_ms)
    .sort((one, other) => (other.duration_ms ?? 0) - (one.duration_ms ?? 0));
  const rows = timed.slice(0, ROWS_IN_CARD).map((one) => resultRow(results, one));
  return rows.length > 0 && card("Slowest", link(address("results", { sort: "-Time" }), "All by time"), rowList(rows));
}

/** @param {PageRequirements} requirements */
function requirementsCard({ list }) {
  const rows = list
    .filter(({ status }) => status !== "confirmed" && status !== "reviewed")
    .slice(0, ROWS_IN_CARD)
    .map((one) => [requirementName(one), badge(one.status)]);
  return (
    rows.length > 0 && card("Requirements not confirmed", link("#/requirements", "All requirements"), rowList(rows))
  );
}

/** @param {PageStatements} statements */
function statementsCard({ files }) {
  const rows = files
    .slice(0, ROWS_IN_CARD)
    .map((file) => [
      html("span", "main", statementFile(file)),
      html("span", "wide", statementBar(file)),
      html("span", "number", percent(file.percent)),
    ]);
  return (
    rows.length > 0 &&
    card("Least covered files", link("#/statements", `All ${count(files.length, "file")}`), rowList(rows))
  );
}
