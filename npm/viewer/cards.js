// What the overview says of the files that were given.

/** @import { Inspection } from "../src/index.js" */
import { html } from "../dist/renderer/dom.js";
import { grouped } from "../dist/renderer/format.js";
import { badge, card, prose, rowList } from "../dist/renderer/parts.js";

const ROWS_IN_CARD = 6;

/**
 * @param {Inspection["artifacts"]} artifacts
 * @param {Inspection["headline"]} headline
 */
export function evidenceCard(artifacts, headline) {
  // A sound file that holds a failure is no good news.
  const sound = headline === "valid" || headline === "passed" ? "valid" : "unjudged";
  const row = (/** @type {Inspection["artifacts"][number]} */ { path, format, valid, verified, reports }) => {
    const digests = verified
      ? "Untouched: every file matches its recorded digest."
      : "It records no digests, so an edit that keeps it valid cannot be seen.";
    const name = html("p", "name", pathOf(path), !reports.length && format && html("span", "tag", format));
    const names = reports
      .slice(0, ROWS_IN_CARD)
      .map((report) => (report.startsWith(`${path}/`) ? report.slice(path.length + 1) : report));
    const more = reports.length > names.length ? ` and ${grouped(reports.length - names.length)} more` : "";
    const contents = names.length > 0 && html("p", "small", `Read in it: ${names.join(", ")}${more}`);
    // Digests are not compared once something else is found to be damaged.
    const isKnown = verified || headline !== "invalid";
    return [
      html("div", "main", name, contents, valid && isKnown && html("p", "muted small", digests)),
      valid ? badge(sound, "Valid") : badge("invalid"),
    ];
  };
  const invalidFirst = [...artifacts].sort((one, other) => Number(one.valid) - Number(other.valid));
  return artifacts.length > 0 && card("Evidence", null, ...foldedRows(invalidFirst, row));
}

/** @param {Inspection["unread"]} unread */
export function unreadCard(unread) {
  const row = (/** @type {Inspection["unread"][number]} */ { path, reason }) => [
    html("div", "main", html("p", "name", pathOf(path)), html("p", "muted small", prose(reason))),
  ];
  return (
    unread.length > 0 &&
    card("Not read", html("span", "muted small", "These have no part in the verdict."), ...foldedRows(unread, row))
  );
}

/** @param {string} path */
function pathOf(path) {
  return html("span", "path", path.replace(/^\.?$/, "The files given"));
}

/**
 * The first rows, and the others on request.
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => HTMLElement[]} row
 */
function foldedRows(items, row) {
  const rest = items.slice(ROWS_IN_CARD);
  const more = html("details", "more", html("summary", {}, `${grouped(rest.length)} more`));
  more.addEventListener("toggle", () => more.append(rowList(rest.map(row))), { once: true });
  return [rowList(items.slice(0, ROWS_IN_CARD).map(row)), rest.length > 0 && more];
}
